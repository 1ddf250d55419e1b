package expr

import (
	"math/big"
	"slices"
	"unicode/utf16"

	"github.com/keyql/keyql/diag"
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
		return sizeOf(o.Path.Get(item))
	default:
		return o.Path.Get(item)
	}
}

func sizeOf(v value.Value) value.Value {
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
		return value.Value{}, source.At(o.Span, diag.New(diag.InvalidExpression, "the item has no %s", o.Path).
			WithHint("give it a default with if_not_exists(%s, ...); a string takes single quotes", o.Path))
	case IfNotExists:
		if v := o.Path.Get(item); !v.Missing() {
			return v, nil
		}
		return o.Operands[0].compute(item, args)
	}
	var pair [2]value.Value
	for i := range pair {
		var err error
		if pair[i], err = o.Operands[i].compute(item, args); err != nil {
			return value.Value{}, err
		}
		if err := o.CheckOperand(i, pair[i].Kind()); err != nil {
			return value.Value{}, err
		}
	}
	if o.Form == ListAppend {
		if err := checkBuilt(pair[0].Size()+pair[1].Size(), o.Span); err != nil {
			return value.Value{}, err
		}
		return value.List(slices.AppendSeq(slices.Collect(pair[0].Elements()), pair[1].Elements())...), nil
	}
	sum, err := add(pair[0], pair[1], o.Form == Minus)
	return sum, source.At(o.Span, err)
}

// CheckOperand refuses a wrong type for an operand of list_append, + or -.
func (o *Operand) CheckOperand(i int, kind value.Kind) error {
	rule, want := "+ and - work on numbers", value.KindNumber
	if o.Form == ListAppend {
		rule, want = "list_append joins lists", value.KindList
	}
	if kind == want {
		return nil
	}
	return source.At(o.Operands[i].Span, diag.New(diag.InvalidExpression, "%s, but this is a %s", rule, kind))
}

// add is exact: a result of over 38 digits is an error, not rounded.
func add(a, b value.Value, subtract bool) (value.Value, error) {
	var x, y big.Rat
	x.SetString(a.Text()) // a number's text is always a plain decimal
	y.SetString(b.Text())
	if subtract {
		y.Neg(&y)
	}
	decimals, _ := x.Add(&x, &y).FloatPrec()
	return value.ParseNumber(x.FloatString(decimals))
}
