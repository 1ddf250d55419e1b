package repl

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/keyql/keyql/internal/text/quote"
)

// A token is a piece of what is being typed. Unlike the grammar's, these cover
// the whole text, spaces and comments too, however unfinished or wrong it is.
type token struct {
	kind tokenKind
	text string
	open bool // a quote or comment that the text ends inside
}

type tokenKind uint8

const (
	symbol tokenKind = iota
	space
	comment
	word
	number
	stringLiteral
	quotedName
)

func tokenize(text string) []token {
	var tokens []token
	for text != "" {
		t := firstToken(text)
		tokens = append(tokens, t)
		text = text[len(t.text):]
	}
	return tokens
}

func firstToken(text string) token {
	r, size := utf8.DecodeRuneInString(text)
	switch {
	case text == "":
		return token{}
	case unicode.IsSpace(r):
		return token{kind: space, text: leading(text, unicode.IsSpace)}
	case strings.HasPrefix(text, "--"):
		line, _, ended := strings.Cut(text, "\n")
		return token{comment, line, !ended}
	case strings.HasPrefix(text, "/*"):
		if inside, _, ended := strings.Cut(text[2:], "*/"); ended {
			return token{kind: comment, text: text[:len(inside)+4]}
		}
		return token{comment, text, true}
	case isQuote(text[0]):
		return quotedToken(text, 0)
	case (r == 'E' || r == 'e') && len(text) > 1 && isQuote(text[1]):
		return quotedToken(text, 1)
	case quote.StartsName(r):
		return token{kind: word, text: leading(text, quote.ContinuesName)}
	case unicode.IsDigit(r):
		return token{kind: number, text: leading(text, quote.ContinuesName)}
	}
	return token{kind: symbol, text: text[:size]}
}

func leading(text string, belongs func(rune) bool) string {
	return text[:len(text)-len(strings.TrimLeftFunc(text, belongs))]
}

func isQuote(b byte) bool { return b == '\'' || b == '"' }

// quotedToken reads a string or name whose opening mark is at text[start].
func quotedToken(text string, start int) token {
	mark := text[start]
	kind := stringLiteral
	if mark == '"' {
		kind = quotedName
	}
	for i := start + 1; i < len(text); i++ {
		switch {
		case text[i] != mark:
		case i+1 < len(text) && text[i+1] == mark:
			i++
		default:
			return token{kind: kind, text: text[:i+1]}
		}
	}
	return token{kind, text, true}
}

func (t token) isQuoted() bool { return t.kind == stringLiteral || t.kind == quotedName }

// hasEscapes reports whether the token is in the form E'...'.
func (t token) hasEscapes() bool { return t.isQuoted() && !isQuote(t.text[0]) }
