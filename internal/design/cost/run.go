package cost

import (
	"slices"

	"github.com/keyql/keyql/internal/keyrange"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// run is the items of a group that an index holds, in its order.
type run struct {
	fits     string // the signature of the key that they fit, or "" if they are all the group's
	sortedBy []schema.Attribute
	members  []position
	next     []value.Value // each item's value of the first attribute that it is sorted by, if there is one
}

// runOf returns the items of one of the sample's groups that fit a key, sorted by its attributes from a position on.
func (s *Sample) runOf(g *group, key signedKey, from int) *run {
	wanted := run{fits: key.signature, sortedBy: key.Attributes[from:]}
	census := s.signedCensus(key)
	if census.Entries == len(s.items) {
		wanted.fits = ""
	}
	for _, known := range g.runs {
		if known.fits == wanted.fits && slices.Equal(known.sortedBy, wanted.sortedBy) {
			return known
		}
	}
	r := new(wanted)
	r.members = g.members
	if g == &s.whole {
		r.members = census.entries
	} else if r.fits != "" {
		r.members = nil
		for at, values := range s.rows(g.members, schema.Names(key.Attributes)) {
			if key.Fit(values) == schema.Fits {
				r.members = append(r.members, at)
			}
		}
	}
	if len(r.sortedBy) > 0 && len(r.members) > 0 {
		s.sort(r)
	}
	g.runs = append(g.runs, r)
	return r
}

func (s *Sample) sort(r *run) {
	isChanged := func(a schema.Attribute) bool { return slices.Contains(s.changed, a.Name) }
	if s.base != nil && len(r.members) == len(s.items) && !slices.ContainsFunc(r.sortedBy, isChanged) {
		same := s.base.runOf(&s.base.whole, signed(schema.Key{Attributes: r.sortedBy}), 0)
		r.members, r.next = same.members, same.next
		return
	}
	columns := make([][]value.Value, len(r.sortedBy))
	for i, a := range r.sortedBy {
		columns[i] = s.column(a.Name)
	}
	r.members = slices.Clone(r.members)
	slices.SortFunc(r.members, func(a, b position) int {
		for _, column := range columns {
			if order := value.Compare(column[a], column[b]); order != 0 {
				return order
			}
		}
		return int(a - b)
	})
	r.next = make([]value.Value, len(r.members))
	for i, at := range r.members {
		r.next[i] = columns[0][at]
	}
}

// within returns the items whose next attribute lies in an interval.
func (r *run) within(interval keyrange.Interval) []position {
	if r.next == nil {
		return r.members
	}
	first, end := interval.Bounds(r.next)
	return r.members[first:end]
}

// signedKey is a key, with a text that is equal for equal keys.
type signedKey struct {
	schema.Key
	signature string
}

func signed(key schema.Key) signedKey {
	signature := append(make([]byte, 0, 64), byte(key.Partitions))
	for _, a := range key.Attributes {
		signature = append(append(signature, a.Name...), 0, byte(a.Kind))
	}
	return signedKey{key, string(signature)}
}
