package planner

import (
	"fmt"
	"slices"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/rules/expr"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// Limits on one condition.
const (
	maxTests     = 10_000
	maxPathSteps = 32
)

// longList is the length from which the list of an IN is searched by halving.
const longList = 32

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
			if factors[j], err = p.factor(&conjunction.And[j]); err != nil {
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
		return negateIf(true, inner), err
	case tree.Group != nil:
		return p.condition(tree.Group)
	}
	if p.tests++; p.tests > maxTests {
		return nil, source.At(tree.Test.Span(), diag.New(diag.TooComplex, "a condition has at most %d tests", maxTests).
			WithHint("IN (...) counts as one"))
	}
	return p.test(tree.Test)
}

func negateIf(negate bool, c *expr.Condition) *expr.Condition {
	switch {
	case !negate || c == nil:
		return c
	case c.Op == expr.Not:
		return c.Terms[0]
	}
	return &expr.Condition{Op: expr.Not, Terms: []*expr.Condition{c}}
}

func (p *planner) test(tree *grammar.Test) (*expr.Condition, error) {
	op, negate, operands := expr.Op(tree.Operator), tree.Not, []grammar.Operand{tree.Left}
	switch {
	case tree.Right != nil:
		if operands = append(operands, *tree.Right); op == "!=" {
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
		op, negate, operands = f.op, f.negate, tree.Left.Call.Arguments
	}
	if op == "" && tree.Left.Literal != nil {
		return nil, invalid(tree.Span(), "this is a value, not a condition")
	}
	if op == "" {
		return nil, source.At(tree.Span(), diag.New(diag.InvalidExpression, "this is a value, not a condition").
			WithHint("compare it with something, as in: %.60s = TRUE", p.statement.Excerpt(tree.Span())))
	}
	c := &expr.Condition{Op: op, Operands: make([]expr.Operand, len(operands))}
	for i := range operands {
		var err error
		if c.Operands[i], err = p.operand(&operands[i], inCondition); err != nil {
			return nil, err
		}
	}
	p.noteMisquote(operands)
	putSubjectFirst(c)
	c.Sorted = op == expr.In && len(operands) > longList && !slices.ContainsFunc(c.Operands[1:], func(o expr.Operand) bool { return o.Form != expr.Literal })
	return negateIf(negate, c), p.checkTest(c)
}

var mirrored = map[expr.Op]expr.Op{
	expr.Equal: expr.Equal, expr.NotEqual: expr.NotEqual,
	expr.Less: expr.Greater, expr.LessEqual: expr.GreaterEqual,
	expr.Greater: expr.Less, expr.GreaterEqual: expr.LessEqual,
}

// putSubjectFirst turns 5 < year into year > 5.
func putSubjectFirst(c *expr.Condition) {
	if op, ok := mirrored[c.Op]; ok && c.Operands[0].Form == expr.Literal && c.Operands[1].Form != expr.Literal {
		c.Op, c.Operands[0], c.Operands[1] = op, c.Operands[1], c.Operands[0]
	}
}

func (p *planner) checkTest(c *expr.Condition) error {
	subject := &c.Operands[0]
	_, compares := mirrored[c.Op]
	if compares = compares || c.Op == expr.Between || c.Op == expr.In; !compares && subject.Form != expr.Stored {
		return invalid(subject.Span, "%s examines an attribute, so this must be its name", c.Op)
	}
	for i := range c.Operands {
		switch o := &c.Operands[i]; {
		case o.Form == expr.Literal:
			if err := p.checkLiteral(c, o); err != nil {
				return source.At(o.Span, err)
			}
		case i > 0 && c.Op == expr.HasType:
			return invalid(o.Span, "attribute_type takes the type as a string, such as 'N'")
		case i > 0 && o.Form == subject.Form && o.Path.Equal(subject.Path):
			return invalid(o.Span, "%s is tested against itself", o.Path)
		}
	}
	return nil
}

func (p *planner) checkLiteral(c *expr.Condition, literal *expr.Operand) error {
	kind, subject := p.kindOf(literal), c.Operands[0].Path
	keyKind := value.KindMissing
	if c.Operands[0].IsAttribute(subject.Attribute) {
		keyKind = schema.KindOf(p.keys, subject.Attribute)
	}
	switch {
	case c.Op == expr.HasType || c.Op == expr.Contains:
	case c.Op == expr.BeginsWith && kind != value.KindString && kind != value.KindBinary:
		return diag.New(diag.InvalidExpression, "begins_with takes a STRING or a BINARY, not a %s", kind)
	case keyKind != value.KindMissing && kind != keyKind:
		err := diag.New(diag.KeyType, "%s is a %s key, so it cannot be compared with a %s", subject, keyKind, kind)
		if keyKind == value.KindNumber && c.Op == expr.BeginsWith {
			return err.WithHint("a number has no prefix; ask for a range with BETWEEN")
		}
		if keyKind == value.KindString && kind == value.KindNumber {
			return err.WithHint("a string takes single quotes: '%s'", p.statement.Excerpt(literal.Span))
		}
		if _, notNumber := value.ParseNumber(strings.Trim(p.statement.Excerpt(literal.Span), "'")); keyKind == value.KindNumber && notNumber == nil {
			return err.WithHint("a number takes no quotes")
		}
		if kind == value.KindNull && !p.table.Key.Has(subject.Attribute) {
			return err.WithHint("a key is never NULL; to find the items without one, use %s IS MISSING", subject)
		}
		if p.table.Key.Has(subject.Attribute) {
			return err.WithHint("compare it with a %s", keyKind)
		}
		return err.WithHint("compare it with a %s; to find items that an index left out for their type, add USING PRIMARY and ALLOW SCAN", keyKind)
	case c.Op != expr.Equal && c.Op != expr.NotEqual && c.Op != expr.In && !kind.Ordered():
		return diag.New(diag.InvalidExpression, "%s needs a STRING, a NUMBER or a BINARY; a %s has no order", c.Op, kind)
	}
	return nil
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
