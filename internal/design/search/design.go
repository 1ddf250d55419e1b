package search

import (
	"cmp"
	"context"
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

func (s *searcher) present() *Design {
	d := &Design{Table: &schema.Table{Definition: s.start()}}
	for _, l := range s.lookups {
		d.Uses = append(d.Uses, s.useOf(l, pathOf(l.Find)))
		d.Uses[len(d.Uses)-1].Route = l.present
	}
	return d
}

func (s *searcher) useOf(l *lookup, path workload.Path) Use {
	pattern, step := l.in(s.Table)
	return Use{Pattern: pattern, Step: step, Path: path, lookup: l}
}

// build returns the design that has been assigned, or nil if the table may not have all its indexes.
func (e *explorer) build(a *assignment) *Design {
	d, definition := &Design{}, e.table
	for _, o := range a.byTable {
		d.Uses = append(d.Uses, e.useOf(o.lookup, pathOf(o.find)))
	}
	for _, chosen := range a.chosen {
		ix := chosen.index(e.nameFor(&definition, chosen), chosen.projection)
		for _, o := range chosen.options {
			use := e.useOf(o.lookup, workload.Path{})
			use.index, use.fetch, use.Tests = ix.Name, o.fetch, chosen.derived
			d.Uses = append(d.Uses, use)
			ix.KeysTogether = ix.KeysTogether || o.promise
		}
		var err error
		if definition, err = definition.WithIndex(ix); err != nil {
			return nil
		}
		d.Derived = distinct(slices.Concat(d.Derived, chosen.derived))
	}
	position := func(use Use) int { return slices.Index(e.lookups, use.lookup) }
	slices.SortFunc(d.Uses, func(a, b Use) int { return position(a) - position(b) })
	return e.routed(d, definition)
}

// nameFor gives an index the name of one that is just like it, or else of one that it replaces under the same key,
// or else a name that neither design has.
func (e *explorer) nameFor(definition *schema.Definition, chosen *newIndex) string {
	wanted, present := chosen.index("", chosen.projection), e.start()
	for _, ix := range present.Indexes {
		if ix.Local == wanted.Local && ix.SameEntries(&wanted) && definition.Index(ix.Name) == nil {
			return ix.Name
		}
	}
	for _, ix := range present.Indexes {
		if ix.Local == wanted.Local && ix.Key.Equal(wanted.Key) && definition.Index(ix.Name) == nil {
			return ix.Name
		}
	}
	both := schema.Definition{Indexes: slices.Concat(definition.Indexes, present.Indexes)}
	return both.FreeIndexName(wanted.Key)
}

// routed gives a design its definition, and names an index wherever the planner would take another than is meant.
func (s *searcher) routed(d *Design, definition schema.Definition) *Design {
	d.Table = cost.NewModel(definition, cost.Exactly(s.variant(d.Derived).full.Sample)).Table
	for i := range d.Uses {
		use := &d.Uses[i]
		if use.index != "" {
			use.Path = workload.Path{}
		}
		route, err := access.Choose(d.Table, s.rewritten(use.Step, use.Tests, use.Path).Find)
		if err == nil && s.isAsMeant(use, route) {
			use.Route = route
			continue
		}
		if s.Extend != nil && use.index == "" && err == nil {
			use.Route = route // a live application's statement stays as it is, so it is priced as it would run
			continue
		}
		use.Path = workload.Path{Primary: use.index == "", Index: use.index, Fetch: use.fetch}
		if use.Route, err = access.Choose(d.Table, s.rewritten(use.Step, use.Tests, use.Path).Find); err != nil {
			return nil
		}
	}
	return d
}

func (s *searcher) isAsMeant(use *Use, route access.Route) bool {
	if use.index == "" && use.lookup.find.Pinned() {
		return true
	}
	return route.IndexName() == use.index
}

// withPresentIndexes returns a design and, if it only narrows some of the table's indexes,
// one that leaves them as they are.
func (s *searcher) withPresentIndexes(d *Design) []*Design {
	definition, uses, changed := d.Table.Clone(), slices.Clone(d.Uses), false
	for _, ix := range d.Table.Indexes {
		at := slices.IndexFunc(s.start().Indexes, func(old schema.Index) bool {
			holds := func(name string) bool { return !definition.Projects(&old, name) }
			wider := old.Projection.All || !ix.Projection.All && !slices.ContainsFunc(ix.Projection.Include, holds)
			return old.Local == ix.Local && old.Key.Equal(ix.Key) && wider && !old.SameEntries(&ix) &&
				(old.Name == ix.Name || definition.Index(old.Name) == nil)
		})
		if at < 0 || s.Extend != nil {
			continue
		}
		old := s.start().Indexes[at]
		old.KeysTogether = ix.KeysTogether
		without := definition.Without(ix.Name)
		kept, err := without.WithIndex(old)
		if err != nil {
			continue
		}
		definition, changed = kept, true
		for i := range uses {
			if uses[i].index == ix.Name {
				uses[i].index = old.Name
			}
		}
	}
	if changed {
		if wider := s.routed(&Design{Derived: d.Derived, Uses: uses}, definition); wider != nil {
			return []*Design{d, wider}
		}
	}
	return []*Design{d}
}

// patternsOn returns a variant's patterns as they read on a design.
func (s *searcher) patternsOn(d *Design, table *forecast.Table) []*workload.Pattern {
	patterns := make([]*workload.Pattern, len(table.Patterns))
	for i, pattern := range table.Patterns {
		patterns[i] = new(*pattern)
		patterns[i].Steps = slices.Clone(pattern.Steps)
	}
	for _, use := range d.Uses {
		step := &patterns[use.lookup.pattern].Steps[use.lookup.step]
		*step = s.rewritten(*step, use.Tests, use.Path)
	}
	return patterns
}

// assess prices a design on all the calls that were drawn.
func (s *searcher) assess(ctx context.Context, d *Design) error {
	if d.assessed {
		return nil
	}
	table := s.variant(d.Derived).full
	patterns := s.patternsOn(d, table)
	month, bills, err := table.Month(ctx, d.Table.Definition, patterns, s.Over)
	if err != nil {
		return err
	}
	for i, bill := range bills {
		d.read += bill.Read * patterns[i].Rate
		d.Guesses = append(d.Guesses, bill.Guesses...)
	}
	d.Month, d.assessed = month, true
	d.contents, d.patterns, d.bills = table, patterns, bills
	if s.Unrated {
		return s.assessUnrated(ctx, d)
	}
	err = s.findFaults(ctx, d)
	d.score = score{len(d.faults), month.Total()}
	return err
}

// assessUnrated scores a design as the search scores its parts.
func (s *searcher) assessUnrated(ctx context.Context, d *Design) error {
	d.score = score{}
	for _, ix := range d.Table.Indexes {
		if s.Extend.Index(ix.Name) != nil {
			continue
		}
		d.score.dollars += s.weightOf(ix.Key)
		if ix.KeysTogether {
			d.score.dollars += promiseWeight
		}
	}
	for _, use := range d.Uses {
		only := use.Pattern.Only(s.rewritten(use.Step, use.Tests, use.Path))
		bill, err := s.Table.Bill(ctx, d.Table.Definition, only, s.Over.LastMoment())
		if err != nil {
			return err
		}
		d.score = d.score.plus(s.scoreOfRead(use.Route, bill.Read, bill.Matched))
	}
	return nil
}

func (s *searcher) measureHeadroom(ctx context.Context, d *Design) (err error) {
	table := s.variant(d.Derived).full
	d.Loads, err = table.Worst(ctx, d.Table.Definition, s.patternsOn(d, table), s.Over.Seconds)
	return err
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
	if d.NeedsNewTable(present) {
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

// NeedsNewTable reports whether the design differs from a definition in what a table cannot change.
func (d *Design) NeedsNewTable(present schema.Definition) bool {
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

// Edit returns how the nth statement of one of the table's patterns reads on the design.
func (r *Result) Edit(pattern *workload.Pattern, statement int) (edit workload.Edit) {
	for _, use := range r.Best.Uses {
		if use.Pattern != pattern || use.Step.Statement != statement {
			continue
		}
		if use.Path != pathOf(use.Step.Find) {
			edit.Path = &use.Path
		}
		edit.Tests = nil
		for _, d := range use.Tests {
			edit.Tests = append(edit.Tests, d.test(0).Format(d.values()))
		}
	}
	for i, step := range pattern.Steps {
		if step.Statement == statement && step.Verb != workload.Read && step.Table == r.Best.Table.Name {
			for _, d := range r.Best.Derived {
				edit.Columns = schema.Names(r.Present.Table.Attributes)
				d.addTo(&edit, place{slices.Index(r.problem.Table.Patterns, pattern), i})
			}
			break
		}
	}
	return edit
}
