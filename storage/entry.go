package storage

import (
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// layout is how a tree places items. An index's key is followed by the table's, which makes it
// unique. Every entry points at the whole item on the table's shelf, which is projected when read.
type layout struct {
	def   *schema.Table
	index *schema.Index // nil for the table's own tree
}

func (l layout) name() string { return l.owner().Index }

func (l layout) owner() fault.Owner { return l.def.Owner(l.index) }

func (l layout) global() bool { return l.index != nil && !l.index.Local }

// entry is an item and its place in a tree. The zero entry stands for no item.
type entry struct {
	key          string
	item         value.Item
	size         int32  // of what the tree projects
	partitionLen uint16 // the length of the key's prefix that stands for the partition
}

func (e entry) partition() string { return e.key[:e.partitionLen] }

// holding returns a table's entry with another item of the same key, or the zero entry for no item.
func (e entry) holding(item value.Item) entry {
	if item == "" {
		return entry{}
	}
	e.item, e.size = item, int32(item.Size())
	return e
}

// entryFor places an item of the given size. Unless it fits, the entry is zero.
func (l layout) entryFor(item value.Item, size int32) (entry, schema.Fit) {
	return l.entryIn(nil, item, size)
}

// keyOf returns the key of an item that fits.
func (l layout) keyOf(item value.Item) string {
	e, _ := l.entryFor(item, 0)
	return e.key
}

// sameKey reports whether two versions of an item have the same values in the tree's own key.
func (l layout) sameKey(a, b value.Item) bool {
	return !slices.ContainsFunc(l.def.KeyOf(l.index).Attributes, func(key schema.Attribute) bool { return a.Get(key.Name) != b.Get(key.Name) })
}

// entryIn is entryFor, with the key's bytes in a slab.
func (l layout) entryIn(keys *slab, item value.Item, size int32) (entry, schema.Fit) {
	key := l.def.KeyOf(l.index)
	values := key.Values(make([]value.Value, 0, schema.MaxKeyLength), item)
	if fit := key.Fit(values); fit != schema.Fits {
		return entry{}, fit
	}
	encoded := appendKey(make([]byte, 0, keyRoom), values[:key.Partitions]...)
	partitionLen := len(encoded)
	encoded = appendKey(encoded, values[key.Partitions:]...)
	if l.index != nil {
		size = int32(l.def.EntrySize(l.index, item, int(size)))
		for _, a := range l.def.Key.Attributes {
			if !key.Has(a.Name) {
				encoded = appendKey(encoded, item.Get(a.Name))
			}
		}
	}
	return entry{keys.keep(encoded), item, size, uint16(partitionLen)}, schema.Fits
}

// slab packs the keys of a bulk load, which are many and small, into a few large
// allocations. That saves their padding, and the collector most of its work.
type slab struct{ strings.Builder }

// keep returns the key as a string; a nil slab gives it an allocation of its own.
func (s *slab) keep(key []byte) string {
	const size = 16 << 10
	if s == nil {
		return string(key)
	}
	if s.Cap()-s.Len() < len(key) {
		room := max(len(key), min(2*s.Cap(), size))
		s.Reset()
		s.Grow(room)
	}
	s.Write(key)
	return s.String()[s.Len()-len(key):]
}
