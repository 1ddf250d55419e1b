package storage

import (
	"slices"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// maxKeyLength is the most attributes in any key.
const maxKeyLength = 8

// table is a stored table.
type table struct {
	def   *schema.Table
	trees []*tree // the table's own, then one for each of def.Indexes
	// items is the table's own tree again, by hash. It lets a write find the item
	// that it replaces without waiting for the backlog, and a get without a search.
	items map[string]value.Item
}

// tree is a table's items, or one index's entries. An index's key is followed by the
// table's, which makes it unique. Every entry's value is the whole item, sharing its
// bytes, and is projected when read.
type tree struct {
	table *table
	index *schema.Index // nil for the table's own
	backlog
	size backend.Size
	// How many items have the index's attributes, but were left out for their values.
	mistyped, missized int

	backfill      backfill
	trail         trail
	reads, writes bucket
}

func newTable(def *schema.Table) *table {
	t := &table{items: map[string]value.Item{}}
	t.trees = []*tree{t.newTree()}
	t.define(def)
	return t
}

func (t *table) newTree() *tree {
	return &tree{table: t, backlog: backlog{content: content{partitions: map[string]*partition{}}}}
}

// drop frees a tree that will not be used again.
func (tr *tree) drop() {
	tr.close()
	tr.trail.earlier.close()
	tr.trail = trail{}
}

func (t *table) drop() {
	for _, tr := range t.trees {
		tr.drop()
	}
}

func (t *table) primary() *tree { return t.trees[0] }

// tree returns the named index's tree, the table's own for "", or nil.
func (t *table) tree(index string) *tree {
	for _, tr := range t.trees {
		if tr.name() == index {
			return tr
		}
	}
	return nil
}

// define gives the table a new definition, keeping the trees of the indexes that stay.
func (t *table) define(def *schema.Table) {
	trees := []*tree{t.primary()}
	for i := range def.Indexes {
		tr := t.tree(def.Indexes[i].Name)
		if tr == nil {
			tr = t.newTree()
		}
		tr.index = &def.Indexes[i]
		trees = append(trees, tr)
	}
	t.def, t.trees = def, trees
}

// publish gives the table a new definition if an index's state is no longer what the old one says.
func (s *store) publish(t *table) {
	for i, tr := range t.trees[1:] {
		status, mistyped, missized := s.statusOf(tr), tr.mistyped > 0, tr.missized > 0
		if status != tr.index.Status || mistyped != tr.index.Mistyped || missized != tr.index.Missized {
			def := *t.def
			def.Indexes = slices.Clone(def.Indexes)
			ix := &def.Indexes[i]
			ix.Status, ix.Mistyped, ix.Missized = status, mistyped, missized
			t.define(&def)
		}
	}
}

func (tr *tree) name() string {
	if tr.index == nil {
		return ""
	}
	return tr.index.Name
}

func (tr *tree) global() bool { return tr.index != nil && !tr.index.Local }

// entry is an item's place in a tree.
type entry struct {
	key  string
	item value.Item
	size int32 // of what the tree projects
	// partition is the length of the key's prefix that stands for the partition.
	partition int32
}

// entryFor places an item of the given size. Unless it fits, the entry is zero.
func (tr *tree) entryFor(item value.Item, size int) (entry, schema.Fit) {
	return tr.entryIn(nil, item, size)
}

// entryIn is entryFor, with the key's bytes in a slab.
func (tr *tree) entryIn(keys *slab, item value.Item, size int) (entry, schema.Fit) {
	def := tr.table.def
	key := def.KeyOf(tr.index)
	values := key.Values(make([]value.Value, 0, maxKeyLength), item)
	if fit := key.Fit(values); fit != schema.Fits {
		return entry{}, fit
	}
	encoded := appendKey(make([]byte, 0, keyRoom), values[:key.Partitions]...)
	partition := len(encoded)
	encoded = appendKey(encoded, values[key.Partitions:]...)
	if tr.index != nil {
		size = def.EntrySize(tr.index, item, size)
		for _, a := range def.Key.Attributes {
			if !key.Has(a.Name) {
				encoded = appendKey(encoded, item.Get(a.Name))
			}
		}
	}
	return entry{keys.keep(encoded), item, int32(size), int32(partition)}, schema.Fits
}

// countStray keeps count of the items that are left out for their values.
func (tr *tree) countStray(fit schema.Fit, delta int) {
	switch fit {
	case schema.Mistyped:
		tr.mistyped += delta
	case schema.Missized:
		tr.missized += delta
	case schema.Fits, schema.Lacking:
	}
}
