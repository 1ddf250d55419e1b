package expr

import (
	"math/big"
	"slices"
	"strconv"
	"unicode/utf16"

	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/value"
)

// Form is what kind of thing an Operand is.
type Form uint8

// The forms. The last four occur only in updates.
const (
	Literal     Form = iota // the value in Slot
	Stored                  // the value at Path
	Size                    // size(Path)
	IfNotExists             // if_not_exists(Path, Operands[0])
	ListAppend              // list_append(Operands[0], Operands[1])
	Plus                    // Operands[0] + Operands[1]
	Minus                   // Operands[0] - Operands[1]
)

// String returns the name of the function or the operator.
func (f Form) String() string {
	return [...]string{Size: "size", IfNotExists: "if_not_exists", ListAppend: "list_append", Plus: "+", Minus: "-"}[f]
}

// Operand is something that has a value, given an item.
type Operand struct {
	Form     Form
	Slot     int
	Path     Path
	Operands []Operand
	Span     source.Span
}

// IsAttribute reports whether the operand is exactly the named top-level attribute.
func (o *Operand) IsAttribute(name string) bool { return o.Form == Stored && o.Path.Is(name) }

// peek evaluates an operand of a condition, where having no value is no error.
func (o *Operand) peek(item value.Item, args Args) value.Value {
	switch o.Form {
	case Literal:
		return args[o.Slot]
	case Size:
		return SizeOf(o.Path.Get(item))
	default:
		return o.Path.Get(item)
	}
}

// SizeOf is the function size. It is missing for a value that has none.
func SizeOf(v value.Value) value.Value {
	size := 0
	switch v.Kind() {
	case value.KindMissing, value.KindNumber, value.KindBool, value.KindNull:
		return value.Value{}
	case value.KindString:
		for _, r := range v.Text() {
			size += utf16.RuneLen(r)
		}
	case value.KindBinary:
		size = len(v.Text())
	case value.KindMap:
		for range v.Item().All() {
			size++
		}
	default:
		for range v.Elements() {
			size++
		}
	}
	return value.Int(int64(size))
}

// compute evaluates an operand of an update.
func (o *Operand) compute(item value.Item, args Args) (value.Value, error) {
	switch o.Form {
	case Literal, Stored, Size:
		if v := o.peek(item, args); !v.Missing() {
			return v, nil
		}
		cause := fault.Cause{Reason: fault.OperandMissing, Attribute: o.Path.String()}
		return value.Value{}, source.At(o.Span, cause.Err())
	case IfNotExists:
		if v := o.Path.Get(item); !v.Missing() {
			return v, nil
		}
		return o.Operands[0].compute(item, args)
	}
	var pair [2]value.Value
	for i := range pair {
		var err error
		pair[i], err = o.Operands[i].compute(item, args)
		if err != nil {
			return value.Value{}, err
		}
		if err := o.checkOperand(i, pair[i].Kind()); err != nil {
			return value.Value{}, err
		}
	}
	if o.Form == ListAppend {
		if err := checkBuilt(pair[0].Size()+pair[1].Size(), o.Span); err != nil {
			return value.Value{}, err
		}
		return value.List(slices.AppendSeq(slices.Collect(pair[0].Elements()), pair[1].Elements())...), nil
	}
	sum, err := o.Form.calculate(pair[0], pair[1])
	return sum, source.At(o.Span, err)
}

// calculate adds or subtracts exactly: a result of over 38 digits is an error, not rounded.
func (f Form) calculate(a, b value.Value) (value.Value, error) {
	if x, y, ok := smallIntegers(a, b); ok {
		if f == Minus {
			y = -y
		}
		return value.Int(x + y), nil
	}
	var x, y big.Rat
	x.SetString(a.Text()) // a number's text is always a plain decimal
	y.SetString(b.Text())
	if f == Minus {
		y.Neg(&y)
	}
	decimals, _ := x.Add(&x, &y).FloatPrec()
	return value.ParseNumber(x.FloatString(decimals))
}

// smallIntegers reads two numbers whose sum is sure to fit a machine word, as most counters' does.
func smallIntegers(a, b value.Value) (x, y int64, ok bool) {
	const safeBits = 62
	x, xErr := strconv.ParseInt(a.Text(), 10, safeBits)
	y, yErr := strconv.ParseInt(b.Text(), 10, safeBits)
	return x, y, xErr == nil && yErr == nil
}

// Function is one of DynamoDB's own functions: a test if it has an Op, and else a Form of operand.
type Function struct {
	Name      string
	Arguments int
	Op        Op
	Negated   bool // whether it is the opposite of Op
	Form      Form
}

// Functions are all that DynamoDB has.
var Functions = []Function{
	{Name: "begins_with", Arguments: 2, Op: BeginsWith},
	{Name: "contains", Arguments: 2, Op: Contains},
	{Name: "attribute_exists", Arguments: 1, Op: Exists},
	{Name: "attribute_not_exists", Arguments: 1, Op: Exists, Negated: true},
	{Name: "attribute_type", Arguments: 2, Op: HasType},
	{Name: "size", Arguments: 1, Form: Size},
	{Name: "if_not_exists", Arguments: 2, Form: IfNotExists},
	{Name: "list_append", Arguments: 2, Form: ListAppend},
}

// InUpdates reports whether the function is for updates. The others are for conditions.
func (f Function) InUpdates() bool { return f.Form == IfNotExists || f.Form == ListAppend }
