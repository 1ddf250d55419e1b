package search

import (
	"cmp"
	"math"
	"slices"

	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/design/cost"
	"github.com/keyql/keyql/internal/design/forecast"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/workload"
)

// Design is a definition, and how the patterns read on it.
type Design struct {
	Table   *schema.Table // with the state that the items would give it
	Derived []*Derived
	Uses    []Use // one for each step that looks for items
	Month   forecast.Month
	Loads   []forecast.Load // each as it is with least headroom; only the best design has them
	Guesses []cost.Guess    // that its figures rest on

	score    score
	faults   []fault
	read     float64 // items a second
	assessed bool

	// What it was priced on.
	contents *forecast.Table
	patterns []*workload.Pattern
	bills    []*cost.Bill // one for each pattern, at the horizon
}

// Use is how a design serves one step of a pattern.
type Use struct {
	Pattern *workload.Pattern
	Step    *workload.Step // as it was given
	Route   access.Route
	Path    workload.Path // that its statement must name
	Tests   []*Derived    // that its condition must add

	lookup *lookup
	index  string // that is meant to serve it, or "" for whatever the planner takes of the rest
	fetch  bool
}

// Headroom returns the least of the table's and its indexes'.
func (d *Design) Headroom() float64 {
	least := float64(forecast.MaxHeadroom)
	for _, load := range d.Loads {
		least = min(least, load.Headroom)
	}
	return least
}

// isAlternativeTo reports whether the design does without one of the ways in which another divides the items.
// One that only sorts them otherwise, or adds an index, would tell a reader nothing.
func (d *Design) isAlternativeTo(other *Design) bool {
	own, others := d.divisions(), other.divisions()
	return own[0] != others[0] || slices.ContainsFunc(others, func(s string) bool { return !slices.Contains(own, s) })
}

// divisions names the table's partition key, and then the way in which each index divides the items.
func (d *Design) divisions() []string {
	names := []string{d.Table.Key.Attributes[0].Name}
	for _, ix := range d.Table.Indexes {
		names = append(names, divisionBy(ix.Key, d.Derived))
	}
	return names
}

// divisionBy returns a key's derived attribute, or else its first.
func divisionBy(key schema.Key, derived []*Derived) string {
	for _, d := range slices.Backward(distinct(derived)) {
		if key.Has(d.Name) {
			return d.Name
		}
	}
	return key.Attributes[0].Name
}

// distanceFrom counts the work of going from a definition to the design. A new table outweighs all else.
func (d *Design) distanceFrom(present schema.Definition) (distance int) {
	const newTable, newIndex = 10_000, 100
	if d.needsNewTable(present) {
		distance += newTable
	}
	for _, pair := range [][2]*schema.Definition{{&d.Table.Definition, &present}, {&present, &d.Table.Definition}} {
		for _, ix := range pair[0].Indexes {
			if !hasIndex(pair[1], &ix) {
				distance += newIndex
			}
		}
	}
	for _, use := range d.Uses {
		if use.Path != pathOf(use.Step.Find) {
			distance++
		}
	}
	return distance + newIndex*len(d.Derived)
}

func hasIndex(definition *schema.Definition, ix *schema.Index) bool {
	same := definition.Index(ix.Name)
	return same != nil && same.Local == ix.Local && same.SameEntries(ix)
}

// needsNewTable reports whether the design differs from a definition in what a table cannot change.
func (d *Design) needsNewTable(present schema.Definition) bool {
	locals := d.Table.LocalIndexes()
	isNew := func(ix schema.Index) bool { return !hasIndex(&present, &ix) }
	return !d.Table.Key.Equal(present.Key) || len(locals) != len(present.LocalIndexes()) ||
		slices.ContainsFunc(locals, isNew)
}

// compareCosts puts the cheaper first. Of two that cost about the same, the one that reads fewer items will age better.
func (d *Design) compareCosts(other *Design) int {
	const same = 0.002
	if d.score.isWithin(same, other.score) && other.score.isWithin(same, d.score) &&
		math.Abs(d.read-other.read) > 0.1*d.read {
		return cmp.Compare(d.read, other.read)
	}
	return d.score.compare(other.score)
}
