package grammar

import (
	"slices"
	"strings"
	"sync"

	"github.com/alecthomas/participle/v2/lexer"
)

// Three tokens mean something else according to what follows them. One pass over
// the statement settles which, so that no word is reserved and the grammar need never go back.
const (
	firstHint    lexer.TokenType = 100 + iota
	opensOperand                 // a ( whose ) is followed by an operator, as in (a + 1) > 2
	opensCase                    // CASE, where it is not an attribute's name
	distinct                     // DISTINCT, likewise
)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

var (
	continuesOperand = sync.OnceValue(func() map[string]bool {
		return setOf("+ - * / % || = <> != < <= > >= IS IN NOT BETWEEN LIKE")
	})
	takesName = sync.OnceValue(func() map[string]bool {
		return setOf("AS BETWEEN LIKE SET REMOVE ADD DELETE ON")
	})
	followsName = sync.OnceValue(func() map[string]bool {
		return setOf("AS IS IN BETWEEN LIKE ESCAPE ASC DESC ORDER GROUP HAVING LIMIT PAGE CONSISTENT ALLOW " +
			"RETURNING SET REMOVE ADD DELETE THEN ELSE END ON USING")
	})
)

// hinter looks at the tokens of one statement.
type hinter struct {
	text   string
	tokens []Token
}

// word returns a token's text in upper case, or "" if there is none or it is a value.
func (h hinter) word(i int) string {
	if i < 0 || i >= len(h.tokens) || h.tokens[i].IsValue() {
		return ""
	}
	return strings.ToUpper(h.tokens[i].In(h.text))
}

func hintsFor(text string, tokens []Token) map[int]lexer.TokenType {
	h, hints := hinter{text, tokens}, map[int]lexer.TokenType{}
	var open []int
	for i, token := range tokens {
		switch written := token.In(text); {
		case written == "(":
			open = append(open, i)
		case written == ")" && len(open) > 0:
			if continuesOperand()[h.word(i+1)] {
				hints[open[len(open)-1]] = opensOperand
			}
			open = open[:len(open)-1]
		case strings.EqualFold(written, "CASE") && h.opensCase(i):
			hints[i] = opensCase
		case strings.EqualFold(written, "DISTINCT") && h.isDistinct(i):
			hints[i] = distinct
		}
	}
	return hints
}

// opensCase reports whether a WHEN follows before the expression ends, other than as a name within it.
func (h hinter) opensCase(at int) bool {
	const farthest = 1000 // tokens of a subject
	depth := 0
	for i := at + 1; i < min(len(h.tokens), at+farthest); i++ {
		switch word := h.word(i); {
		case word == "(" || word == "[" || word == "{":
			depth++
		case word == ")" || word == "]" || word == "}":
			depth--
		case depth > 0:
		case word == "WHEN":
			return h.word(at-1) != "." && h.endsOperand(i-1)
		case h.tokens[i].Kind == Reserved || word == "," || word == ";" || word == "=":
			return false
		case followsName()[word] && (h.word(i+1) != "WHEN" || takesName()[word]):
			return false
		}
		if depth < 0 {
			return false
		}
	}
	return false
}

func (h hinter) endsOperand(i int) bool {
	return h.tokens[i].Kind != Symbol || h.word(i) == ")" || h.word(i) == "]"
}

// isDistinct reports whether the word starts a list of columns or arguments, and something follows that it can
// apply to.
func (h hinter) isDistinct(at int) bool {
	startsColumns := h.word(at-1) == "SELECT" || h.word(at-1) == "CONSISTENT" && h.word(at-2) == "SELECT"
	startsArguments := h.word(at-1) == "(" &&
		slices.Contains([]string{"COUNT", "SUM", "AVG", "MIN", "MAX"}, h.word(at-2))
	if !startsColumns && !startsArguments || at+1 == len(h.tokens) {
		return false
	}
	next := h.word(at + 1)
	return next != "FROM" && next != "AS" &&
		(h.tokens[at+1].Kind != Symbol || next == "(" || next == "*" && startsColumns)
}
