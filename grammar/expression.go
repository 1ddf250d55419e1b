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
	extent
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
	extent
	Negated bool
	Literal *Literal
	Group   *Condition
	Case    *Case
	Cast    *Cast
	Call    *Call
	Path    *Path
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

// These rules have parsers of their own, each built only for a statement that needs it.
var (
	callParser = sync.OnceValue(build[Call])
	caseParser = sync.OnceValue(build[Case])
	castParser = sync.OnceValue(build[Cast])
)

// Parse implements participle.Parseable.
//
//	Operand = Term { operator Term }
func (o *Operand) Parse(tokens *lexer.PeekingLexer) error {
	start := tokens.Cursor()
	var first Term
	if first.parse(tokens) != nil {
		return failedSince(start, tokens)
	}
	return o.finish(start, first, tokens)
}

func parseOperand(tokens *lexer.PeekingLexer) (*Operand, error) {
	operand := &Operand{}
	return operand, operand.Parse(tokens)
}

// finish parses what follows the first term.
func (o *Operand) finish(start int, first Term, tokens *lexer.PeekingLexer) error {
	o.First = first
	for isOperator(tokens.Peek()) {
		operation := Operation{Operator: tokens.Next().Value}
		if operation.Term.parse(tokens) != nil {
			return errMisfit
		}
		o.Rest = append(o.Rest, operation)
	}
	o.extent = extentSince(start, tokens)
	if len(o.Rest) == 0 && !first.Negated {
		o.Literal, o.Call, o.Path = first.Literal, first.Call, first.Path
	}
	return nil
}

func isOperator(token *lexer.Token) bool {
	return TokenKind(token.Type) == Symbol && slices.Contains([]string{"+", "-", "*", "/", "%", "||"}, token.Value)
}

// Term = Literal | [ "-" ] ( Literal | "(" Condition ")" | Case | Cast | Call | Path )
func (t *Term) parse(tokens *lexer.PeekingLexer) error {
	start := tokens.Cursor()
	err := t.parseUnsigned(tokens)
	if errors.Is(err, participle.NextMatch) && accept(tokens, "-") {
		t.Negated = true
		err = t.parseUnsigned(tokens)
	}
	t.extent = extentSince(start, tokens)
	return err
}

func (t *Term) parseUnsigned(tokens *lexer.PeekingLexer) (err error) {
	var literal Literal
	if err := literal.Parse(tokens); !errors.Is(err, participle.NextMatch) {
		t.Literal = new(literal)
		return err
	}
	switch called := startsCall(tokens); {
	case accept(tokens, "("):
		t.Group, err = parseGroup(tokens)
	case tokens.Peek().Type == opensCase:
		t.Case, err = parseRule(caseParser(), tokens)
	case called && nextIs(tokens, "CAST"):
		t.Cast, err = parseRule(castParser(), tokens)
	case called:
		t.Call, err = parseRule(callParser(), tokens)
	default:
		path := &Path{}
		if err = path.Parse(tokens); err == nil {
			t.Path = path
		}
	}
	return err
}

// startsCall reports whether a word and an opening parenthesis come next.
func startsCall(tokens *lexer.PeekingLexer) bool {
	defer tokens.LoadCheckpoint(tokens.MakeCheckpoint())
	return tokens.Next().Type == lexer.TokenType(Word) && nextIs(tokens, "(")
}
