package grammar

import (
	"errors"
	"slices"
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// Operand is an expression: terms with operators between them. The planner knows how tightly each binds.
// If it is just a value, a function call or a path, one of the first three fields has that too.
//
//	'ORG#' || n % 10
type Operand struct {
	node
	Literal *Literal
	Call    *Call
	Path    *Path

	First Term
	Rest  []Operation
}

// Operation is an operator, and the term after it.
type Operation struct {
	Operator string
	Term     Term
}

// Term is an expression without an operator between its parts. A number takes its own sign.
type Term struct {
	node
	Negated bool       `parser:"((?= '-' (?! Number | Placeholder)) @'-')?"`
	Literal *Literal   `parser:"( @@"`
	Group   *Condition `parser:"| '(' @@ ')'"`
	Case    *Case      `parser:"| @@"`
	Cast    *Cast      `parser:"| (?= 'CAST' '(') @@"`
	Call    *Call      `parser:"| (?= Word '(') @@"`
	Path    *Path      `parser:"| @@ )"`
}

// Call applies a function. The planner knows which ones there are.
//
//	begins_with(title, 'The')
//	COUNT(DISTINCT singer)
type Call struct {
	Function  Name      `parser:"@@ '('"`
	Star      bool      `parser:"( @'*'"`
	Distinct  bool      `parser:"| @Distinct?"`
	Arguments []Operand `parser:"  @@ (',' @@)* )? ')'"`
}

// Case picks a result: by conditions or, if it has a subject, by values that are compared with that.
//
//	CASE WHEN plays > 100 THEN 'hit' ELSE 'miss' END
type Case struct {
	Subject  *Operand `parser:"OpensCase ((?! 'WHEN') @@)?"`
	Branches []When   `parser:"@@ @@*"`
	Else     *Operand `parser:"('ELSE' @@)? 'END'"`
}

// When is one branch of a Case.
type When struct {
	Condition Condition `parser:"'WHEN' @@"`
	Then      Operand   `parser:"'THEN' @@"`
}

// Cast converts between strings and numbers.
type Cast struct {
	Value Operand `parser:"'CAST' '(' @@"`
	Type  Type    `parser:"'AS' @@ ')'"`
}

// Terms have a parser of their own, which is built only for a statement that needs it.
var termParser = sync.OnceValue(build[Term])

// Parse implements participle.Parseable.
func (o *Operand) Parse(tokens *lexer.PeekingLexer) error {
	start := tokens.Cursor()
	first, err := parseTerm(tokens)
	if err != nil {
		return err
	}
	return o.finish(start, first, tokens)
}

// finish parses what follows the first term.
func (o *Operand) finish(start int, first Term, tokens *lexer.PeekingLexer) error {
	o.First = first
	for isOperator(tokens.Peek()) {
		operator := tokens.Next().Value
		term, err := parseTerm(tokens)
		if err != nil {
			return errMisfit
		}
		o.Rest = append(o.Rest, Operation{Operator: operator, Term: term})
	}
	o.node = spanning(start, tokens.Cursor())
	if len(o.Rest) == 0 && !first.Negated {
		o.Literal, o.Call, o.Path = first.Literal, first.Call, first.Path
	}
	return nil
}

func isOperator(token *lexer.Token) bool {
	return TokenKind(token.Type) == Symbol && slices.Contains([]string{"+", "-", "*", "/", "%", "||"}, token.Value)
}

// parseTerm takes a literal or a bare name by hand, as most terms are one of those.
func parseTerm(tokens *lexer.PeekingLexer) (Term, error) {
	start, before := tokens.Cursor(), tokens.MakeCheckpoint()
	var literal Literal
	if err := literal.Parse(tokens); !errors.Is(err, participle.NextMatch) {
		return Term{node: spanning(start, tokens.Cursor()), Literal: &literal}, err
	}
	var name Name
	if name.Parse(tokens) == nil && !slices.Contains([]string{"(", ".", "["}, tokens.Peek().Value) {
		at := spanning(start, tokens.Cursor())
		return Term{node: at, Path: &Path{node: at, Attribute: name}}, nil
	}
	tokens.LoadCheckpoint(before)
	term, err := parseRule(termParser(), tokens)
	if err != nil {
		return Term{}, err
	}
	return *term, nil
}
