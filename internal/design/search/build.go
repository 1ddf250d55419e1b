package search

import (
	"slices"

	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/design/cost"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/workload"
)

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
