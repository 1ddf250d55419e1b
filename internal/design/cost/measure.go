package cost

import (
	"slices"

	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// measurer gives the sizes of a sample's items, and of their entries in an index.
// A search asks for the same ones under many designs, so it reads each from its item only once.
type measurer struct {
	item  *sizes
	entry []*sizes // which add up to it
}

// measurerOf returns the measurer for the index that the route reads.
func (c *caller) measurerOf(s *Sample) *measurer {
	if known := c.measurers[s]; known != nil {
		return known
	}
	m := &measurer{item: s.sizesOf("")}
	if ix := c.route.Index; ix == nil || ix.Projection.All {
		m.entry = []*sizes{m.item}
	} else {
		for _, a := range s.census(schema.Key{}).attributes {
			if c.Table.Projects(ix, a.name) {
				m.entry = append(m.entry, s.sizesOf(a.name))
			}
		}
	}
	c.measurers[s] = m
	return m
}

func (m *measurer) itemSize(at position) int { return m.item.at(at) }

func (m *measurer) entrySize(at position) (size int) {
	for _, part := range m.entry {
		size += part.at(at)
	}
	return size
}

// sizes remembers the bytes that one attribute takes in each item, once they have been asked for.
type sizes struct {
	attribute string // or "" for them all
	items     []value.Item
	known     []int32 // each one more than it is, or 0
}

func (s *Sample) sizesOf(attribute string) *sizes {
	if s.base != nil && attribute != "" && !slices.Contains(s.changed, attribute) {
		return s.base.sizesOf(attribute)
	}
	if s.sizes[attribute] == nil {
		s.sizes[attribute] = &sizes{attribute, s.items, make([]int32, len(s.items))}
	}
	return s.sizes[attribute]
}

func (s *sizes) at(at position) int {
	if s.known[at] == 0 {
		s.known[at] = int32(1 + s.measure(s.items[at]))
	}
	return int(s.known[at] - 1)
}

func (s *sizes) measure(item value.Item) int {
	if s.attribute == "" {
		return item.Size()
	}
	if v := item.Get(s.attribute); !v.Missing() {
		return len(s.attribute) + v.Size()
	}
	return 0
}
