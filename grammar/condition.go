package grammar

import (
	"slices"

	"github.com/alecthomas/participle/v2/lexer"
)

// Condition is one or more alternatives. OR binds loosest, then AND, then NOT:
//
//	a = 1 OR NOT b = 2 AND c = 3   means   a = 1 OR ((NOT b = 2) AND c = 3)
type Condition struct {
	extent
	Or []Conjunction
}

// Conjunction is one or more factors that must all hold.
type Conjunction struct {
	And []Factor
}

// Factor is a negation, a condition in parentheses, or a test.
type Factor struct {
	Not   *Factor
	Group *Condition
	Test  *Test
}

// Test examines an operand. With nothing after it, the operand must be a call
// of a function that is true or false.
//
//	year NOT BETWEEN 1990 AND 1999
type Test struct {
	extent
	Left     Operand
	Operator string
	Right    *Operand
	Is       *Is
	Not      bool
	Between  []Operand
	In       []Operand
	Like     *Operand
	Escape   *Operand
}

// Is tests for an absent attribute, or a stored NULL.
type Is struct{ Not, Null bool }

// conditionWords are the keywords that this file's rules take.
var conditionWords = []string{"OR", "AND", "NOT", "IS", "MISSING", "NULL", "BETWEEN", "IN", "LIKE", "ESCAPE"}

// Parse implements participle.Parseable.
//
//	Condition = Factor { ("AND" | "OR") Factor }
func (c *Condition) Parse(tokens *lexer.PeekingLexer) error {
	start := tokens.Cursor()
	var and []Factor
	for more := true; more; {
		var factor Factor
		if err := factor.parse(tokens); err != nil {
			return failedSince(start, tokens)
		}
		and = append(and, factor)
		if !accept(tokens, "AND") {
			c.Or, and = append(c.Or, Conjunction{And: and}), nil
			more = accept(tokens, "OR")
		}
	}
	c.extent = extentSince(start, tokens)
	return nil
}

// Factor = "NOT" Factor | "(" Condition ")" | Test
func (f *Factor) parse(tokens *lexer.PeekingLexer) (err error) {
	switch {
	case accept(tokens, "NOT"):
		f.Not = &Factor{}
		return f.Not.parse(tokens)
	case tokens.Peek().Type != opensOperand && accept(tokens, "("):
		f.Group, err = parseGroup(tokens)
		return err
	}
	f.Test = &Test{}
	return f.Test.parse(tokens)
}

// parseGroup parses what follows an opening parenthesis.
func parseGroup(tokens *lexer.PeekingLexer) (*Condition, error) {
	group := &Condition{}
	if group.Parse(tokens) != nil {
		return nil, errMisfit
	}
	return group, expect(tokens, ")")
}

var comparisons = []string{"=", "<>", "!=", "<", "<=", ">", ">="}

// Test = Operand [ comparison Operand | "IS" Is | [ "NOT" ] Membership ]
func (t *Test) parse(tokens *lexer.PeekingLexer) (err error) {
	start := tokens.Cursor()
	if err := t.Left.Parse(tokens); err != nil {
		return err
	}
	switch {
	case slices.Contains(comparisons, tokens.Peek().Value):
		t.Operator = tokens.Next().Value
		t.Right, err = parseOperand(tokens)
	case accept(tokens, "IS"):
		t.Is = &Is{}
		err = t.Is.parse(tokens)
	default:
		t.Not = accept(tokens, "NOT")
		err = t.parseMembership(tokens)
	}
	t.extent = extentSince(start, tokens)
	return err
}

// Is = [ "NOT" ] ( "NULL" | "MISSING" )
func (is *Is) parse(tokens *lexer.PeekingLexer) error {
	is.Not = accept(tokens, "NOT")
	if is.Null = accept(tokens, "NULL"); is.Null {
		return nil
	}
	return expect(tokens, "MISSING")
}

// Membership = "BETWEEN" Operand "AND" Operand | "IN" List | "LIKE" Operand [ "ESCAPE" Operand ]
func (t *Test) parseMembership(tokens *lexer.PeekingLexer) (err error) {
	switch {
	case accept(tokens, "BETWEEN"):
		t.Between = make([]Operand, 2)
		if t.Between[0].Parse(tokens) != nil || !accept(tokens, "AND") {
			return errMisfit
		}
		return t.Between[1].Parse(tokens)
	case accept(tokens, "IN"):
		t.In, err = parseList(tokens)
	case accept(tokens, "LIKE"):
		t.Like, err = parseOperand(tokens)
		if err == nil && accept(tokens, "ESCAPE") {
			t.Escape, err = parseOperand(tokens)
		}
	case t.Not:
		err = errMisfit
	}
	return err
}

// List = "(" Operand { "," Operand } ")", or the same in square brackets
func parseList(tokens *lexer.PeekingLexer) (list []Operand, err error) {
	closing := ")"
	if accept(tokens, "[") {
		closing = "]"
	} else if !accept(tokens, "(") {
		return nil, errMisfit
	}
	for more := true; more; more = accept(tokens, ",") {
		list = append(list, Operand{})
		if err := list[len(list)-1].Parse(tokens); err != nil {
			return nil, err
		}
	}
	return list, expect(tokens, closing)
}
