package parser

import (
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/grammar"
)

// Limits on one statement; docs/errors.md states them. Go cannot recover from a
// stack overflow, so nesting is checked before the grammar recurses.
const (
	maxStatementBytes = 16 << 20
	maxTokens         = 1_000_000
	maxClauseTokens   = 100_000
	maxNameBytes      = 65535
	maxNesting        = 200
)

func statementTooLong() *diag.Error {
	return diag.New(diag.TooComplex, "a statement is at most %d MB long", maxStatementBytes>>20).
		WithHint("look for a quote or comment that is never closed, or load the data with IMPORT")
}

func checkName(token string) error {
	name, err := grammar.Unquote(token)
	if err == nil && len(name) > maxNameBytes {
		return diag.New(diag.TooComplex, "a name has at most %d bytes", maxNameBytes)
	}
	return err
}

// checkClauses limits the tokens that struct tags will parse, which cost ten times
// those of rows and literals.
func (s *Statement) checkClauses() error {
	if len(s.tokens) <= maxClauseTokens {
		return nil
	}
	verb := 0
	for s.isWord(verb, "EXPLAIN") || s.isWord(verb, "ANALYZE") {
		verb++
	}
	inserts := s.isWord(verb, "INSERT") || s.isWord(verb, "REPLACE")
	count := 0
	open := 0 // the brackets of a literal
	for i, token := range s.tokens {
		switch word := s.word(i); {
		case inserts && (s.isWord(i, "VALUES") || s.isWord(i, "VALUE")):
			return nil
		case word == "{", word == "<<", word == "[" && (open > 0 || !s.isWord(i-1, "IN")):
			open++
		case open > 0 && (word == "}" || word == ">>" || word == "]"):
			open--
		}
		if open > 0 {
			continue
		}
		count++
		if count > maxClauseTokens {
			return s.at(diag.New(diag.TooComplex,
				"a statement has at most %d words, values and symbols outside its rows, lists, maps and sets",
				maxClauseTokens).
				WithHint("split it"), token)
		}
	}
	return nil
}

func (s *Statement) isWord(i int, keyword string) bool { return strings.EqualFold(s.word(i), keyword) }

// shorten keeps both ends of a message that quotes something very long.
func shorten(message string) string {
	const kept = 1000
	if len(message) <= 2*kept {
		return message
	}
	return strings.ToValidUTF8(message[:kept]+"…"+message[len(message)-kept:], "")
}

func (s *Statement) checkNesting() error {
	if len(s.tokens) <= maxNesting { // each level takes a token, and most statements are this short
		return nil
	}
	var depth nesting
	for _, token := range s.tokens {
		if depth.after(token.Kind, token.In(s.text.Text)) > maxNesting {
			return s.at(diag.New(diag.TooComplex, "brackets, NOT and CASE nest at most %d deep", maxNesting), token)
		}
	}
	return nil
}

// nesting follows how deep the grammar would recurse: one level for each open
// bracket, and one for each NOT before it or before the current token.
type nesting struct {
	depth     int
	negations int
	open      int
	cases     int // that have not ended
	afterCase bool
	outer     [maxNesting + 1]uint8 // the depth to return to at each closing bracket
}

func (n *nesting) after(kind grammar.TokenKind, text string) int {
	// An attribute called case is nearly always followed by a symbol or a reserved word.
	if n.afterCase && (text == "(" || text == "-" || kind != grammar.Symbol && kind != grammar.Reserved) {
		n.cases++
	}
	n.afterCase = kind == grammar.Word && len(text) == len("CASE") && strings.EqualFold(text, "CASE")
	if n.cases > 0 && kind == grammar.Word && strings.EqualFold(text, "END") {
		n.cases--
	}
	return n.cases + n.bracketsAfter(kind, text)
}

func (n *nesting) bracketsAfter(kind grammar.TokenKind, text string) int {
	if kind == grammar.Reserved && strings.EqualFold(text, "NOT") {
		n.negations++
		return n.depth + n.negations
	}
	if kind == grammar.Symbol {
		switch text {
		case "(", "[", "{", "<<":
			n.outer[n.open] = uint8(n.depth)
			n.open++
			n.depth += n.negations + 1
		case ")", "]", "}", ">>":
			n.open = max(0, n.open-1)
			n.depth = int(n.outer[n.open])
		}
	}
	n.negations = 0
	return n.depth
}
