// Package quote writes users' text so that it stays text, in a statement or on a terminal,
// and counts and clips what a message shows.
package quote

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/keyql/keyql/diag"
)

// Reserved reports whether a word, in any case, cannot be a bare name.
func Reserved(word string) bool {
	var upper [len("SELECT")]byte
	if len(word) > len(upper) {
		return false
	}
	for i := range len(word) {
		upper[i] = word[i] &^ ('a' - 'A')
	}
	switch string(upper[:len(word)]) {
	case "SELECT", "FROM", "WHERE", "AND", "OR", "NOT", "TRUE", "FALSE", "NULL":
		return true
	}
	return false
}

// StartsName reports whether a bare name may begin with r.
func StartsName(r rune) bool { return r == '_' || unicode.IsLetter(r) }

// ContinuesName reports whether a bare name may hold r after its first letter.
func ContinuesName(r rune) bool { return StartsName(r) || unicode.IsDigit(r) || unicode.IsMark(r) }

// Name returns a table, index or attribute name as a statement must spell it.
func Name(name string) string {
	first, _ := utf8.DecodeRuneInString(name)
	needsQuotes := func(r rune) bool { return !ContinuesName(r) }
	if StartsName(first) && !strings.ContainsFunc(name, needsQuotes) && !Reserved(name) {
		return name
	}
	return enclose(name, `"`)
}

// Names returns the names, each as Name spells it, joined by commas.
func Names(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = Name(name)
	}
	return strings.Join(quoted, ", ")
}

// Series lists some names in a sentence, with a conjunction before the last: "a, b and c".
func Series(names []string, conjunction string) string {
	last := len(names) - 1
	if last < 1 {
		return Names(names)
	}
	return Names(names[:last]) + " " + conjunction + " " + Name(names[last])
}

// String returns text as a string literal.
func String(text string) string { return enclose(text, "'") }

// enclose uses the E'...' form for text with control characters, so that a
// literal is one printable line and survives a change of line endings.
func enclose(text, mark string) string {
	text = strings.ReplaceAll(text, mark, mark+mark)
	if !strings.ContainsFunc(text, isControl) {
		return mark + text + mark
	}
	return "E" + mark + Printable(strings.ReplaceAll(text, `\`, `\\`)) + mark
}

// isControl reports whether r can move a terminal's cursor, or reorder what it shows.
func isControl(r rune) bool {
	return unicode.IsControl(r) || r >= '\u061c' && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Printable replaces control characters with escapes such as \n and \u001b,
// and bytes that are not UTF-8 with U+FFFD.
func Printable(text string) string {
	if !strings.ContainsFunc(text, isControl) && utf8.ValidString(text) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		switch {
		case r == '\n':
			b.WriteString(`\n`)
		case r == '\r':
			b.WriteString(`\r`)
		case r == '\t':
			b.WriteString(`\t`)
		case isControl(r):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Unescape resolves the backslash escapes in the body of an E'...' literal.
func Unescape(body string) (string, error) {
	var b strings.Builder
	for body != "" {
		r, _, rest, err := strconv.UnquoteChar(body, 0)
		if err != nil {
			return "", diag.New(diag.Syntax, "%.6s is not an escape", body).
				WithHint(`E'...' knows \n, \r, \t, \\ and \u0000; a quote is written twice`)
		}
		b.WriteRune(r)
		body = rest
	}
	return b.String(), nil
}

// PrintableLines is Printable for a text whose line feeds are to stay.
func PrintableLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Printable(line)
	}
	return strings.Join(lines, "\n")
}

// Clip cuts text that has more than so many characters, and marks the cut.
func Clip(text string, characters int) string {
	if start := fmt.Sprintf("%.*s", characters, text); start != text {
		return start + "…"
	}
	return text
}

// Count writes a number with its noun: 1 item, 2 items, 3 indexes, 4 entries.
func Count[N int | int64](n N, noun string) string {
	switch stem, endsInY := strings.CutSuffix(noun, "ry"); {
	case n == 1:
	case endsInY:
		noun = stem + "ries"
	case strings.HasSuffix(noun, "x"):
		noun += "es"
	default:
		noun += "s"
	}
	return strconv.FormatInt(int64(n), 10) + " " + noun
}

// Command returns words as a line that a POSIX shell reads back as just those.
func Command(words ...string) string {
	isPlain := func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-./=:,@+", r)
	}
	quoted := make([]string, len(words))
	for i, word := range words {
		switch {
		case word != "" && strings.TrimFunc(word, isPlain) == "":
			quoted[i] = word
		case strings.Contains(word, "'") && !strings.ContainsAny(word, "\"$`\\!"):
			quoted[i] = `"` + word + `"`
		default:
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
