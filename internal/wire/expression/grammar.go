// Package expression turns the protocol's expression strings, and the older parameters
// that they replaced, into the trees of package expr.
package expression

import (
	"sync"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/keyql/keyql/internal/wire/binding"
)

// The grammar is left-factored, so parsing is linear and stops at the first token that cannot fit.

type condition = binding.Disjunction[factor]

type factor struct {
	Not  *factor `parser:"  'NOT' @@"`
	Test *test   `parser:"| @@"`
}

// test is also an operand alone, which must then be a function or a condition in parentheses.
type test struct {
	Left     operand   `parser:"@@"`
	Operator string    `parser:"( @Comparator"`
	Right    *operand  `parser:"  @@"`
	Between  []operand `parser:"| 'BETWEEN' @@ 'AND' @@"`
	In       []operand `parser:"| 'IN' '(' @@ (',' @@)* ')' )?"`
}

type operand struct {
	Group *condition `parser:"  '(' @@ ')'"`
	Value string     `parser:"| @Value"`
	Call  *call      `parser:"| (?= Word '(') @@"`
	Path  *path      `parser:"| @@"`
}

type call struct {
	Function  string    `parser:"@Word"`
	Arguments []operand `parser:"'(' @@ (',' @@)* ')'"`
}

type path struct {
	Attribute string `parser:"@(Word | Name)"`
	Steps     []step `parser:"@@*"`
}

type step struct {
	Key      string `parser:"  '.' @(Word | Name)"`
	Position string `parser:"| '[' @Digits ']'"`
}

type projection struct {
	Paths []path `parser:"@@ (',' @@)*"`
}

type update struct {
	Clauses []clause `parser:"@@ @@*"`
}

type clause struct {
	Set    []assignment `parser:"  'SET'    @@ (',' @@)*"`
	Remove []path       `parser:"| 'REMOVE' @@ (',' @@)*"`
	Add    []delta      `parser:"| 'ADD'    @@ (',' @@)*"`
	Delete []delta      `parser:"| 'DELETE' @@ (',' @@)*"`
}

type assignment struct {
	Path  path `parser:"@@ '='"`
	Value sum  `parser:"@@"`
}

type sum struct {
	Left     term   `parser:"@@"`
	Operator string `parser:"( @('+' | '-')"`
	Right    *term  `parser:"  @@ )?"`
}

type term struct {
	Group   *sum     `parser:"  '(' @@ ')'"`
	Operand *operand `parser:"| @@"`
}

type delta struct {
	Path  path   `parser:"@@"`
	Value string `parser:"@Value"`
}

var tokens = sync.OnceValue(func() lexer.Definition {
	return lexer.MustSimple([]lexer.SimpleRule{
		{Name: "space", Pattern: `\s+`},
		{Name: "Name", Pattern: `#\w+`},
		{Name: "Value", Pattern: `:\w+`},
		{Name: "Keyword", Pattern: `(?i:AND|OR|NOT|BETWEEN|IN|SET|ADD|DELETE)\b`},
		{Name: "Word", Pattern: `[A-Za-z]\w*`},
		{Name: "Digits", Pattern: `0|[1-9]\d*`},
		{Name: "Comparator", Pattern: `<>|<=|>=|[=<>]`},
		{Name: "Other", Pattern: `(?s:.)`},
	})
})
