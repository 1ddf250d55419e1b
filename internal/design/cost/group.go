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
	groups      []*group // each once it is needed
	fullestKeys []value.Value
}

// division says which items are in each group.
type division struct {
	attributes  []string
	keys        []value.Value         // of the groups
	positions   map[value.Value]int32 // of their keys
	members     []position            // group by group
	starts      []int32               // of each group among those, and then the end of the last
	frequencies frequencies
}

func (d *division) membersAt(at int) []position { return d.members[d.starts[at]:d.starts[at+1]] }

// group is the items that agree in some attributes.
type group struct {
	members []position
	runs    []*run
}

// group returns nil if no item has the values.
func (g *grouping) group(key value.Value) *group {
	at, found := g.positions[key]
	if !found {
		return nil
	}
	if g.groups == nil {
		g.groups = make([]*group, len(g.keys))
	}
	if g.groups[at] == nil {
		g.groups[at] = &group{members: g.membersAt(int(at))}
	}
	return g.groups[at]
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
	d := &division{attributes: attributes, positions: map[value.Value]int32{}}
	places := make([]int32, len(s.items)) // of each item's group, or -1
	for i, values := range s.rows(s.whole.members, attributes) {
		if slices.ContainsFunc(values, value.Value.Missing) {
			places[i] = -1
			continue
		}
		key := backend.PartitionValue(values)
		at, known := d.positions[key]
		if !known {
			at = int32(len(d.positions))
			d.positions[key] = at
		}
		places[i] = at
	}
	d.keys = make([]value.Value, len(d.positions))
	for key, at := range d.positions {
		d.keys[at] = key
	}
	d.gather(places)
	return d
}

// gather lists the members of the groups, given each item's, by a counting sort.
func (d *division) gather(places []int32) {
	d.starts = make([]int32, len(d.keys)+1)
	for _, at := range places {
		if at >= 0 {
			d.starts[at+1]++
		}
	}
	for at := range d.keys {
		d.frequencies.add(int(d.starts[at+1]))
		d.starts[at+1] += d.starts[at]
	}
	d.members = make([]position, d.starts[len(d.keys)])
	next := slices.Clone(d.starts)
	for i, at := range places {
		if at >= 0 {
			d.members[next[at]] = position(i)
			next[at]++
		}
	}
}
