package grammar

import (
	"errors"
	"strings"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/keyql/keyql/internal/source"
)

// Names, literals, expressions and conditions are most of a script's tokens. They are parsed by recursive
// descent, which is several times faster than by struct tags. This file has what those rules share.

// errMisfit stops the parse at the current token; package parser finds the words.
var errMisfit = errors.New("the token does not fit")

// failedSince returns the error of a rule that began at a token. Until it has taken one, another rule may be tried.
func failedSince(start int, tokens *lexer.PeekingLexer) error {
	if tokens.Cursor() == start {
		return participle.NextMatch
	}
	return errMisfit
}

// accept takes the next token if it is a symbol or a keyword, which is given in upper case.
func accept(tokens *lexer.PeekingLexer, text string) bool {
	if !nextIs(tokens, text) {
		return false
	}
	tokens.Next()
	return true
}

// nextIs compares lengths too, as some letters beyond ASCII fold to those of keywords.
func nextIs(tokens *lexer.PeekingLexer, text string) bool {
	next := tokens.Peek().Value
	return len(next) == len(text) && strings.EqualFold(next, text)
}

func expect(tokens *lexer.PeekingLexer, text string) error {
	if !accept(tokens, text) {
		return errMisfit
	}
	return nil
}

// extent is node for these rules, in a fifth of the memory.
type extent struct{ span source.Span }

// Span returns the tokens that the rule matched.
func (e extent) Span() source.Span { return e.span }

func extentSince(start int, tokens *lexer.PeekingLexer) extent {
	return extent{source.Span{First: start, End: tokens.Cursor()}}
}
