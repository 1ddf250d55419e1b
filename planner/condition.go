package planner

import (
	"errors"
	"fmt"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/rules/access"
	"github.com/keyql/keyql/internal/rules/expr"
	"github.com/keyql/keyql/internal/rules/fault"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// maxTests limits one condition.
const maxTests = 10_000

func invalid(span source.Span, format string, args ...any) error {
	return source.At(span, diag.New(diag.InvalidExpression, format, args...))
}

func (p *planner) condition(tree *grammar.Condition) (*expr.Condition, error) {
	if tree == nil {
		return nil, nil
	}
	alternatives := make([]*expr.Condition, len(tree.Or))
	for i, conjunction := range tree.Or {
		factors := make([]*expr.Condition, len(conjunction.And))
		for j := range factors {
			var err error
			factors[j], err = p.factor(&conjunction.And[j])
			if err != nil {
				return nil, err
			}
		}
		alternatives[i] = expr.Join(expr.And, factors)
	}
	return expr.Join(expr.Or, alternatives), nil
}

func (p *planner) factor(tree *grammar.Factor) (*expr.Condition, error) {
	switch {
	case tree.Not != nil:
		inner, err := p.factor(tree.Not)
		if err != nil {
			return nil, err
		}
		return inner.Negated(), nil
	case tree.Group != nil:
		return p.condition(tree.Group)
	}
	p.tests++
	if p.tests > maxTests {
		return nil, source.At(tree.Test.Span(), diag.New(diag.TooComplex, "a condition has at most %d tests", maxTests).
			WithHint("IN (...) counts as one"))
	}
	return p.test(tree.Test)
}

func (p *planner) test(tree *grammar.Test) (*expr.Condition, error) {
	op, negate, operands := expr.Op(tree.Operator), tree.Not, []grammar.Operand{tree.Left}
	switch {
	case tree.Right != nil:
		operands = append(operands, *tree.Right)
		if op == "!=" {
			op = expr.NotEqual
		}
	case tree.Between != nil:
		op, operands = expr.Between, append(operands, tree.Between...)
	case tree.In != nil:
		op, operands = expr.In, append(operands, tree.In...)
	case tree.Is != nil && tree.Is.Null:
		op, negate = expr.IsNull, tree.Is.Not
	case tree.Is != nil:
		op, negate = expr.Exists, !tree.Is.Not
	case tree.Left.Call != nil:
		f, err := lookUp(tree.Left.Call)
		if err != nil {
			return nil, err
		}
		op, negate, operands = f.Op, f.Negated, tree.Left.Call.Arguments
	}
	if op == "" && tree.Left.Literal != nil {
		return nil, invalid(tree.Span(), "this is a value, not a condition")
	}
	if op == "" {
		return nil, source.At(tree.Span(), diag.New(diag.InvalidExpression, "this is a value, not a condition").
			WithHint("compare it with something, as in: %.60s = TRUE", p.statement.Excerpt(tree.Span())))
	}
	planned := make([]expr.Operand, len(operands))
	for i := range operands {
		var err error
		planned[i], err = p.operand(&operands[i], inCondition)
		if err != nil {
			return nil, err
		}
	}
	p.noteMisquote(operands)
	c := expr.NewTest(op, planned...)
	if err := p.checkTest(c); err != nil || !negate {
		return c, err
	}
	return c.Negated(), nil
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

// kindOf returns the type of a literal operand, which is part of the statement's shape.
func (p *planner) kindOf(literal *expr.Operand) value.Kind {
	v, _ := plan.Evaluate(p.literals[literal.Slot], p.statement.Values) // operand has seen it succeed
	return v.Kind()
}

// noteMisquote warns of singer = "Lan", which compares two attributes.
func (p *planner) noteMisquote(operands []grammar.Operand) {
	if operands[0].Path == nil || p.misquote != "" {
		return
	}
	onKey := schema.KindOf(p.keys, operands[0].Path.Attribute.Text) != value.KindMissing
	for _, o := range operands[1:] {
		if o.Path == nil || len(o.Path.Steps) > 0 {
			continue
		}
		name := o.Path.Attribute
		undeclared := schema.KindOf(p.table.TypedAttributes(), name.Text) == value.KindMissing
		needlessQuotes := name.Quoted && quote.Name(name.Text) == name.Text
		if undeclared && (name.Quoted || onKey) || onKey && needlessQuotes {
			p.misquote = fmt.Sprintf("%s names an attribute; a string takes single quotes: %s", p.statement.Excerpt(name.Span()), quote.String(name.Text))
			p.warnings = append(p.warnings, p.misquote)
			return
		}
	}
}

// noteQualified warns of songs.singer, which looks inside an attribute called songs.
func (p *planner) noteQualified(path *grammar.Path) {
	if path.Attribute.Text != p.table.Name || len(path.Steps) == 0 || path.Steps[0].Key == nil || p.misquote != "" {
		return
	}
	declared, inner := p.table.TypedAttributes(), path.Steps[0].Key.Text
	if schema.KindOf(declared, p.table.Name) == value.KindMissing && schema.KindOf(declared, inner) != value.KindMissing {
		p.misquote = fmt.Sprintf("%s looks inside an attribute called %s; for the table's own attribute, write just %s",
			p.statement.Excerpt(path.Span()), quote.Name(p.table.Name), quote.Name(inner))
		p.warnings = append(p.warnings, p.misquote)
	}
}
