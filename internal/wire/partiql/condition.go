package partiql

import (
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/wire/api"
	"github.com/keyql/keyql/internal/wire/binding"
)

var errNoCondition = api.Validation("Unsupported operator in Condition Expression")

// factor builds a test with its negation.
func (b *binder) factor(t *test) (*expr.Condition, error) {
	built, err := b.test(t)
	if err != nil || !t.negated() {
		return built, err
	}
	return built.Negated(), nil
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
	case t.Among != nil:
		return b.testOf(expr.In, append([]operand{subject}, t.Among.In...)...)
	case subject.Group != nil:
		return subject.Group.Bind(b.factor)
	case subject.Call != nil:
		return binding.Predicate(b.operand, &b.Args, subject.Call.name(), subject.Call.Arguments)
	}
	return nil, errNoCondition
}

func (b *binder) testOf(op expr.Op, trees ...operand) (*expr.Condition, error) {
	return binding.Test(b.operand, &b.Args, op, trees...)
}

// name returns the function's name, which may be written in any case.
func (c *call) name() string { return strings.ToLower(c.Function) }

func (b *binder) operand(tree *operand, where binding.Place) (expr.Operand, error) {
	switch {
	case tree.Path != nil:
		built, err := b.path(tree.Path)
		return expr.Operand{Form: expr.Stored, Path: built}, err
	case tree.Constant != nil:
		v, err := b.constant(tree.Constant)
		return binding.Literal(&b.Args, v), err
	case tree.Call != nil:
		return b.call(tree.Call, where)
	}
	inner := loneSum(tree.Group)
	if inner == nil || where == binding.InCondition && inner.Right != nil {
		return expr.Operand{}, errNoCondition
	}
	return b.sum(inner, where)
}

// loneSum returns the sum that is all there is to a condition, or nil.
func loneSum(c *condition) *sum {
	t := c.Lone()
	if t == nil || t.Nots != nil || t.Right != nil || t.Is != nil || t.Among != nil {
		return nil
	}
	return &t.Left
}

var errSumAsOperand = api.Validation("The result of + or - cannot be an operand")

func (b *binder) call(tree *call, where binding.Place) (expr.Operand, error) {
	form, arguments, err := binding.Call(b.operand, where, tree.name(), tree.Arguments)
	switch {
	case err != nil:
		return expr.Operand{}, err
	case slices.ContainsFunc(arguments, binding.IsSum):
		return expr.Operand{}, errSumAsOperand
	}
	return expr.NewCall(form, source.Span{}, b.Args.KindOf, arguments...)
}

func (b *binder) sum(tree *sum, where binding.Place) (expr.Operand, error) {
	if tree.Right == nil {
		return b.operand(&tree.Left, where)
	}
	terms, err := binding.Operands(b.operand, where, tree.Left, *tree.Right)
	switch {
	case err != nil:
		return expr.Operand{}, err
	case slices.ContainsFunc(terms, binding.IsSum):
		return expr.Operand{}, errSumAsOperand
	}
	return binding.Sum(b.Args, terms[0], tree.Operator, terms[1])
}
