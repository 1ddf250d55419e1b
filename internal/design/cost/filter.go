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
}

// maxChoices bounds the work on a filter with several INs.
const maxChoices = 100

// filterLookup returns what a range fixes, with the filter's equalities that its items cannot judge:
// a value that one item of a sample has may be had by one item of the table, or by thousands.
// It reports false if there are none.
func (c *caller) filterLookup(keys keyrange.Range) (lookup, bool) {
	l := lookup{c.equalAttributes(keys), [][]value.Value{keys.Equal}}
	for _, conjunct := range c.route.Filter.Split(expr.And) {
		test := conjunct.KeyTest()
		if test == nil || !test.IsEquality() {
			continue
		}
		name := test.Operands[0].Path.Attribute
		if slices.Contains(l.attributes, name) || len(keys.Equal) > 0 && !c.statistics.lacksValuesOf(name) {
			continue
		}
		var values []value.Value
		for _, operand := range test.Operands[1:] {
			if v := c.Args[operand.Slot]; !slices.Contains(values, v) {
				values = append(values, v)
			}
		}
		isKeyable := !slices.ContainsFunc(values, func(v value.Value) bool { return !v.Kind().Ordered() })
		if isKeyable && len(l.choices)*len(values) <= maxChoices {
			l = l.with(name, values)
		}
	}
	return l, len(l.attributes) > len(keys.Equal)
}

func (l lookup) with(attribute string, values []value.Value) lookup {
	wider := lookup{attributes: append(slices.Clip(l.attributes), attribute)}
	for _, choice := range l.choices {
		for _, v := range values {
			wider.choices = append(wider.choices, append(slices.Clip(choice), v))
		}
	}
	return wider
}

// lacksValuesOf reports whether the table has values of an attribute that no sample has.
func (s *Statistics) lacksValuesOf(attribute string) bool {
	return slices.ContainsFunc(s.Cohorts, func(c *Cohort) bool {
		return c.extrapolationBy([]string{attribute}).itemsWith(0) > 0
	})
}

// matchesOf counts a range's matches as an index on the lookup's attributes would. For a write it also returns them.
func (c *caller) matchesOf(l lookup, keys keyrange.Range) (matched float64, targets []target) {
	for _, values := range l.choices {
		for _, part := range c.statistics.sharesOf(l.attributes, backend.PartitionValue(values)) {
			entries, examples := c.entriesOf(part, keys)
			for _, item := range examples {
				if item = withValues(item, l.attributes, values); !c.matches(item) {
					continue
				}
				each := entries / float64(len(examples))
				matched += each
				if c.step.Verb != workload.Read {
					targets = append(targets, target{item, each})
				}
			}
		}
	}
	return matched, targets
}
