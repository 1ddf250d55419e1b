package storage

import (
	"slices"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/storage/internal/keys"
	"github.com/keyql/keyql/value"
)

// itemChange is what one write makes of one item. Either entry may be zero; a write that changes nothing has two alike.
type itemChange struct {
	table    *table
	old, new entry
	units    float64   // the table's own share
	slot     keys.Slot // where the old item probably is; once the change is stored, where it was made
	expired  bool      // whether it is a deletion by TTL, which is free
}

// entryChange is what an itemChange does to one key of one tree.
type entryChange struct {
	tree           *tree
	old, new       entry
	oldFit, newFit schema.Fit // why an entry is zero though there is an item
	units          float64
	moves          bool // whether it removes an entry that the next one puts under another key
}

// eachEntry visits the change of the table's entry, and then those of its indexes. They
// are worked out anew each time, because keeping them would triple a large statement's memory.
func (c *itemChange) eachEntry(visit func(*entryChange)) {
	var buffer entryBuffer
	for _, tr := range c.table.trees {
		changes := c.entriesIn(tr, &buffer)
		for i := range changes {
			visit(&changes[i])
		}
	}
}

// entryBuffer is the memory in which entries' changes are worked out.
type entryBuffer struct {
	changes [2]entryChange
	keys    *keys.Arena // nil for a small commit
}

// entriesIn returns what the change does to one tree. That lasts until the buffer is used again.
func (c *itemChange) entriesIn(tr *tree, buffer *entryBuffer) []entryChange {
	e := &buffer.changes[1]
	if tr.index == nil {
		*e = entryChange{tree: tr, old: c.old, new: c.new, units: c.units}
		return buffer.changes[1:]
	}
	if c.old.item == c.new.item {
		return nil
	}
	*e = entryChange{tree: tr}
	was := tr.index.Key.Values(make([]value.Value, 0, usualKeyLength), c.old.item)
	is := tr.index.Key.Values(make([]value.Value, 0, usualKeyLength), c.new.item)
	if c.old.item != "" {
		e.old, e.oldFit = tr.indexEntry(buffer.keys, &c.old, was)
	}
	if e.old.key != "" && slices.Equal(was, is) {
		e.new = e.old
		e.new.item, e.new.size = c.new.item, tr.sizeOf(c.new.item, c.new.size)
	} else if c.new.item != "" {
		e.new, e.newFit = tr.indexEntry(buffer.keys, &c.new, is)
	}

	vacate, write := tr.def.IndexUnits(tr.index, e.old.indexed(), e.new.indexed())
	e.units = write
	if vacate == 0 {
		return buffer.changes[1:]
	}
	buffer.changes[0] = entryChange{tree: tr, old: e.old, units: vacate, moves: true}
	e.old = entry{}
	return buffer.changes[:]
}

func (e *entry) indexed() *schema.IndexedItem {
	return &schema.IndexedItem{Item: e.item, Key: e.key, Size: int(e.size)}
}

// entry returns the entry, old or new, that has the key; it is zero if neither exists.
func (e *entryChange) entry() *entry {
	if e.new.key != "" {
		return &e.new
	}
	return &e.old
}

func (e *entryChange) growth() backend.Size {
	growth := backend.Size{Bytes: int64(e.new.size - e.old.size)}
	if e.new.key != "" {
		growth.Items++
	}
	if e.old.key != "" {
		growth.Items--
	}
	return growth
}

// operation returns the change as the tree's keys take it, given the item's slot.
func (e *entryChange) operation(at keys.Slot) keys.Operation {
	place, growth := e.entry(), e.growth()
	op := keys.Operation{
		Slot:         at,
		PartitionLen: place.partitionLen,
		Items:        int8(growth.Items),
		Bytes:        int32(growth.Bytes),
		Units:        uint16(e.units),
	}
	switch {
	case growth.Items == 0:
		op.Action = keys.CountOnly
	case growth.Items < 0:
		op.Action = keys.Remove
	}
	return op
}
