package expr

import "github.com/keyql/keyql/value"

// Compile returns Holds as a function of the item alone, for a read of many. It settles beforehand what does not
// depend on the item, in the commonest conditions: comparisons of an attribute with a value, and lists of those.
func (c *Condition) Compile(args Args) func(value.Item) bool {
	switch {
	case c == nil:
		return func(value.Item) bool { return true }
	case c.Op == And || c.Op == Or:
		return c.compileTerms(args)
	case c.comparesAttribute() && args[c.Operands[1].Slot].Kind().Ordered():
		name, bound, orders := c.Operands[0].Path.Attribute, args[c.Operands[1].Slot], c.Op.orders()
		return func(item value.Item) bool {
			subject := item.Get(name)
			return subject.Kind() == bound.Kind() && orders.has(value.Compare(subject, bound))
		}
	}
	return func(item value.Item) bool { return c.Holds(item, args) }
}

func (c *Condition) compileTerms(args Args) func(value.Item) bool {
	terms := make([]func(value.Item) bool, len(c.Terms))
	for i, term := range c.Terms {
		terms[i] = term.Compile(args)
	}
	decisive := c.Op == Or
	return func(item value.Item) bool {
		for _, holds := range terms {
			if holds(item) == decisive {
				return decisive
			}
		}
		return !decisive
	}
}

func (c *Condition) comparesAttribute() bool {
	return c.Op.orders() != 0 && c.Operands[0].Form == Stored && len(c.Operands[0].Path.Steps) == 0 &&
		c.Operands[1].Form == Literal
}

// orders is a set of the results of value.Compare.
type orders uint8

const (
	below orders = 1 << iota
	same
	above
)

func (o orders) has(order int) bool { return o&(below<<uint(order+1)) != 0 }

// orders returns those in which the operator holds of two values of one ordered type, or none if it is no comparison.
func (op Op) orders() orders {
	switch op {
	case Less:
		return below
	case LessEqual:
		return below | same
	case Equal:
		return same
	case GreaterEqual:
		return same | above
	case Greater:
		return above
	}
	return 0
}
