package storage

import (
	"time"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/storage/internal/keys"
	"github.com/keyql/keyql/storage/internal/slots"
	"github.com/keyql/keyql/value"
)

// tree is a table's items, or one index's entries, in key order.
type tree struct {
	layout
	keys  keys.Backlog
	items *slots.Store // the table's
	size  backend.Size
	// How many items have the index's attributes, but were left out for their values.
	mistyped, missized int

	backfill backfill
	lag      lag
	reads    buckets // guarded by the table's mu
	writes   buckets // guarded by the table's write lock
}

func newTree(l layout, items *slots.Store) *tree {
	return &tree{layout: l, items: items}
}

// free releases the memory of a tree that will not be used again.
func (tr *tree) free() {
	tr.keys.Close()
	tr.lag.close()
}

// countLeftOut keeps count of the items that are left out for their values.
func (tr *tree) countLeftOut(fit schema.Fit, delta int) {
	switch fit {
	case schema.Mistyped:
		tr.mistyped += delta
	case schema.Missized:
		tr.missized += delta
	case schema.Fits, schema.Lacking:
	}
}

// backfill is the time that a global index added later spends CREATING. Its entries are there from the start.
type backfill struct{ began, takes time.Duration }

func (b backfill) left(now time.Duration) time.Duration { return b.takes - (now - b.began) }

func (tr *tree) status(sim *simulation) schema.Status {
	if tr.backfill.takes > 0 && tr.backfill.left(sim.now()) > 0 {
		return schema.Creating
	}
	return schema.Active
}

// eachSettled visits the items of a span that have no writes on their way, until visit returns false.
func (tr *tree) eachSettled(span keys.Span, dir keys.Direction, visit func(value.Item) bool) {
	tr.keys.Settled().Each(span, dir, func(slot keys.Slot) bool { return visit(tr.items.At(slot).Item) })
}

func (tr *tree) state(sim *simulation) schema.IndexState {
	return schema.IndexState{Status: tr.status(sim), Mistyped: tr.mistyped > 0, Missized: tr.missized > 0}
}

// layout is how a tree places items. An index's key is followed by the table's, which makes it
// unique. Every entry points at the whole item in the table's item store, which is projected when read.
type layout struct {
	def   *schema.Table
	index *schema.Index // nil for the table's own tree
}

func (l layout) name() string { return schema.NameOf(l.index) }

func (l layout) owner() fault.Owner { return l.def.Owner(l.index) }

func (l layout) global() bool { return l.index != nil && !l.index.Local }

// entry is an item and its place in a tree. The zero entry stands for no item.
type entry struct {
	key          string
	item         value.Item
	size         int32  // of what the tree projects
	partitionLen uint16 // the length of the key's prefix that stands for the partition
}

func (e entry) sized() slots.Item { return slots.Item{Item: e.item, Size: e.size} }

func (e entry) partition() string { return e.key[:e.partitionLen] }

// with returns a table's entry with another item of the same key, or the zero entry for no item.
func (e entry) with(stored slots.Item) entry {
	if stored.Item == "" {
		return entry{}
	}
	e.item, e.size = stored.Item, stored.Size
	return e
}

// usualKeyLength is room for most keys' values, on the stack.
const usualKeyLength = 4

// entryFor places an item of the given size. Unless it fits, the entry is zero.
func (l layout) entryFor(item value.Item, size int32) (entry, schema.Fit) {
	return l.entryIn(nil, item, size)
}

// keyOf returns the key of an item that fits.
func (l layout) keyOf(item value.Item) string {
	e, _ := l.entryFor(item, 0)
	return e.key
}

// entryIn is entryFor, with the key's bytes in an arena, unless that is nil.
func (l layout) entryIn(arena *keys.Arena, item value.Item, size int32) (entry, schema.Fit) {
	key, partitionLen, fit := l.appendKey(make([]byte, 0, keys.BufferSize), item)
	if fit != schema.Fits {
		return entry{}, fit
	}
	return entry{arena.Copy(key), item, l.sizeOf(item, size), partitionLen}, fit
}

// appendKey encodes an item's key in the tree, if it fits.
func (l layout) appendKey(dst []byte, item value.Item) (encoded []byte, partitionLen uint16, fit schema.Fit) {
	key := l.def.KeyOf(l.index)
	encoded, partitionLen, fit = appendValues(dst, key, key.Values(make([]value.Value, 0, usualKeyLength), item))
	if l.index == nil || fit != schema.Fits {
		return encoded, partitionLen, fit
	}
	for _, a := range l.def.Key.Attributes {
		if !key.Has(a.Name) {
			encoded = keys.Append(encoded, item.Get(a.Name))
		}
	}
	return encoded, partitionLen, fit
}

func appendValues(dst []byte, key schema.Key, values []value.Value) ([]byte, uint16, schema.Fit) {
	if fit := key.Fit(values); fit != schema.Fits {
		return nil, 0, fit
	}
	partition := keys.Append(dst, values[:key.Partitions]...)
	return keys.Append(partition, values[key.Partitions:]...), uint16(len(partition)), schema.Fits
}

// indexEntry is entryIn for an index, given the item's entry in the table and its values of the index's key.
func (l layout) indexEntry(arena *keys.Arena, of *entry, values []value.Value) (entry, schema.Fit) {
	encoded, partitionLen, fit := appendValues(make([]byte, 0, keys.BufferSize), l.index.Key, values)
	if fit != schema.Fits {
		return entry{}, fit
	}
	parts := [...]string{of.partition(), of.key[of.partitionLen:]}
	for i, a := range l.def.Key.Attributes {
		if !l.index.Key.Has(a.Name) {
			encoded = append(encoded, parts[i]...)
		}
	}
	return entry{arena.Copy(encoded), of.item, l.sizeOf(of.item, of.size), partitionLen}, fit
}

// sizeOf returns the size of what the tree projects of an item.
func (l layout) sizeOf(item value.Item, size int32) int32 {
	if l.index == nil {
		return size
	}
	return int32(l.def.EntrySize(l.index, item, int(size)))
}
