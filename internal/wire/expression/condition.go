package expression

import (
	"slices"

	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/itemjson"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/value"
)

// Condition reads a member that is a condition. It is nil if that is not given.
func (b *Binder) Condition(member string) *expr.Condition {
	return bind(b, member, conditions, func(tree *condition) (*expr.Condition, error) {
		built, err := b.condition(tree)
		if err != nil {
			return nil, err
		}
		if err := checkOperators(built.Operators()); err != nil {
			return nil, err
		}
		return built, built.Prepare(b.Args)
	})
}

func (b *Binder) condition(tree *condition) (*expr.Condition, error) {
	alternatives := make([]*expr.Condition, len(tree.Or))
	for i, all := range tree.Or {
		factors := make([]*expr.Condition, len(all.And))
		for j := range factors {
			var err error
			factors[j], err = b.factor(&all.And[j])
			if err != nil {
				return nil, err
			}
		}
		alternatives[i] = expr.Join(expr.And, factors)
	}
	return expr.Join(expr.Or, alternatives), nil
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
	case len(t.In) > expr.MaxInOperands:
		return nil, TooManyOperands(len(t.In))
	case t.In != nil:
		return b.test(expr.In, append([]operand{t.Left}, t.In...)...)
	case t.Left.Group != nil:
		if inner := t.Left.Group.loneOperand(); inner != nil && inner.Group != nil {
			return nil, errRedundant
		}
		return b.condition(t.Left.Group)
	case t.Left.Call != nil:
		return b.predicate(t.Left.Call)
	}
	written := t.Left.Value
	if t.Left.Path != nil {
		written = t.Left.Path.Attribute
	}
	return nil, refusef(`Syntax error; token: "<EOF>", near: "%s"`, written)
}

const errRedundant = refusal("The expression has redundant parentheses;")

// loneOperand returns the operand that is all there is to a condition, or nil.
func (c *condition) loneOperand() *operand {
	if len(c.Or) > 1 || len(c.Or[0].And) > 1 {
		return nil
	}
	if t := c.Or[0].And[0].Test; t != nil && t.Right == nil && t.Between == nil && t.In == nil {
		return &t.Left
	}
	return nil
}

// LookUp finds a function that is given so many arguments. Unlike keywords, their names are case-sensitive.
func LookUp(name string, arguments int) (expr.Function, error) {
	i := slices.IndexFunc(expr.Functions, func(f expr.Function) bool { return f.Name == name })
	if i < 0 {
		return expr.Function{}, refusal("Invalid function name; function: " + name)
	}
	f := expr.Functions[i]
	if arguments != f.Arguments {
		return f, refusef("Incorrect number of operands for operator or function; operator or function: %s, number of operands: %d", f.Name, arguments)
	}
	return f, nil
}

func (b *Binder) predicate(tree *call) (*expr.Condition, error) {
	f, err := LookUp(tree.Function, len(tree.Arguments))
	switch {
	case err != nil:
		return nil, err
	case f.InUpdates():
		return nil, notInConditions(f)
	case f.Op == "":
		return nil, Misplaced(f.Name)
	}
	built, err := b.test(f.Op, tree.Arguments...)
	if err != nil || !f.Negated {
		return built, err
	}
	return built.Negated(), nil
}

func notInConditions(f expr.Function) error {
	return refusal("The function is not allowed in a condition expression; function: " + f.Name)
}

func (b *Binder) test(op expr.Op, trees ...operand) (*expr.Condition, error) {
	operands := make([]expr.Operand, len(trees))
	for i := range trees {
		var err error
		operands[i], err = b.operand(&trees[i], inCondition)
		if err != nil {
			return nil, err
		}
	}
	return NewTest(op, operands, b.Args)
}

// NewTest returns a test, unless the protocol refuses its operands.
func NewTest(op expr.Op, operands []expr.Operand, args expr.Args) (*expr.Condition, error) {
	built := expr.NewTest(op, operands...)
	err := built.CheckTest(args.KindOf)
	// Unlike SQL, the protocol may look for an attribute within a value.
	if fault.Is(err, fault.NeedsPath) && (op == expr.Contains || op == expr.BeginsWith) && operands[0].Form == expr.Literal {
		return built, nil
	}
	if err == nil && op == expr.HasType {
		err = checkTypeName(args[operands[1].Slot])
	}
	return built, err
}

// checkTypeName takes only the codes, where SQL also takes the types' words.
func checkTypeName(name value.Value) error {
	if name.Kind() != value.KindString {
		return refusal("Incorrect operand type for operator or function; operator or function: attribute_type, operand type: " + name.Kind().Code())
	}
	if itemjson.KindOfCode(name.Text()) == value.KindMissing {
		return refusef("Invalid attribute type name found; type: %.200s, valid types: {B,NULL,SS,BOOL,L,BS,N,NS,S,M}", name.Text())
	}
	return nil
}

// place is where an operand stands, which decides the functions it may call.
type place uint8

const (
	inCondition place = iota
	inUpdate
)

func (b *Binder) operand(tree *operand, where place) (expr.Operand, error) {
	switch {
	case tree.Value != "":
		return b.value(tree.Value)
	case tree.Path != nil:
		built, err := b.path(tree.Path)
		return expr.Operand{Form: expr.Stored, Path: built}, err
	case tree.Call != nil:
		return b.call(tree.Call, where)
	}
	switch inner := tree.Group.loneOperand(); {
	case inner == nil:
		return expr.Operand{}, refusal(`Syntax error; token: ")", near: ")"`)
	case inner.Group != nil:
		return expr.Operand{}, errRedundant
	default:
		return b.operand(inner, where)
	}
}

func (b *Binder) call(tree *call, where place) (expr.Operand, error) {
	f, err := LookUp(tree.Function, len(tree.Arguments))
	switch {
	case err != nil:
	case where == inUpdate && !f.InUpdates():
		err = refusal("The function is not allowed in an update expression; function: " + f.Name)
	case where == inCondition && f.InUpdates():
		err = notInConditions(f)
	case f.Op != "":
		err = Misplaced(f.Name)
	}
	arguments := make([]expr.Operand, len(tree.Arguments))
	for i := 0; err == nil && i < len(arguments); i++ {
		arguments[i], err = b.operand(&tree.Arguments[i], where)
	}
	if err != nil {
		return expr.Operand{}, err
	}
	if f.Form == expr.Size && arguments[0].Form == expr.Literal {
		return b.sizeOf(b.Args[arguments[0].Slot])
	}
	return expr.NewCall(f.Form, source.Span{}, b.kindOf, arguments...)
}

// sizeOf works out the size of a value at once, since it is the same for every item.
func (b *Binder) sizeOf(v value.Value) (expr.Operand, error) {
	size := expr.SizeOf(v)
	if size.Missing() {
		return expr.Operand{}, fault.Cause{Reason: fault.OperandType, Other: expr.Size.String(), Got: v.Kind()}.Err()
	}
	b.folded = true
	return b.Literal(size), nil
}
