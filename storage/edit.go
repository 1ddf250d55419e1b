package storage

import (
	"cmp"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/rules/capacity"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// edit is the change of one key in one tree. Either entry may be zero.
type edit struct {
	tree     *tree
	old, new entry
	units    float64
	stray    schema.Fit // if the item was left out of the tree for its values, and no longer is
	newStray schema.Fit // if it now is
	moves    bool       // whether it removes an entry that the next edit puts under another key
}

func (e *edit) key() string { return cmp.Or(e.new.key, e.old.key) }

// batch is a statement's changes, worked out but not yet made.
type batch struct {
	edits  []edit
	staged map[stagedKey]value.Item // when there is more than one write
}

// stagedKey names an item among the tables of a batch, whose keys may be equal.
type stagedKey struct {
	table *table
	key   string
}

// reset keeps the memory of a small batch for the next.
func (b *batch) reset() {
	const small = 256
	if clear(b.edits); cap(b.edits) > small {
		b.edits = nil
	}
	b.edits, b.staged = b.edits[:0], nil
}

// add stages the change of one item, in the table and in each index.
func (b *batch) add(t *table, old, next entry, transaction bool) {
	b.edits = append(b.edits, edit{tree: t.primary(), old: old, new: next, units: tableUnits(old, next, transaction)})
	for _, tr := range t.trees[1:] {
		e := edit{tree: tr}
		if old.item != "" {
			e.old, e.stray = tr.entryFor(old.item, int(old.size))
		}
		if next.item != "" {
			e.new, e.newStray = tr.entryFor(next.item, int(next.size))
		}
		switch {
		case e.old.key == "" && e.new.key == "":
		case e.old.key != e.new.key && e.old.key != "" && e.new.key != "":
			b.edits = append(b.edits, edit{tree: tr, old: e.old, units: capacity.WriteUnits(int(e.old.size)), moves: true})
			e.old, e.units = entry{}, capacity.WriteUnits(int(e.new.size))
		case e.old.key != e.new.key || t.def.Entry(tr.index, old.item) != t.def.Entry(tr.index, next.item):
			e.units = capacity.WriteUnits(int(max(e.old.size, e.new.size)))
		}
		b.edits = append(b.edits, e)
	}
}

// apply makes an edit that has been checked and logged.
func (s *store) apply(e *edit, usage *capacity.Usage) {
	tr := e.tree
	s.delay(e)
	tr.countStray(e.stray, -1)
	tr.countStray(e.newStray, 1)
	if e.key() != "" {
		tr.size.Add(e.growth())
		tr.add(e.step(), tr.size.Items)
	}
	switch {
	case tr.index != nil:
	case e.new.item != "":
		tr.table.items[e.new.key] = e.new.item
	default:
		delete(tr.table.items, e.old.key)
	}
	if e.units > 0 {
		usage.Add(capacity.Units{Table: tr.table.def.Name, Index: tr.name(), Write: e.units})
	}
}

func (e *edit) step() step {
	growth := e.growth()
	return step{
		key: e.key(), item: e.new.item, partition: max(e.old.partition, e.new.partition),
		items: int32(growth.Items), growth: int32(growth.Bytes), units: e.units,
	}
}

func (e *edit) growth() backend.Size {
	growth := backend.Size{Bytes: int64(e.new.size - e.old.size)}
	if e.new.key != "" {
		growth.Items++
	}
	if e.old.key != "" {
		growth.Items--
	}
	return growth
}
