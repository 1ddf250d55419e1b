package cost

import (
	"slices"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/keyrange"
	"github.com/keyql/keyql/internal/workload"
	"github.com/keyql/keyql/value"
)

// lookup is some attributes, and each combination of their values that a call asks for.
type lookup struct {
	attributes []string
	choices    [][]value.Value
	rest       []*expr.Condition // the filter's other tests
}

// maxChoices bounds the work on a filter with several INs.
const maxChoices = 100

// filterLookup returns what a range fixes, with the filter's equalities that its items cannot judge:
// a value that one item of a sample has may be had by one item of the table, or by thousands.
// It reports false if there are none.
func (c *caller) filterLookup(keys keyrange.Range) (lookup, bool) {
	l := lookup{attributes: c.equalAttributes(keys)}
	if len(c.conjuncts) == 0 {
		return l, false
	}
	l.choices = [][]value.Value{keys.Equal}
	for _, conjunct := range c.conjuncts {
		name, values := c.valuesAskedBy(conjunct)
		if values == nil || len(l.choices)*len(values) > maxChoices || slices.Contains(l.attributes, name) ||
			len(keys.Equal) > 0 && !c.statistics.lacksValuesOf(name) {
			l.rest = append(l.rest, conjunct)
		} else {
			l.add(name, values)
		}
	}
	return l, len(l.attributes) > len(keys.Equal)
}

// valuesAskedBy returns the values that a test lets an attribute have, or none unless a key could look those up.
func (c *caller) valuesAskedBy(conjunct *expr.Condition) (attribute string, values []value.Value) {
	test := conjunct.KeyTest()
	if test == nil || !test.IsEquality() {
		return "", nil
	}
	for _, operand := range test.Operands[1:] {
		if v := c.Args[operand.Slot]; !v.Kind().Ordered() {
			return "", nil
		} else if !slices.Contains(values, v) {
			values = append(values, v)
		}
	}
	return test.Operands[0].Path.Attribute, values
}

func (l *lookup) add(attribute string, values []value.Value) {
	var choices [][]value.Value
	for _, choice := range l.choices {
		for _, v := range values {
			choices = append(choices, append(slices.Clip(choice), v))
		}
	}
	l.attributes, l.choices = append(slices.Clip(l.attributes), attribute), choices
}

// lacksValuesOf reports whether the table has values of an attribute that no sample has.
func (s *Statistics) lacksValuesOf(attribute string) bool {
	return slices.ContainsFunc(s.Cohorts, func(c *Cohort) bool {
		return c.extrapolationBy([]string{attribute}).itemsWith(0) > 0
	})
}

// addLookedUp counts a range's matches as an index on the lookup's attributes would.
func (c *caller) addLookedUp(all *totals, l lookup, keys keyrange.Range) {
	for _, values := range l.choices {
		c.shares = c.statistics.sharesOf(c.shares, l.attributes, backend.PartitionValue(values))
		for _, part := range c.shares {
			c.addMatches(all, c.entriesOf(part, keys), l, values)
		}
	}
}

// addMatches counts the entries, which have some values of a lookup's attributes, that pass the rest of the filter.
// For a write it also keeps them.
func (c *caller) addMatches(all *totals, entries stretch, l lookup, values []value.Value) {
	writes := c.step.Verb != workload.Read
	if len(entries.like) == 0 {
		return
	}
	if l.rest == nil && c.Keep == nil && !writes {
		all.matched += entries.count
		return
	}
	rest := expr.Join(expr.And, l.rest)
	isLookedUp := func(name string) bool { return slices.Contains(l.attributes, name) }
	testsValues := c.Keep != nil || slices.ContainsFunc(rest.Attributes(), isLookedUp)
	matches, each := c.passing(entries, func(item value.Item) bool {
		if testsValues {
			item = withValues(item, l.attributes, values)
		}
		return rest.Holds(item, c.Args) && (c.Keep == nil || c.Keep(item))
	})
	all.matched += each * float64(len(matches))
	if writes {
		for _, at := range matches {
			all.targets = append(all.targets, target{withValues(entries.sample.items[at], l.attributes, values), each})
		}
	}
}
