package cost

import (
	"iter"
	"slices"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// Sample is some items. It remembers how they fall under each key that it has been asked about.
// It is not safe for concurrent use.
type Sample struct {
	items     []value.Item
	whole     group
	columns   map[string][]value.Value
	sizes     map[string]*sizes // by attribute
	groupings []*grouping
	all       *census            // of all the items
	censuses  map[string]*census // by the key's signature
	broken    map[schema.Promise]bool

	// If it has a base, its items are that one's, with other values of some attributes.
	base    *Sample
	changed []string
}

// position is where an item stands in its sample.
type position int32

// NewSample takes items, which must not change. Those with equal keys in an index are read in the order given.
func NewSample(items []value.Item) *Sample {
	all := make([]position, len(items))
	for i := range all {
		all[i] = position(i)
	}
	return &Sample{
		items: items, whole: group{members: all}, columns: map[string][]value.Value{}, sizes: map[string]*sizes{},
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
	attributes := append(slices.Clip(s.census(schema.Key{}).attributes), added)
	other.all = &census{Census{Entries: len(items)}, other.whole.members, attributes}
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
		s.Expect(attribute)
	}
	return s.columns[attribute]
}

// Expect readies the sample for questions about some attributes. It is quicker for all at once than for each in turn.
func (s *Sample) Expect(attributes ...string) {
	const longestCopied = 100 // bytes
	var names []string
	var columns [][]value.Value
	for _, name := range attributes {
		if s.columns[name] == nil {
			s.columns[name] = make([]value.Value, len(s.items))
			names, columns = append(names, name), append(columns, s.columns[name])
		}
	}
	for i, item := range s.items {
		for j, name := range names {
			v := item.Get(name)
			if v.Footprint() <= longestCopied {
				v = v.Clone() // copies lie close together in memory, so they are quicker to sort and group
			}
			columns[j][i] = v
		}
	}
}

// rows yields some items' positions with their values of some attributes, in a slice that the next overwrites.
func (s *Sample) rows(members []position, attributes []string) iter.Seq2[position, []value.Value] {
	return func(yield func(position, []value.Value) bool) {
		columns, row := make([][]value.Value, len(attributes)), make([]value.Value, len(attributes))
		for j, attribute := range attributes {
			columns[j] = s.column(attribute)
		}
		for _, at := range members {
			for j, column := range columns {
				row[j] = column[at]
			}
			if !yield(at, row) {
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
	if partition != nil && len(partition.members) > fewEnoughToSearch {
		partition = s.groupedBy(attributes).group(backend.PartitionValue(key))
	}
	if partition == nil {
		return ""
	}
	last := len(key) - 1
	column := s.column(attributes[last])
	for _, at := range partition.members {
		if column[at] == key[last] {
			return s.items[at]
		}
	}
	return ""
}

// Groups yields each value of some attributes, as backend.PartitionValue gives it, with the items that have it.
func (s *Sample) Groups(attributes []string) iter.Seq2[value.Value, []value.Item] {
	return func(yield func(value.Value, []value.Item) bool) {
		g := s.groupedBy(attributes)
		for at, key := range g.keys {
			var items []value.Item
			for _, member := range g.membersAt(at) {
				items = append(items, s.items[member])
			}
			if !yield(key, items) {
				return
			}
		}
	}
}
