package expr

import (
	"iter"
	"slices"
	"strings"

	"github.com/keyql/keyql/value"
)

// Op is a Condition's operator, spelled as in both keyql and DynamoDB.
type Op string

// The operators.
const (
	And          Op = "AND"
	Or           Op = "OR"
	Not          Op = "NOT"
	Equal        Op = "="
	NotEqual     Op = "<>"
	Less         Op = "<"
	LessEqual    Op = "<="
	Greater      Op = ">"
	GreaterEqual Op = ">="
	Between      Op = "BETWEEN"
	In           Op = "IN"
	BeginsWith   Op = "begins_with"
	Contains     Op = "contains"
	Exists       Op = "attribute_exists"
	HasType      Op = "attribute_type"
	IsNull       Op = "IS NULL"
)

// Condition is true or false of an item; there is no third value. A nil *Condition is true.
type Condition struct {
	Op       Op
	Terms    []*Condition // of And, Or and Not
	Operands []Operand    // of the others, the subject first
	// Sorted marks a long In whose list is literals, in slots of their own, which Prepare sorts.
	Sorted bool
}

// Join returns the And or the Or of the terms, flattened. Of no terms it is nil.
func Join(op Op, terms []*Condition) *Condition {
	var flat []*Condition
	for _, term := range terms {
		flat = append(flat, term.Split(op)...)
	}
	switch len(flat) {
	case 0:
		return nil
	case 1:
		return flat[0]
	}
	return &Condition{Op: op, Terms: flat}
}

// Split undoes Join.
func (c *Condition) Split(op Op) []*Condition {
	switch {
	case c == nil:
		return nil
	case c.Op == op:
		return c.Terms
	}
	return []*Condition{c}
}

// Tests yields the conditions at the leaves.
func (c *Condition) Tests() iter.Seq[*Condition] {
	return func(yield func(*Condition) bool) { c.walk(yield) }
}

func (c *Condition) walk(yield func(*Condition) bool) bool {
	if c == nil {
		return true
	}
	for _, term := range c.Terms {
		if !term.walk(yield) {
			return false
		}
	}
	return len(c.Terms) > 0 || yield(c)
}

// Attributes returns the top-level attributes that the condition reads, sorted.
func (c *Condition) Attributes() []string {
	var names []string
	for test := range c.Tests() {
		for _, o := range test.Operands {
			if o.Form != Literal {
				names = append(names, o.Path.Attribute)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Holds reports whether the condition is true of the item.
func (c *Condition) Holds(item value.Item, args Args) bool {
	if c == nil {
		return true
	}
	switch c.Op {
	case And:
		return !slices.ContainsFunc(c.Terms, func(term *Condition) bool { return !term.Holds(item, args) })
	case Or:
		return slices.ContainsFunc(c.Terms, func(term *Condition) bool { return term.Holds(item, args) })
	case Not:
		return !c.Terms[0].Holds(item, args)
	}
	subject := c.Operands[0].peek(item, args)
	if subject.Missing() {
		return c.Op == NotEqual
	}
	switch c.Op {
	case Exists:
		return true
	case IsNull:
		return subject == value.Null()
	case In:
		if c.Sorted {
			_, found := slices.BinarySearchFunc(c.Operands[1:], subject, func(o Operand, v value.Value) int {
				return value.Compare(args[o.Slot], v)
			})
			return found
		}
		for i := 1; i < len(c.Operands); i++ {
			if subject == c.Operands[i].peek(item, args) {
				return true
			}
		}
		return false
	case Between:
		low, high := c.Operands[1].peek(item, args), c.Operands[2].peek(item, args)
		return relates(subject, GreaterEqual, low) && relates(subject, LessEqual, high)
	}
	return relates(subject, c.Op, c.Operands[1].peek(item, args))
}

func relates(a value.Value, op Op, b value.Value) bool {
	ordered := a.Kind() == b.Kind() && a.Kind().Ordered()
	textual := ordered && a.Kind() != value.KindNumber
	switch op {
	case Equal:
		return a == b
	case NotEqual:
		return a != b
	case Less, LessEqual, Greater, GreaterEqual:
		return ordered && op.orders().has(value.Compare(a, b))
	case BeginsWith:
		return textual && strings.HasPrefix(a.Text(), b.Text())
	case HasType:
		kind, _ := value.ParseKind(b.Text())
		return a.Kind() == kind
	}
	for element := range a.Elements() {
		if element == b {
			return true
		}
	}
	return textual && strings.Contains(a.Text(), b.Text())
}

// Negated returns the opposite of a condition that is not nil.
func (c *Condition) Negated() *Condition {
	if c.Op == Not {
		return c.Terms[0]
	}
	return &Condition{Op: Not, Terms: []*Condition{c}}
}

// Attribute returns the operand for a top-level attribute.
func Attribute(name string) Operand { return Operand{Form: Stored, Path: Path{Attribute: name}} }

// Has returns the condition that an item has a top-level attribute.
func Has(attribute string) *Condition { return NewTest(Exists, Attribute(attribute)) }

// Unchanged returns the condition that some attributes are as in the item, and the args with their values appended.
func Unchanged(item value.Item, attributes []string, args Args) (*Condition, Args) {
	terms := make([]*Condition, len(attributes))
	for i, name := range attributes {
		v := item.Get(name)
		if v.Missing() {
			terms[i] = Has(name).Negated()
			continue
		}
		terms[i] = NewTest(Equal, Attribute(name), Operand{Form: Literal, Slot: len(args)})
		args = append(args, v)
	}
	return Join(And, terms), args
}

// KeyTest returns the condition in a form that a key lookup can enforce, or
// nil if it has none. An OR of equalities on one attribute becomes an IN.
func (c *Condition) KeyTest() *Condition {
	switch c.Op {
	case Equal, In, Less, LessEqual, Greater, GreaterEqual, Between, BeginsWith:
		subject := &c.Operands[0]
		if subject.IsAttribute(subject.Path.Attribute) && allLiteral(c.Operands[1:]) {
			return c
		}
	case Or:
		in := &Condition{Op: In}
		for _, term := range c.Terms {
			if !term.IsEquality() || term.KeyTest() == nil ||
				!term.Operands[0].Path.Equal(c.Terms[0].Operands[0].Path) {
				return nil
			}
			in.Operands = append(in.Operands, term.Operands[min(1, len(in.Operands)):]...)
		}
		return in
	}
	return nil
}

// IsEquality reports whether the condition is = or IN.
func (c *Condition) IsEquality() bool { return c.Op == Equal || c.Op == In }
