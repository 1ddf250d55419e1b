package cost

import (
	"cmp"
	"iter"
	"slices"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/keyrange"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// Sample is some items. It remembers how they fall under each key that it has been asked about.
// It is not safe for concurrent use.
type Sample struct {
	items     []value.Item
	whole     group
	columns   map[string][]value.Value
	groupings []*grouping
	all       *census            // of all the items
	censuses  map[string]*census // by key, for those that may leave some out
	broken    map[schema.Promise]bool

	// If it has a base, its items are that one's, with other values of some attributes.
	base    *Sample
	changed []string
}

// NewSample takes items, which must not change. Those with equal keys in an index are read in the order given.
func NewSample(items []value.Item) *Sample {
	return &Sample{
		items: items, whole: group{items: items}, columns: map[string][]value.Value{},
		censuses: map[string]*census{}, broken: map[schema.Promise]bool{},
	}
}

// Changed returns a sample of the same items in the same order, which may differ only in some attributes.
// It need not work out again how they fall under the others.
func (s *Sample) Changed(items []value.Item, attributes []string) *Sample {
	other := NewSample(items)
	other.base, other.changed = s, attributes
	return other
}

// With returns the sample with an attribute that none of its items has. The column has each item's value, or a missing one.
func (s *Sample) With(attribute string, column []value.Value) *Sample {
	items, added := slices.Clone(s.items), summary{name: attribute}
	for i, v := range column {
		if !v.Missing() {
			items[i] = items[i].With(attribute, v)
			added.add(v)
		}
	}
	other := s.Changed(items, []string{attribute})
	other.columns[attribute] = column
	other.all = &census{Census{Entries: len(items)}, items, append(slices.Clip(s.census(schema.Key{}).attributes), added)}
	return other
}

// Items returns the items.
func (s *Sample) Items() []value.Item { return s.items }

// column returns each item's value of an attribute.
func (s *Sample) column(attribute string) []value.Value {
	if s.base != nil && !slices.Contains(s.changed, attribute) {
		return s.base.column(attribute)
	}
	if s.columns[attribute] == nil {
		column := make([]value.Value, len(s.items))
		for i, item := range s.items {
			column[i] = item.Get(attribute)
		}
		s.columns[attribute] = column
	}
	return s.columns[attribute]
}

// rows yields each item's position with its values of some attributes, in a slice that the next overwrites.
func (s *Sample) rows(attributes []string) iter.Seq2[int, []value.Value] {
	return func(yield func(int, []value.Value) bool) {
		columns, row := make([][]value.Value, len(attributes)), make([]value.Value, len(attributes))
		for j, attribute := range attributes {
			columns[j] = s.column(attribute)
		}
		for i := range s.items {
			for j, column := range columns {
				row[j] = column[i]
			}
			if !yield(i, row) {
				return
			}
		}
	}
}

// Has reports whether one of the items has the same key as another item.
func (s *Sample) Has(key schema.Key, item value.Item) bool {
	return s.find(schema.Names(key.Attributes), key.Values(nil, item)) != ""
}

// find returns the first item that has the values of a table's key, or none.
func (s *Sample) find(attributes []string, key []value.Value) value.Item {
	const fewEnoughToSearch = 32
	partition := s.groupedBy(attributes[:1]).group(key[0])
	if partition != nil && len(partition.items) > fewEnoughToSearch {
		partition = s.groupedBy(attributes).group(backend.PartitionValue(key))
	}
	if partition == nil {
		return ""
	}
	last := len(key) - 1
	for _, item := range partition.items {
		if item.Get(attributes[last]) == key[last] {
			return item
		}
	}
	return ""
}

// Groups yields each value of some attributes, as backend.PartitionValue gives it, with the items that have it.
func (s *Sample) Groups(attributes []string) iter.Seq2[value.Value, []value.Item] {
	return func(yield func(value.Value, []value.Item) bool) {
		g := s.groupedBy(attributes)
		for i, members := range g.all() {
			if !yield(g.keys[i], members.items) {
				return
			}
		}
	}
}

// grouping is the items by their values of some attributes. It leaves out those that lack one.
type grouping struct {
	*division
	items       []value.Item
	groups      []group // once they are needed
	fullestKeys []value.Value
}

// division says which group each item is in.
type division struct {
	attributes  []string
	keys        []value.Value         // of the groups
	counts      []int                 // of their items
	positions   map[value.Value]int32 // of their keys
	places      []int32               // of each item's group, or -1
	frequencies frequencies
}

// group is the items that agree in some attributes.
type group struct {
	items []value.Item
	runs  []*run
}

// group returns nil if no item has the values.
func (g *grouping) group(key value.Value) *group {
	if at, found := g.positions[key]; found {
		return &g.all()[at]
	}
	return nil
}

func (g *grouping) all() []group {
	if g.groups != nil {
		return g.groups
	}
	g.groups = make([]group, len(g.counts))
	room := make([]value.Item, int(g.frequencies.items)) // which all the groups share
	for at, count := range g.counts {
		g.groups[at].items, room = room[:0:count], room[count:]
	}
	for i, at := range g.places {
		if at >= 0 {
			g.groups[at].items = append(g.groups[at].items, g.items[i])
		}
	}
	return g.groups
}

func (s *Sample) groupedBy(attributes []string) *grouping {
	for _, known := range s.groupings {
		if slices.Equal(known.attributes, attributes) {
			return known
		}
	}
	g := &grouping{items: s.items}
	isChanged := func(name string) bool { return slices.Contains(s.changed, name) }
	if s.base == nil || slices.ContainsFunc(attributes, isChanged) {
		g.division = s.divide(slices.Clone(attributes))
	} else {
		g.division = s.base.groupedBy(attributes).division
	}
	s.groupings = append(s.groupings, g)
	return g
}

func (s *Sample) divide(attributes []string) *division {
	d := &division{attributes: attributes, positions: map[value.Value]int32{}, places: make([]int32, len(s.items))}
	for i, values := range s.rows(attributes) {
		if slices.ContainsFunc(values, value.Value.Missing) {
			d.places[i] = -1
			continue
		}
		key := backend.PartitionValue(values)
		at, known := d.positions[key]
		if !known {
			at = int32(len(d.keys))
			d.positions[key], d.keys, d.counts = at, append(d.keys, key), append(d.counts, 0)
		}
		d.places[i] = at
		d.counts[at]++
	}
	for _, count := range d.counts {
		d.frequencies.add(count)
	}
	return d
}

// run is the items of a group that an index holds, in its order.
type run struct {
	fits     string // the signature of the key that they fit, or "" if they are all the group's
	sortedBy []schema.Attribute
	items    []value.Item
	next     []value.Value // each item's value of the first attribute that it is sorted by, if there is one
}

// runOf returns the items of one of the sample's groups that fit a key, sorted by its attributes from a position on.
func (s *Sample) runOf(g *group, key signedKey, from int) *run {
	wanted := run{fits: key.signature, sortedBy: key.Attributes[from:]}
	census := s.census(key.Key)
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
		r.sort()
	}
	g.runs = append(g.runs, r)
	return r
}

func (r *run) sort() {
	key, width := schema.Key{Attributes: r.sortedBy}, len(r.sortedBy)
	values, order := make([]value.Value, 0, len(r.items)*width), make([]int, len(r.items))
	for i, item := range r.items {
		values, order[i] = key.Values(values, item), i
	}
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(slices.CompareFunc(values[a*width:][:width], values[b*width:][:width], value.Compare), a-b)
	})
	sorted := make([]value.Item, len(order))
	r.next = make([]value.Value, len(order))
	for i, at := range order {
		sorted[i], r.next[i] = r.items[at], values[at*width]
	}
	r.items = sorted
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
	signature := []byte{byte(key.Partitions)}
	for _, a := range key.Attributes {
		signature = append(append(signature, a.Name...), 0, byte(a.Kind))
	}
	return signedKey{key, string(signature)}
}
