package jsontext

import (
	"fmt"
	"unicode"
	"unicode/utf8"
)

// AppendString appends text as a JSON string. It escapes more than JSON
// requires: all that could move a terminal's cursor or reorder what it shows.
func AppendString(dst []byte, text string) []byte {
	plain := 0
	for plain < len(text) && isPlain(rune(text[plain])) {
		plain++
	}
	dst = append(append(dst, '"'), text[:plain]...)
	for _, r := range text[plain:] {
		switch {
		case r == '"' || r == '\\':
			dst = append(dst, '\\', byte(r))
		case isPlain(r):
			dst = append(dst, byte(r))
		case r == '\n':
			dst = append(dst, `\n`...)
		case r == '\r':
			dst = append(dst, `\r`...)
		case r == '\t':
			dst = append(dst, `\t`...)
		case unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			dst = fmt.Appendf(dst, `\u%04x`, r)
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return append(dst, '"')
}

func isPlain(r rune) bool { return r >= ' ' && r <= '~' && r != '"' && r != '\\' }
