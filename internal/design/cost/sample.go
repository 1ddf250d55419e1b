package cost

import (
	"iter"
	"slices"
	"strings"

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
	groupings map[string]*grouping // by the names of their attributes
	censuses  map[string]*census   // by key
	broken    map[schema.Promise]bool
}

// NewSample takes items, which must not change. Those with equal keys in an index are read in the order given.
func NewSample(items []value.Item) *Sample {
	return &Sample{
		items: items, whole: group{items: items}, groupings: map[string]*grouping{}, censuses: map[string]*census{},
		broken: map[schema.Promise]bool{},
	}
}

// Items returns the items.
func (s *Sample) Items() []value.Item { return s.items }

// Has reports whether one of the items has the same key as another item.
func (s *Sample) Has(key schema.Key, item value.Item) bool {
	return s.groupedBy(schema.Names(key.Attributes)).groups[backend.PartitionValue(key.Values(nil, item))] != nil
}

// Groups yields each value of some attributes, as backend.PartitionValue gives it, with the items that have it.
func (s *Sample) Groups(attributes []string) iter.Seq2[value.Value, []value.Item] {
	return func(yield func(value.Value, []value.Item) bool) {
		for key, members := range s.groupedBy(attributes).groups {
			if !yield(key, members.items) {
				return
			}
		}
	}
}

// grouping is the items by their values of some attributes. It leaves out those that lack one.
type grouping struct {
	groups      map[value.Value]*group
	frequencies frequencies
	fullestKeys []value.Value
}

// group is the items that agree in some attributes.
type group struct {
	items []value.Item
	runs  map[runKey]*run
}

func (s *Sample) groupedBy(attributes []string) *grouping {
	name := strings.Join(attributes, "\x00")
	if known := s.groupings[name]; known != nil {
		return known
	}
	g := &grouping{groups: map[value.Value]*group{}}
	values := make([]value.Value, len(attributes))
	for _, item := range s.items {
		for i, attribute := range attributes {
			values[i] = item.Get(attribute)
		}
		if slices.ContainsFunc(values, value.Value.Missing) {
			continue
		}
		key := backend.PartitionValue(values)
		members := g.groups[key]
		if members == nil {
			members = &group{}
			g.groups[key] = members
		}
		members.items = append(members.items, item)
	}
	for _, members := range g.groups {
		g.frequencies.add(len(members.items))
	}
	s.groupings[name] = g
	return g
}

// run is the items of a group that an index holds, in its order.
type run struct {
	items []value.Item
	next  []value.Value // each item's value of the first attribute that it is sorted by, if there is one
}

type runKey struct {
	key  string
	from int
}

// runOf returns the items that fit a key, sorted by its attributes from a position on. The key's signature comes with it.
func (g *group) runOf(key signedKey, from int) *run {
	if known := g.runs[runKey{key.signature, from}]; known != nil {
		return known
	}
	type entry struct {
		item value.Item
		key  []value.Value
	}
	entries := make([]entry, 0, len(g.items))
	values := make([]value.Value, 0, len(g.items)*len(key.Attributes))
	for _, item := range g.items {
		start := len(values)
		if values = key.Values(values, item); key.Fit(values[start:]) == schema.Fits {
			entries = append(entries, entry{item, values[start+from:]})
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return slices.CompareFunc(a.key, b.key, value.Compare) })

	r := &run{items: make([]value.Item, len(entries))}
	for i, e := range entries {
		r.items[i] = e.item
		if len(e.key) > 0 {
			r.next = append(r.next, e.key[0])
		}
	}
	if len(g.items) > 1 { // one item is as soon sorted as found
		if g.runs == nil {
			g.runs = map[runKey]*run{}
		}
		g.runs[runKey{key.signature, from}] = r
	}
	return r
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

// Census counts items by how they fit a key.
type Census struct {
	Entries            int
	Mistyped, Missized int
	Incomplete         int // those with the partition key, and without the rest
}

type census struct {
	Census
	bytes map[string]int // of the entries, by attribute
}

// Census counts the sample's items.
func (s *Sample) Census(key schema.Key) Census { return s.census(signed(key)).Census }

func (s *Sample) census(key signedKey) *census {
	if known := s.censuses[key.signature]; known != nil {
		return known
	}
	c := &census{bytes: map[string]int{}}
	var values []value.Value
	var fitting []value.Item
	for _, item := range s.items {
		values = key.Values(values[:0], item)
		switch key.Fit(values) {
		case schema.Fits:
			fitting = append(fitting, item)
		case schema.Mistyped:
			c.Mistyped++
		case schema.Missized:
			c.Missized++
		case schema.Lacking:
			if !slices.ContainsFunc(values[:key.Partitions], value.Value.Missing) {
				c.Incomplete++
			}
		}
	}
	c.Entries = len(fitting)
	if c.Entries == len(s.items) && len(key.Attributes) > 0 {
		c.bytes = s.census(signed(schema.Key{})).bytes // most keys fit every item
	} else {
		for _, item := range fitting {
			for name, v := range item.All() {
				c.bytes[name] += len(name) + v.Size()
			}
		}
	}
	s.censuses[key.signature] = c
	return c
}
