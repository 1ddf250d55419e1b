package search

import (
	"slices"

	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/design/forecast"
	"github.com/keyql/keyql/internal/schema"
)

// isOpen reports whether a lookup may be given a new index.
func (s *searcher) isOpen(l *lookup) bool {
	return !l.mustGet() && !l.find.Pinned() && (s.Extend == nil || slices.Contains(s.Serve, l.Step))
}

// keysFor returns the keys worth trying for a lookup. Without rates its calls may be untypical, so one that looks up
// a partition keeps that partition key, or one tenant's statement might read through every other tenant's items.
func (s *searcher) keysFor(l *lookup) []schema.Key {
	a := s.attributesOf(l, l.find, l.Calls[0].Args)
	if !s.Unrated || l.present.Method == access.Scan {
		return a.keys()
	}
	bound := l.present.Table.KeyOf(l.present.Index).Partition()
	isBound := func(other schema.Attribute) bool { return slices.Contains(bound, other) }
	return a.keysUnder(bound, slices.DeleteFunc(a.equal, isBound))
}

// Applied returns the table as the fix leaves it: with the best design, and its items and patterns as they are on that.
func (r *Result) Applied() *forecast.Table {
	table := r.Best.contents
	applied := table.With(table.Sample, r.searcher.patternsOn(r.Best, table), table.Effort)
	applied.Table = r.Best.Table
	return applied
}

// Rewritten reports whether the statement must change to read as the design has it.
func (u *Use) Rewritten() bool { return len(u.Tests) > 0 || u.Path != pathOf(u.Step.Find) }

// KeyInPlaceOf returns another key for the table that would serve what one of the best design's indexes does,
// and all that the table's own key does. It prices nothing.
func (r *Result) KeyInPlaceOf(index string) (key schema.Key, found bool) {
	s := r.searcher
	for _, key := range s.tableKeys() {
		table := &schema.Table{Definition: withKey(s.Table.Definition, key)}
		suffers := func(use Use) bool {
			if was := use.Route; was.Method == access.Scan || was.Index != nil && was.Index.Name != index {
				return false
			}
			route, err := access.Choose(table, use.lookup.find)
			return err != nil || route.Method == access.Scan || use.Route.Sorted && !route.Sorted ||
				route.Filter != nil && use.Route.Filter == nil
		}
		if !key.Equal(s.Table.Key) && !slices.ContainsFunc(r.Best.Uses, suffers) && s.canBeTableKey(key) {
			return key, true
		}
	}
	return schema.Key{}, false
}
