package cost

import (
	"cmp"
	"slices"

	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// Size is how much a table, an index or a partition holds.
type Size struct{ Items, Bytes float64 }

// Stored returns the bytes that are billed, and that count toward the limit of an item collection.
func (s Size) Stored() float64 { return s.Bytes + s.Items*capacity.StorageOverhead }

// Size returns the size of an index or, if that is nil, of the table.
func (m *Model) Size(ix *schema.Index) (size Size) {
	for _, c := range m.statistics.Cohorts {
		part := m.sizeIn(c, ix)
		size.Items += part.Items * c.scale()
		size.Bytes += part.Bytes * c.scale()
	}
	return size
}

// sizeIn returns the size of a cohort's sample in an index.
func (m *Model) sizeIn(c *Cohort, ix *schema.Index) Size {
	census := c.census(m.Table.KeyOf(ix))
	bytes := 0
	for _, a := range census.attributes {
		if ix == nil || m.Table.Projects(ix, a.name) {
			bytes += a.bytes
		}
	}
	return Size{float64(census.Entries), float64(bytes)}
}

// census counts the samples' items by how they fit a key.
func (s *Statistics) census(key schema.Key) (total Census) {
	for _, c := range s.Cohorts {
		part := c.census(key)
		total.Entries += part.Entries
		total.Mistyped += part.Mistyped
		total.Missized += part.Missized
		total.Incomplete += part.Incomplete
	}
	return total
}

// breaks reports whether some item contradicts a NOT NULL.
func (s *Statistics) breaks(definition *schema.Definition, promise schema.Promise) bool {
	return slices.ContainsFunc(s.Cohorts, func(c *Cohort) bool {
		broken, known := c.broken[promise]
		if !known {
			broken = slices.ContainsFunc(
				c.items,
				func(item value.Item) bool { return definition.Breaks(item, promise) },
			)
			c.broken[promise] = broken
		}
		return broken
	})
}

// Partition is the items that share a partition key.
type Partition struct {
	Key   value.Value
	Items float64
	// Stored counts the entries of local indexes too, for a table. That is its item collection.
	Stored float64
	Seen   int // how many of the samples' items that rests on
}

// Largest returns the partition with the most items, of a global index or, if that is nil, of the table.
func (m *Model) Largest(ix *schema.Index) Partition {
	key := m.layoutOf(ix)
	if ix == nil {
		for _, local := range m.Table.LocalIndexes() {
			key += "\x00" + m.layoutOf(&local)
		}
	}
	s := m.statistics
	largest, known := s.largest[key]
	if !known {
		if s.largest == nil {
			s.largest = map[layout]Partition{}
		}
		largest = m.findLargest(ix)
		s.largest[key] = largest
	}
	return largest
}

func (m *Model) findLargest(ix *schema.Index) Partition {
	attributes := schema.Names(m.Table.KeyOf(ix).Partition())
	var largest Partition
	for _, c := range m.statistics.Cohorts {
		for _, key := range c.groupedBy(attributes).fullest() {
			p := m.partition(ix, attributes, key)
			if cmp.Or(cmp.Compare(p.Stored, largest.Stored), value.Compare(largest.Key, p.Key)) > 0 {
				largest = p
			}
		}
	}
	return largest
}

// PartitionGuesses returns what the sizes of the table's partitions rest on.
func (m *Model) PartitionGuesses() []Guess {
	return m.statistics.guesses(m.Table.Name, schema.Names(m.Table.Key.Partition()))
}

func (m *Model) partition(ix *schema.Index, attributes []string, key value.Value) Partition {
	const mostSized = 64
	p := Partition{Key: key}
	for _, share := range m.statistics.sharesOf(nil, attributes, key) {
		members := share.cohort.whole.members
		if share.group != nil {
			members = share.group.members
			p.Seen += len(members)
		}
		some, stored := evenly(nil, members, mostSized, 0), 0.0
		for _, at := range some {
			stored += m.storedSize(ix, share.cohort.items[at])
		}
		p.Items += share.items
		p.Stored += share.items * stored / float64(len(some))
	}
	return p
}

// storedSize returns what an item takes in an index or, with its local indexes, in the table.
func (m *Model) storedSize(ix *schema.Index, item value.Item) float64 {
	if m.Table.KeyOf(ix).FitOf(item) != schema.Fits {
		return 0
	}
	stored := Size{1, float64(m.entrySize(ix, item))}.Stored()
	if ix == nil {
		locals := m.Table.LocalIndexes()
		for i := range locals {
			stored += m.storedSize(&locals[i], item)
		}
	}
	return stored
}

// fullest returns the few values that have the most bytes.
func (g *grouping) fullest() []value.Value {
	const kept = 8
	if g.fullestKeys != nil {
		return g.fullestKeys
	}
	type sized struct {
		key   value.Value
		bytes int
	}
	fullerFirst := func(a, b sized) int {
		if a.bytes != b.bytes {
			return b.bytes - a.bytes
		}
		return value.Compare(a.key, b.key)
	}
	var best []sized
	for i, key := range g.keys {
		next := sized{key: key}
		for _, member := range g.membersAt(i) {
			next.bytes += len(g.items[member]) + capacity.StorageOverhead
		}
		if len(best) < kept || fullerFirst(next, best[kept-1]) < 0 {
			at, _ := slices.BinarySearchFunc(best, next, fullerFirst)
			best = slices.Insert(best[:min(len(best), kept-1)], at, next)
		}
	}
	for _, s := range best {
		g.fullestKeys = append(g.fullestKeys, s.key)
	}
	return g.fullestKeys
}
