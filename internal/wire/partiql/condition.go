package partiql

import (
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/wire/api"
	"github.com/keyql/keyql/internal/wire/expression"
)

var errNoCondition = api.Validation("Unsupported operator in Condition Expression")

func (b *binder) condition(tree *condition) (*expr.Condition, error) {
	alternatives := make([]*expr.Condition, len(tree.Or))
	for i, all := range tree.Or {
		factors := make([]*expr.Condition, len(all.And))
		for j := range factors {
			t := &all.And[j]
			built, err := b.test(t)
			if err != nil {
				return nil, err
			}
			if t.negated() {
				built = built.Negated()
			}
			factors[j] = built
		}
		alternatives[i] = expr.Join(expr.And, factors)
	}
	return expr.Join(expr.Or, alternatives), nil
}

// negated counts every NOT of a test. IS MISSING is one more, being the opposite of attribute_exists.
func (t *test) negated() bool {
	negated := len(t.Nots)%2 == 1
	switch {
	case t.Is != nil:
		return negated != (t.Is.Not != t.Is.Missing)
	case t.Among != nil:
		return negated != t.Among.Not
	}
	return negated
}

// test builds a test but for its negation.
func (b *binder) test(t *test) (*expr.Condition, error) {
	subject := t.Left.Left
	switch {
	case t.Left.Right != nil || t.Right != nil && t.Right.Right != nil:
		return nil, errNoCondition
	case t.Operator == "!=":
		return b.testOf(expr.NotEqual, subject, t.Right.Left)
	case t.Right != nil:
		return b.testOf(expr.Op(t.Operator), subject, t.Right.Left)
	case t.Is != nil && t.Is.Missing:
		return b.testOf(expr.Exists, subject)
	case t.Is != nil:
		return b.testOf(expr.IsNull, subject)
	case t.Among != nil && t.Among.Between != nil:
		return b.testOf(expr.Between, subject, t.Among.Between[0], t.Among.Between[1])
	case t.Among != nil && len(t.Among.In) > expr.MaxInOperands:
		return nil, expression.TooManyOperands(len(t.Among.In))
	case t.Among != nil:
		return b.testOf(expr.In, append([]operand{subject}, t.Among.In...)...)
	case subject.Group != nil:
		return b.condition(subject.Group)
	case subject.Call != nil:
		return b.predicate(subject.Call)
	}
	return nil, errNoCondition
}

func (b *binder) predicate(tree *call) (*expr.Condition, error) {
	f, err := lookUp(tree)
	switch {
	case err != nil:
		return nil, err
	case f.Op == "":
		return nil, expression.Misplaced(f.Name)
	}
	built, err := b.testOf(f.Op, tree.Arguments...)
	if err != nil || !f.Negated {
		return built, err
	}
	return built.Negated(), nil
}

func (b *binder) testOf(op expr.Op, trees ...operand) (*expr.Condition, error) {
	operands, err := b.operands(trees, inCondition)
	if err != nil {
		return nil, err
	}
	return expression.NewTest(op, operands, b.Args)
}

// lookUp finds a function, whatever the case of its name.
func lookUp(tree *call) (expr.Function, error) {
	return expression.LookUp(strings.ToLower(tree.Function), len(tree.Arguments))
}

// place is where an operand stands, which decides the functions it may call.
type place uint8

const (
	inCondition place = iota
	inUpdate
)

func (b *binder) operands(trees []operand, where place) (operands []expr.Operand, err error) {
	operands = make([]expr.Operand, len(trees))
	for i := range trees {
		operands[i], err = b.operand(&trees[i], where)
		if err != nil {
			return nil, err
		}
	}
	return operands, nil
}

func (b *binder) operand(tree *operand, where place) (expr.Operand, error) {
	switch {
	case tree.Path != nil:
		built, err := b.path(tree.Path)
		return expr.Operand{Form: expr.Stored, Path: built}, err
	case tree.Constant != nil:
		v, err := b.constant(tree.Constant)
		b.Args = append(b.Args, v)
		return expr.Operand{Form: expr.Literal, Slot: len(b.Args) - 1}, err
	case tree.Call != nil:
		return b.call(tree.Call, where)
	}
	inner := tree.Group.loneSum()
	if inner == nil || where == inCondition && inner.Right != nil {
		return expr.Operand{}, errNoCondition
	}
	return b.sum(inner, where)
}

// loneSum returns the sum that is all there is to a condition, or nil.
func (c *condition) loneSum() *sum {
	t := &c.Or[0].And[0]
	if len(c.Or) > 1 || len(c.Or[0].And) > 1 || t.Nots != nil || t.Right != nil || t.Is != nil || t.Among != nil {
		return nil
	}
	return &t.Left
}

func (b *binder) call(tree *call, where place) (expr.Operand, error) {
	f, err := lookUp(tree)
	switch {
	case err != nil:
		return expr.Operand{}, err
	case f.Op != "" || f.InUpdates() != (where == inUpdate):
		return expr.Operand{}, expression.Misplaced(f.Name)
	}
	arguments, err := b.operands(tree.Arguments, where)
	if err != nil {
		return expr.Operand{}, err
	}
	return b.combine(f.Form, arguments)
}

func (b *binder) sum(tree *sum, where place) (expr.Operand, error) {
	if tree.Right == nil {
		return b.operand(&tree.Left, where)
	}
	terms, err := b.operands([]operand{tree.Left, *tree.Right}, where)
	switch {
	case err != nil:
		return expr.Operand{}, err
	case tree.Operator == "-":
		return b.combine(expr.Minus, terms)
	}
	return b.combine(expr.Plus, terms)
}

func (b *binder) combine(form expr.Form, arguments []expr.Operand) (expr.Operand, error) {
	if slices.ContainsFunc(arguments, func(o expr.Operand) bool { return o.Form == expr.Plus || o.Form == expr.Minus }) {
		return expr.Operand{}, api.Validation("The result of + or - cannot be an operand")
	}
	return expr.NewCall(form, source.Span{}, b.Args.KindOf, arguments...)
}
