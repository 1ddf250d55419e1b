package forecast

import (
	"fmt"
	"math"
	"slices"

	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/design/cost"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/internal/workload"
	"github.com/keyql/keyql/value"
)

// guessesBehind words what some bills, and the loads that follow from them, rest on after so many seconds.
func (t *Table) guessesBehind(model *cost.Model, bills []*cost.Bill, seconds float64) []string {
	var guesses []cost.Guess
	for _, bill := range bills {
		guesses = append(guesses, bill.Guesses...)
	}
	hasCollections := len(t.LocalIndexes()) > 0
	if hasCollections {
		guesses = append(guesses, model.PartitionGuesses()...)
	}
	lines := Assumptions(guesses)
	if seconds > 0 || hasCollections {
		lines = append(lines, t.GrowthAssumptions()...)
	}
	return lines
}

// GrowthAssumptions words what the table's growth rests on that its patterns do not say.
// It returns nothing until something has been forecast.
func (t *Table) GrowthAssumptions() (lines []string) {
	g := t.growth
	if g == nil {
		return nil
	}
	say := func(f *flow, what string) {
		lines = append(lines, fmt.Sprintf("The growth of %s assumes that pattern %s %s.",
			quote.Name(t.Name), quote.Name(f.pattern.Name), what))
	}
	var fresh []*flow
	for _, f := range g.creators {
		if f.key.Fresh {
			fresh = append(fresh, f)
		}
		if what := f.guessedKeys(t.Key); what != "" {
			say(f, what)
		}
	}
	for _, f := range g.deleters {
		if g.alwaysFinds(f, fresh) {
			say(f, "finds an item to delete at every call")
		} else if what := f.guessedKeys(t.Key); what != "" {
			say(f, what)
		}
	}
	return slices.Compact(lines)
}

// guessedKeys says what was made of keys that could not be read from a flow's text, or returns "".
func (f *flow) guessedKeys(key schema.Key) string {
	names := schema.Names(key.Attributes)
	isUnread := func(name string) bool {
		_, known := f.Spreads[name]
		differs := func(item value.Item) bool { return item.Get(name) != f.items[0].Get(name) }
		return !known && slices.ContainsFunc(f.items, differs)
	}
	switch {
	case slices.ContainsFunc(names, func(name string) bool { return f.Spreads[name].Fresh }):
		return ""
	case f.key.Fresh && f.Verb == workload.Insert && f.pattern.Draws == 1:
		return "has a new key at every call, of which the one written is an example"
	case !slices.ContainsFunc(names, isUnread):
		return ""
	case f.key.Fresh:
		return "has a new key at every call, as none came twice in those sampled"
	}
	return "draws evenly from about " + capacity.Decimal(capacity.Round(f.key.Distinct(math.MaxFloat32))) +
		" keys, judging by the sampled calls; a key built from random_int, zipf or uuid is counted exactly"
}
