package expr

import (
	"slices"

	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/value"
)

// KindOf gives the type of a literal operand. That is known before its value is.
type KindOf func(literal *Operand) value.Kind

// KindOf is the KindOf for literals whose values are at hand.
func (a Args) KindOf(literal *Operand) value.Kind { return a[literal.Slot].Kind() }

// longList is the length from which the list of an IN is sorted, for a binary search.
const longList = 32

var mirrored = map[Op]Op{
	Equal: Equal, NotEqual: NotEqual,
	Less: Greater, LessEqual: GreaterEqual,
	Greater: Less, GreaterEqual: LessEqual,
}

// NewTest returns the test of some operands, in its usual form: 5 < year becomes year > 5.
func NewTest(op Op, operands ...Operand) *Condition {
	if opposite, ok := mirrored[op]; ok && operands[0].Form == Literal && operands[1].Form != Literal {
		return &Condition{Op: opposite, Operands: []Operand{operands[1], operands[0]}}
	}
	sorted := op == In && len(operands) > longList && allLiteral(operands[1:])
	return &Condition{Op: op, Operands: operands, Sorted: sorted}
}

func allLiteral(operands []Operand) bool {
	return !slices.ContainsFunc(operands, func(o Operand) bool { return o.Form != Literal })
}

// CheckTest refuses a test, which is a condition without terms, that no values of these types could make legal.
func (c *Condition) CheckTest(kindOf KindOf) error {
	subject := &c.Operands[0]
	_, compares := mirrored[c.Op]
	if !compares && c.Op != Between && c.Op != In && subject.Form != Stored {
		return source.At(subject.Span, fault.Cause{Reason: fault.NeedsPath, Other: string(c.Op)}.Err())
	}
	for i := range c.Operands {
		o := &c.Operands[i]
		cause := fault.Cause{Other: string(c.Op)}
		switch {
		case o.Form == Literal:
			cause.Reason = c.Op.refuses(kindOf(o))
			cause.Got = kindOf(o)
		case i > 0 && c.Op == HasType:
			cause.Reason = fault.NeedsTypeName
		case i > 0 && o.Form == subject.Form && o.Path.Equal(subject.Path):
			cause.Reason, cause.Attribute, cause.Value = fault.SelfTest, o.Path.String(), o.Path
		}
		if cause.Reason != 0 {
			return source.At(o.Span, cause.Err())
		}
	}
	return nil
}

// refuses returns why the operator takes no literal of a type, or 0.
func (op Op) refuses(kind value.Kind) fault.Reason {
	switch op {
	case BeginsWith:
		if kind != value.KindString && kind != value.KindBinary {
			return fault.PrefixType
		}
	case Less, LessEqual, Greater, GreaterEqual, Between:
		if !kind.Ordered() {
			return fault.Unordered
		}
	}
	return 0
}

// Prepare readies args for Holds, and refuses values that DynamoDB would refuse
// before it looked at any item.
func (c *Condition) Prepare(args Args) error {
	for test := range c.Tests() {
		switch o := test.Operands; {
		case test.Op == Between && allLiteral(o[1:]):
			if low, high := args[o[1].Slot], args[o[2].Slot]; !relates(low, LessEqual, high) {
				cause := fault.Cause{Reason: fault.Bounds, Value: value.List(low, high)}
				return source.At(source.Span{First: o[1].Span.First, End: o[2].Span.End}, cause.Err())
			}
		case test.Sorted:
			args.sortSlots(o[1:])
		case test.Op == HasType:
			if _, ok := value.ParseKind(args[o[1].Slot].Text()); !ok {
				return source.At(o[1].Span, fault.Cause{Reason: fault.UnknownType, Value: args[o[1].Slot]}.Err())
			}
		}
	}
	return nil
}

// sortSlots moves the literals' values among their slots, so that they ascend.
func (a Args) sortSlots(literals []Operand) {
	values := make([]value.Value, len(literals))
	for i, o := range literals {
		values[i] = a[o.Slot]
	}
	slices.SortFunc(values, value.Compare)
	for i, o := range literals {
		a[o.Slot] = values[i]
	}
}

// NewCall returns the operand that size, if_not_exists, list_append, + or - makes of its arguments.
func NewCall(form Form, span source.Span, kindOf KindOf, arguments ...Operand) (Operand, error) {
	call := Operand{Form: form, Span: span, Operands: arguments}
	if form == Size || form == IfNotExists {
		call.Path, call.Operands = arguments[0].Path, arguments[1:]
	}
	for i := range arguments {
		if err := call.checkArgument(i, &arguments[i], kindOf); err != nil {
			return call, err
		}
	}
	return call, nil
}

func (o *Operand) checkArgument(position int, argument *Operand, kindOf KindOf) error {
	cause := fault.Cause{Other: o.Form.String()}
	examinesPath := o.Form == Size || o.Form == IfNotExists
	switch {
	case argument.Form == ListAppend && o.Form != Plus && o.Form != Minus:
		cause.Reason = fault.NestedListAppend
	case examinesPath && position == 0 && argument.Form != Stored:
		cause.Reason = fault.NeedsPath
	case examinesPath && position > 0 && argument.Form == Stored && argument.Path.Equal(o.Path):
		cause.Reason, cause.Value = fault.OwnDefault, o.Path
	case !examinesPath && argument.Form == Literal:
		return o.checkOperand(position, kindOf(argument))
	default:
		return nil
	}
	return source.At(argument.Span, cause.Err())
}

// checkOperand refuses a wrong type for an operand of list_append, + or -.
func (o *Operand) checkOperand(i int, kind value.Kind) error {
	want := value.KindNumber
	if o.Form == ListAppend {
		want = value.KindList
	}
	if kind == want {
		return nil
	}
	cause := fault.Cause{Reason: fault.OperandType, Other: o.Form.String(), Got: kind}
	return source.At(o.Operands[i].Span, cause.Err())
}

// CheckDelta refuses a type that ADD or DELETE cannot take.
func (v Verb) CheckDelta(kind value.Kind) error {
	if kind.Member() != value.KindMissing || v == Add && kind == value.KindNumber {
		return nil
	}
	return fault.Cause{Reason: fault.DeltaType, Other: string(v), Got: kind}.Err()
}

// CheckTarget refuses a path that the update cannot change as well.
func (u Update) CheckTarget(path Path) error {
	for i := range u {
		if err := u[i].Path.checkApart(path); err != nil {
			return err
		}
	}
	return nil
}

// DynamoDB's limits on one expression.
const (
	MaxExpressionBytes = 4096
	MaxOperators       = 300
	MaxInOperands      = 100
)

// Operators counts what MaxOperators limits.
func (c *Condition) Operators() int {
	count := max(1, len(c.Terms)-1)
	for _, term := range c.Terms {
		count += term.Operators()
	}
	for i := range c.Operands {
		count += c.Operands[i].operators()
	}
	return count
}

// Operators counts what MaxOperators limits.
func (u Update) Operators() (count int) {
	for i := range u {
		count += u[i].Value.operators()
	}
	return count
}

func (o *Operand) operators() int {
	if o.Form == Literal || o.Form == Stored {
		return 0
	}
	count := 1
	for i := range o.Operands {
		count += o.Operands[i].operators()
	}
	return count
}
