package expression

import (
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/wire/binding"
	"github.com/keyql/keyql/value"
)

// Condition reads a member that is a condition. It is nil if that is not given.
func (b *Binder) Condition(member string) *expr.Condition {
	return bind(b, member, conditions, func(tree *condition) (*expr.Condition, error) {
		built, err := tree.Bind(b.factor)
		if err != nil {
			return nil, err
		}
		if err := checkOperators(built.Operators()); err != nil {
			return nil, err
		}
		return built, built.Prepare(b.Args)
	})
}

func (b *Binder) factor(tree *factor) (*expr.Condition, error) {
	if tree.Not != nil {
		inner, err := b.factor(tree.Not)
		if err != nil {
			return nil, err
		}
		return inner.Negated(), nil
	}
	t := tree.Test
	switch {
	case t.Right != nil:
		return b.test(expr.Op(t.Operator), t.Left, *t.Right)
	case t.Between != nil:
		return b.test(expr.Between, t.Left, t.Between[0], t.Between[1])
	case t.In != nil:
		return b.test(expr.In, append([]operand{t.Left}, t.In...)...)
	case t.Left.Group != nil:
		if inner := loneOperand(t.Left.Group); inner != nil && inner.Group != nil {
			return nil, errRedundant
		}
		return t.Left.Group.Bind(b.factor)
	case t.Left.Call != nil:
		return binding.Predicate(b.operand, &b.Args, t.Left.Call.Function, t.Left.Call.Arguments)
	}
	written := t.Left.Value
	if t.Left.Path != nil {
		written = t.Left.Path.Attribute
	}
	return nil, binding.Refusef(`Syntax error; token: "<EOF>", near: "%s"`, written)
}

const errRedundant = binding.Refusal("The expression has redundant parentheses;")

// loneOperand returns the operand that is all there is to a condition, or nil.
func loneOperand(c *condition) *operand {
	lone := c.Lone()
	if lone == nil {
		return nil
	}
	if t := lone.Test; t != nil && t.Right == nil && t.Between == nil && t.In == nil {
		return &t.Left
	}
	return nil
}

func (b *Binder) test(op expr.Op, trees ...operand) (*expr.Condition, error) {
	return binding.Test(b.operand, &b.Args, op, trees...)
}

func (b *Binder) operand(tree *operand, where binding.Place) (expr.Operand, error) {
	switch {
	case tree.Value != "":
		return b.value(tree.Value)
	case tree.Path != nil:
		built, err := b.path(tree.Path)
		return expr.Operand{Form: expr.Stored, Path: built}, err
	case tree.Call != nil:
		return b.call(tree.Call, where)
	}
	switch inner := loneOperand(tree.Group); {
	case inner == nil:
		return expr.Operand{}, binding.Refusal(`Syntax error; token: ")", near: ")"`)
	case inner.Group != nil:
		return expr.Operand{}, errRedundant
	default:
		return b.operand(inner, where)
	}
}

func (b *Binder) call(tree *call, where binding.Place) (expr.Operand, error) {
	form, arguments, err := binding.Call(b.operand, where, tree.Function, tree.Arguments)
	if err != nil {
		return expr.Operand{}, err
	}
	if form == expr.Size && arguments[0].Form == expr.Literal {
		return b.sizeOf(b.Args[arguments[0].Slot])
	}
	return expr.NewCall(form, source.Span{}, b.Args.KindOf, arguments...)
}

// sizeOf works out the size of a value at once, since it is the same for every item.
func (b *Binder) sizeOf(v value.Value) (expr.Operand, error) {
	size := expr.SizeOf(v)
	if size.Missing() {
		return expr.Operand{}, fault.Cause{Reason: fault.OperandType, Other: expr.Size.String(), Got: v.Kind()}.Err()
	}
	b.folded = true
	return b.literal(size), nil
}

func checkOperators(count int) error {
	if count > expr.MaxOperators {
		return binding.Refusef("The expression contains too many operators; operator count: %d", count)
	}
	return nil
}
