package search

import (
	"context"
	"slices"

	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/design/cost"
	"github.com/keyql/keyql/internal/design/forecast"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/workload"
	"github.com/keyql/keyql/value"
)

// place is where a step stands among a table's patterns.
type place struct{ pattern, step int }

func (p place) in(table *forecast.Table) (*workload.Pattern, *workload.Step) {
	return table.Patterns[p.pattern], table.Patterns[p.pattern].Steps[p.step]
}

// lookup is a step that looks for items, and what any design must give it.
type lookup struct {
	place
	*workload.Step
	find    *access.Pattern // without a USING clause that changes no row
	present access.Route
	// order is the attribute by which its LIMIT takes the first rows, though it has no ORDER BY.
	order string
	marks []*Derived // that all its items would have
}

// mustGet reports whether it writes, or reads in a transaction, by the table's key. No index could stand in for that.
func (l *lookup) mustGet() bool {
	return (l.Verb != workload.Read || l.Transactional) && l.present.Method == access.Get
}

// write is a step that changes items, with a sample of what it does to them.
type write struct {
	place
	*workload.Step
	changes []cost.Change
}

// sets reports whether the step is an update of an attribute.
func (w *write) sets(attribute string) bool {
	return slices.ContainsFunc(w.Update, func(a expr.Action) bool { return a.Path.Attribute == attribute })
}

// keyAttributes returns those that the lookups may want in a key.
func (s *searcher) keyAttributes() (names []string) {
	for _, l := range s.lookups {
		a := s.attributesOf(l, l.find, l.Calls[0].Args)
		names = append(names, schema.Names(slices.Concat(a.equal, a.bounded, a.ordered))...)
	}
	return names
}

func (s *searcher) readPatterns(ctx context.Context) error {
	today, err := s.Table.After(ctx, 0)
	if err != nil {
		return err
	}
	model := cost.NewModel(s.start(), today)
	for i, pattern := range s.Table.Patterns {
		for j, step := range pattern.Steps {
			if step.Table != s.Table.Name {
				continue
			}
			if step.Find != nil {
				route, err := access.Choose(model.Table, step.Find)
				if err != nil {
					return forecast.Blame(pattern, err)
				}
				s.lookups = append(s.lookups, s.newLookup(place{i, j}, step, route))
			}
			if step.Verb != workload.Read {
				bill, err := model.Price(ctx, pattern.Only(step))
				if err != nil {
					return forecast.Blame(pattern, err)
				}
				s.writes = append(s.writes, &write{place{i, j}, step, bill.Changes})
			}
		}
	}
	s.Table.Sample.Expect(s.keyAttributes()...)
	for _, l := range s.lookups {
		if s.isOpen(l) {
			l.marks = s.marksFor(l)
		}
	}
	return nil
}

func (s *searcher) newLookup(at place, step *workload.Step, route access.Route) *lookup {
	l := &lookup{place: at, Step: step, find: step.Find, present: route}
	if s.Extend != nil && !slices.Contains(s.Serve, step) {
		return l
	}
	if step.Find.Pinned() && (s.Extend != nil || !s.decidesRows(step.Find, route)) {
		l.find = new(*step.Find)
		l.find.Primary, l.find.Index, l.find.Fetch, l.find.Scans = false, "", false, false
	}
	if s.Extend != nil {
		return l
	}
	if step.Calls[0].Limit > 0 && len(step.Find.Order) == 0 && !step.ReadsAll && route.Method == access.Query {
		l.order = firstUnfixed(route)
	}
	return l
}

// decidesRows reports whether the index that a lookup names leaves out items or attributes that it would otherwise get.
func (s *searcher) decidesRows(find *access.Pattern, route access.Route) bool {
	ix := route.Index
	if ix == nil {
		return false
	}
	census := s.Table.Sample.Census(ix.Key)
	lacksItems := route.Method == access.Scan && census.Entries < len(s.Table.Sample.Items()) ||
		census.Incomplete+census.Mistyped+census.Missized > 0
	return lacksItems || find.NeedsAll && !find.Fetch && !ix.Projection.All
}

// firstUnfixed returns the attribute that a query's rows come in the order of, or "".
func firstUnfixed(route access.Route) string {
	key := route.Table.KeyOf(route.Index)
	for _, a := range key.Sort() {
		fixes := func(test *expr.Condition) bool {
			return test.Op == expr.Equal && test.Operands[0].IsAttribute(a.Name)
		}
		if !slices.ContainsFunc(route.KeyCondition.Split(expr.And), fixes) {
			return a.Name
		}
	}
	return ""
}

// accepts reports whether a route gives the lookup the rows that it has had.
func (l *lookup) accepts(route access.Route) bool {
	if l.mustGet() {
		return route.Method == access.Get
	}
	return l.order == "" || firstUnfixed(route) == l.order || route.Method == access.Get
}

// attributes are those by which a key can serve a lookup.
type attributes struct {
	equal   []schema.Attribute
	bounded []schema.Attribute
	ordered []schema.Attribute // all of which its order needs, in turn
}

// mostOfAKind bounds the attributes of each kind that keys are made from.
const mostOfAKind = 4

func (s *searcher) attributesOf(l *lookup, find *access.Pattern, args expr.Args) (a attributes) {
	a.equal, a.bounded = access.Keyable(find.Where, args.KindOf)
	a.equal, a.bounded = a.equal[:min(len(a.equal), mostOfAKind)], a.bounded[:min(len(a.bounded), mostOfAKind)]

	order := find.Order
	if l.order != "" {
		order = []access.Ordering{{Path: expr.Path{Attribute: l.order}}}
	}
	for _, term := range order {
		by := schema.Attribute{Name: term.Path.Attribute, Kind: s.kindOf(term.Path.Attribute)}
		if len(term.Path.Steps) > 0 || !by.Kind.Ordered() || len(a.ordered) == mostOfAKind {
			break
		}
		if !slices.Contains(a.equal, by) && !slices.Contains(a.ordered, by) {
			a.ordered = append(a.ordered, by)
		}
	}
	return a
}

// kindOf returns the type of an attribute in the first item that has it, or else its declared one.
func (s *searcher) kindOf(attribute string) value.Kind {
	for _, item := range s.Table.Sample.Items() {
		if v := item.Get(attribute); !v.Missing() && v != value.Null() {
			return v.Kind()
		}
	}
	return schema.KindOf(s.Table.TypedAttributes(), attribute)
}
