package grammar

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/text/quote"
)

// TokenKind classifies a Token.
type TokenKind uint8

// The kinds of token. Those from String on stand for values.
const (
	Word     TokenKind = iota + 1 // a bare ASCII word: a keyword or a name, as the grammar needs
	Reserved                      // a keyword that cannot be a bare name
	NameOnly                      // a quoted name, or a bare one beyond ASCII
	Symbol
	String
	Number
	Binary
	Constant    // TRUE, FALSE or NULL
	Placeholder // ?
)

// Token is a run of bytes in a statement's text.
type Token struct {
	Kind       TokenKind
	Start, End int32
}

// IsValue reports whether the token stands for a value.
func (t Token) IsValue() bool { return t.Kind >= String }

// In returns the token's text.
func (t Token) In(text string) string { return text[t.Start:t.End] }

// Next returns the first token of text at or after the offset, skipping space and
// comments. At the end its Kind is 0. With an error, the token is the text at fault.
func Next(text string, offset int) (Token, error) {
	for offset < len(text) && (text[offset] == ' ' || text[offset] == '\n') {
		offset++
	}
	for offset < len(text) {
		kind, length, err := scan(text[offset:])
		if kind != 0 || err != nil {
			return Token{kind, int32(offset), int32(offset + length)}, err
		}
		offset += length
	}
	return Token{0, int32(offset), int32(offset)}, nil
}

// scan measures what the text begins with. Space and comments have no kind.
func scan(text string) (kind TokenKind, length int, err error) {
	var second byte
	if len(text) > 1 {
		second = text[1]
	}
	switch first := text[0]; first {
	case '(', ')', ',', ';', '=', '*', '+', '[', ']', '{', '}', ':', '%':
		return Symbol, 1, nil
	case '|':
		if second == '|' {
			return Symbol, 2, nil
		}
		return Symbol, 1, nil
	case '\'':
		return scanQuoted(text, 0, String)
	case '"':
		return scanQuoted(text, 0, NameOnly)
	case '?':
		return Placeholder, 1, nil
	case '<', '>', '!':
		if second == '=' || first == '<' && second == '>' || first != '!' && second == first {
			return Symbol, 2, nil
		}
		return Symbol, 1, nil
	case '-':
		if second != '-' {
			return Symbol, 1, nil
		}
		if end := strings.IndexAny(text, "\r\n"); end >= 0 {
			return 0, end, nil
		}
		return 0, len(text), nil
	case '/':
		if second != '*' {
			return Symbol, 1, nil
		}
		if end := strings.Index(text[2:], "*/"); end >= 0 {
			return 0, end + len("/**/"), nil
		}
		return 0, 2, diag.New(diag.Syntax, "this comment is never closed").WithHint("end it with */")
	case '.':
		if !isDigit(second) {
			return Symbol, 1, nil
		}
		return Number, scanNumber(text), nil
	case '0', '1', '2', '3', '4', '5', '6', '7', '8', '9':
		return Number, scanNumber(text), nil
	case 'x', 'X':
		if second == '\'' {
			return scanQuoted(text, 1, Binary)
		}
	case 'e', 'E':
		if second == '\'' {
			return scanQuoted(text, 1, String)
		}
		if second == '"' {
			return scanQuoted(text, 1, NameOnly)
		}
	}
	return scanWord(text)
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isWordByte(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_' || isDigit(c) }

func scanNumber(text string) int {
	end := 0
	for end < len(text) && (isDigit(text[end]) || text[end] == '.') {
		end++
	}
	if end == len(text) || text[end]|0x20 != 'e' {
		return end
	}
	digits := end + 1
	if digits < len(text) && (text[digits] == '+' || text[digits] == '-') {
		digits++
	}
	for ; digits < len(text) && isDigit(text[digits]); digits++ {
		end = digits + 1
	}
	return end
}

// scanQuoted measures a quoted token whose opening mark follows a prefix. The
// mark stands for itself when doubled, and in no other way.
func scanQuoted(text string, prefix int, kind TokenKind) (TokenKind, int, error) {
	mark := text[prefix]
	for end := prefix + 1; ; end++ {
		next := strings.IndexByte(text[end:], mark)
		if next < 0 {
			return 0, prefix + 1, diag.New(diag.Syntax, "this quote is never closed").
				WithHint("end it with %c; to put a %[1]c inside, write it twice", mark)
		}
		end += next + 1
		if end == len(text) || text[end] != mark {
			return kind, end, nil
		}
	}
}

func scanWord(text string) (TokenKind, int, error) {
	end := 0
	for end < len(text) && isWordByte(text[end]) {
		end++
	}
	if end > 0 && (end == len(text) || text[end] < utf8.RuneSelf) {
		return wordKind(text[:end]), end, nil
	}
	first, width := utf8.DecodeRuneInString(text)
	switch {
	case unicode.IsSpace(first) || first == '\ufeff': // joined files keep their byte-order marks
		return 0, width, nil
	case !quote.StartsName(first):
		return 0, width, strayCharacter(first)
	}
	length := strings.IndexFunc(text, func(r rune) bool { return !quote.ContinuesName(r) })
	if length < 0 {
		length = len(text)
	}
	if length == end {
		return wordKind(text[:end]), end, nil
	}
	return NameOnly, length, nil
}

func wordKind(word string) TokenKind {
	is := func(keyword string) bool { return len(word) == len(keyword) && strings.EqualFold(word, keyword) }
	switch {
	case !quote.Reserved(word):
		return Word
	case is("TRUE"), is("FALSE"), is("NULL"):
		return Constant
	default:
		return Reserved
	}
}

func strayCharacter(r rune) error {
	err := diag.New(diag.Syntax, "unexpected character %q", r)
	switch r {
	case '‘', '’', '“', '”':
		return err.WithHint(`use plain quotes: 'text' for a string, "name" for a name`)
	case '`', '#', '@', '$':
		return err.WithHint(`put a name with such characters in double quotes, as in "State#Date"`)
	}
	return err
}

// Unquote returns what a String or NameOnly token stands for.
func Unquote(token string) (string, error) {
	mark := token[len(token)-1:]
	if mark != "'" && mark != `"` {
		return token, nil
	}
	if token[0] == mark[0] {
		body := token[1 : len(token)-1]
		if strings.IndexByte(body, mark[0]) < 0 {
			return body, nil
		}
		return strings.ReplaceAll(body, mark+mark, mark), nil
	}
	return quote.Unescape(strings.ReplaceAll(token[2:len(token)-1], mark+mark, mark))
}
