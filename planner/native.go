package planner

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/plan/calc"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/value"
)

// divide splits a condition into what DynamoDB can test, and what keyql must test after that.
func (p *planner) divide(condition *calc.Node) (*expr.Condition, *calc.Node, error) {
	var sent []*expr.Condition
	var kept []*calc.Node
	for _, conjunct := range condition.Split(calc.And) {
		native, err := p.implied(conjunct)
		if err != nil {
			return nil, nil, err
		}
		sent = append(sent, native.condition)
		if !native.exact {
			kept = append(kept, conjunct)
		}
	}
	p.keep(kept...)
	return expr.Join(expr.And, sent), calc.Join(calc.And, kept), nil
}

// implication is a condition of DynamoDB's that follows from one of ours. It is nil if none does.
type implication struct {
	condition *expr.Condition
	exact     bool // whether the two are the same
}

func (p *planner) implied(n *calc.Node) (implication, error) {
	switch {
	case n.Kind == calc.Test && n.Op == calc.Like:
		return p.impliedByLike(n)
	case n.Kind == calc.Test:
		return p.nativeTest(n)
	}
	terms := make([]*expr.Condition, len(n.Children))
	exact := true
	for i, child := range n.Children {
		term, err := p.implied(child)
		if err != nil {
			return implication{}, err
		}
		terms[i] = term.condition
		exact = exact && term.exact
	}
	switch {
	case n.Kind == calc.And:
		return implication{expr.Join(expr.And, terms), exact}, nil
	case n.Kind == calc.Or && !slices.Contains(terms, nil):
		return implication{expr.Join(expr.Or, terms), exact}, nil
	case n.Kind == calc.Not && exact:
		return implication{terms[0].Negated(), exact}, nil
	}
	return implication{}, nil
}

func isSize(n *calc.Node) bool {
	return n.Kind == calc.Call && n.Function.Name == expr.Size.String() && n.Children[0].Kind == calc.Attribute
}

func storedAt(n *calc.Node) expr.Operand {
	return expr.Operand{Form: expr.Stored, Path: n.Path, Span: n.Span}
}

func (p *planner) nativeTest(n *calc.Node) (implication, error) {
	if slices.ContainsFunc(n.Children, func(o *calc.Node) bool { return o.Kind != calc.Fixed && o.Kind != calc.Attribute && !isSize(o) }) {
		return implication{}, nil
	}
	operands := make([]expr.Operand, len(n.Children))
	asWritten := true
	for i, o := range n.Children {
		switch o.Kind {
		case calc.Fixed:
			operands[i] = p.slot(o)
			asWritten = asWritten && p.written[o] != nil
		case calc.Attribute:
			operands[i] = storedAt(o)
		default:
			operands[i] = expr.Operand{Form: expr.Size, Path: o.Children[0].Path, Span: o.Span}
		}
	}
	test := expr.NewTest(n.Op, operands...)
	err := p.checkTest(test)
	// What DynamoDB refuses is a slip if it was written so, and just false if it was computed.
	if err != nil && !fault.Is(err, fault.KeyComparedWithType) && (!asWritten || operands[0].Form == expr.Size && fault.Is(err, fault.NeedsPath)) {
		return implication{}, nil
	}
	return implication{test, true}, err
}

func (p *planner) checkTest(c *expr.Condition) error {
	err := c.CheckTest(p.kindOf)
	if err != nil && !fault.Is(err, fault.Unordered) { // of a key, it says more that the type is not the key's
		return err
	}
	if mistyped := access.CheckKeyTypes(p.keys, c, p.kindOf); mistyped != nil {
		diag.From(mistyped, diag.KeyType).Hint = p.keyTypeHint(c, mistyped)
		return mistyped
	}
	return err
}

func (p *planner) keyTypeHint(c *expr.Condition, mistyped error) string {
	at, _ := errors.AsType[*source.SpanError](mistyped)
	cause, subject, written := fault.Of(mistyped), c.Operands[0].Path, p.statement.Excerpt(at.Span)
	_, notNumber := value.ParseNumber(strings.Trim(written, "'"))
	switch {
	case cause.Want == value.KindNumber && c.Op == expr.BeginsWith:
		return "a number has no prefix; ask for a range with BETWEEN"
	case cause.Want == value.KindString && cause.Got == value.KindNumber:
		return "a string takes single quotes: '" + written + "'"
	case cause.Want == value.KindNumber && notNumber == nil:
		return "a number takes no quotes"
	case p.table.Key.Has(subject.Attribute):
		return "compare it with a " + cause.Want.String()
	case cause.Got == value.KindNull:
		return fmt.Sprintf("a key is never NULL; to find the items without one, use %s IS MISSING", subject)
	}
	return fmt.Sprintf("compare it with a %s; to find items that an index left out for their type, add USING PRIMARY and ALLOW SCAN", cause.Want)
}

// impliedByLike turns the start of a pattern into begins_with, which a sort key can serve, and a pattern without a wildcard into =.
func (p *planner) impliedByLike(n *calc.Node) (implication, error) {
	subject := n.Children[0]
	var texts []value.Value
	for _, operand := range n.Children[1:] {
		if operand.Kind != calc.Fixed {
			return implication{}, nil
		}
		if operand.Value.Kind() != value.KindString {
			return implication{}, invalid(operand.Span, "LIKE takes a STRING, not a %s", operand.Value.Kind())
		}
		texts = append(texts, operand.Value)
	}
	pattern, err := calc.ParsePattern(nil, texts)
	prefix, rest := pattern.Prefix()
	if err != nil || prefix == "" || subject.Kind != calc.Attribute {
		return implication{}, source.At(n.Children[1].Span, err)
	}
	op := expr.BeginsWith
	if len(rest) == 0 {
		op = expr.Equal
	}
	test := expr.NewTest(op, storedAt(subject), p.slot(&calc.Node{Kind: calc.Fixed, Value: value.String(prefix), Span: n.Children[1].Span}))
	return implication{test, len(rest) == 0 || rest.MatchesAll()}, p.checkTest(test)
}
