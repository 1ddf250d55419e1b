package cost

import (
	"slices"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/value"
)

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
