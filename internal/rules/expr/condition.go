package expr

import (
	"iter"
	"slices"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/source"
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
	// Sorted marks a long In whose list is literals in adjacent slots, which Prepare sorts.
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
			_, found := slices.BinarySearchFunc(c.list(args), subject, value.Compare)
			return found
		}
		for i := 1; i < len(c.Operands); i++ {
			if subject == c.Operands[i].peek(item, args) {
				return true
			}
		}
		return false
	case Between:
		return relates(subject, GreaterEqual, c.Operands[1].peek(item, args)) && relates(subject, LessEqual, c.Operands[2].peek(item, args))
	}
	return relates(subject, c.Op, c.Operands[1].peek(item, args))
}

func (c *Condition) list(args Args) Args { return args[c.Operands[1].Slot:][:len(c.Operands)-1] }

func relates(a value.Value, op Op, b value.Value) bool {
	ordered := a.Kind() == b.Kind() && a.Kind().Ordered()
	textual := ordered && a.Kind() != value.KindNumber
	switch op {
	case Equal:
		return a == b
	case NotEqual:
		return a != b
	case Less:
		return ordered && value.Compare(a, b) < 0
	case LessEqual:
		return ordered && value.Compare(a, b) <= 0
	case Greater:
		return ordered && value.Compare(a, b) > 0
	case GreaterEqual:
		return ordered && value.Compare(a, b) >= 0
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

// Prepare readies args for Holds, and refuses values that DynamoDB would refuse
// before it looked at any item.
func (c *Condition) Prepare(args Args) error {
	for test := range c.Tests() {
		switch o := test.Operands; {
		case test.Op == Between && o[1].Form == Literal && o[2].Form == Literal:
			if low, high := args[o[1].Slot], args[o[2].Slot]; !relates(low, LessEqual, high) {
				return source.At(source.Span{First: o[1].Span.First, End: o[2].Span.End},
					diag.New(diag.InvalidExpression, "BETWEEN needs two bounds of one type, the lower first"))
			}
		case test.Sorted:
			slices.SortFunc(test.list(args), value.Compare)
		case test.Op == HasType:
			if _, ok := value.ParseKind(args[o[1].Slot].Text()); !ok {
				return source.At(o[1].Span, diag.New(diag.InvalidExpression, "%.40s is no type", args[o[1].Slot]).
					WithHint("the types are 'S', 'N', 'B', 'BOOL', 'NULL', 'L', 'M', 'SS', 'NS' and 'BS'"))
			}
		}
	}
	return nil
}

// Format writes the condition as a statement would.
func (c *Condition) Format(args Args) string {
	if c == nil {
		return ""
	}
	var parts []string
	for _, term := range c.Terms {
		if text := term.Format(args); len(term.Terms) > 1 {
			parts = append(parts, "("+text+")")
		} else {
			parts = append(parts, text)
		}
	}
	for _, o := range c.Operands {
		parts = append(parts, o.format(args))
	}
	switch c.Op {
	case Not:
		return "NOT " + parts[0]
	case IsNull:
		return parts[0] + " IS NULL"
	case Between:
		return parts[0] + " BETWEEN " + parts[1] + " AND " + parts[2]
	case In:
		return parts[0] + " IN (" + strings.Join(parts[1:], ", ") + ")"
	case BeginsWith, Contains, Exists, HasType:
		return string(c.Op) + "(" + strings.Join(parts, ", ") + ")"
	}
	return strings.Join(parts, " "+string(c.Op)+" ")
}

func (o *Operand) format(args Args) string {
	switch o.Form {
	case Literal:
		return args[o.Slot].String()
	case Size:
		return "size(" + o.Path.String() + ")"
	default:
		return o.Path.String()
	}
}
