package cost

import (
	"cmp"
	"slices"

	"github.com/keyql/keyql/internal/keyrange"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// run is the items of a group that an index holds, in its order.
type run struct {
	fits     string // the signature of the key that they fit, or "" if they are all the group's
	sortedBy []schema.Attribute
	items    []value.Item
	order    []int32       // where each item stood before they were sorted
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
	r.items = g.items
	if g == &s.whole {
		r.items = census.entries
	} else if r.fits != "" {
		values := make([]value.Value, 0, len(key.Attributes))
		r.items = nil
		for _, item := range g.items {
			if key.Fit(key.Values(values, item)) == schema.Fits {
				r.items = append(r.items, item)
			}
		}
	}
	if len(r.sortedBy) > 0 && len(r.items) > 0 {
		s.sort(r)
	}
	g.runs = append(g.runs, r)
	return r
}

func (s *Sample) sort(r *run) {
	isChanged := func(a schema.Attribute) bool { return slices.Contains(s.changed, a.Name) }
	if s.base != nil && len(r.items) == len(s.items) && !slices.ContainsFunc(r.sortedBy, isChanged) {
		same := s.base.runOf(&s.base.whole, signed(schema.Key{Attributes: r.sortedBy}), 0)
		r.order, r.next = same.order, same.next
	} else {
		r.order, r.next = sortedOrder(s.sortValues(r), len(r.sortedBy))
	}
	r.items = itemsAt(r.items, r.order)
}

// sortValues returns the values that a run is to be sorted by, item after item.
func (s *Sample) sortValues(r *run) []value.Value {
	values := make([]value.Value, 0, len(r.items)*len(r.sortedBy))
	if len(r.items) == len(s.items) {
		for _, row := range s.rows(schema.Names(r.sortedBy)) {
			values = append(values, row...)
		}
		return values
	}
	for _, item := range r.items {
		values = schema.Key{Attributes: r.sortedBy}.Values(values, item)
	}
	return values
}

// sortedOrder returns the positions of some rows of values in their order, each with its first value.
func sortedOrder(values []value.Value, width int) (order []int32, first []value.Value) {
	order = make([]int32, len(values)/width)
	for i := range order {
		order[i] = int32(i)
	}
	valuesAt := func(at int32) []value.Value { return values[int(at)*width:][:width] }
	slices.SortFunc(order, func(a, b int32) int {
		return cmp.Or(slices.CompareFunc(valuesAt(a), valuesAt(b), value.Compare), int(a-b))
	})
	first = make([]value.Value, len(order))
	for i, at := range order {
		first[i] = valuesAt(at)[0]
	}
	return order, first
}

// within returns the items whose next attribute lies in an interval.
func (r *run) within(interval keyrange.Interval) []value.Item {
	if r.next == nil {
		return r.items
	}
	first, end := interval.Bounds(r.next)
	return r.items[first:end]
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
