package storage

import (
	"cmp"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/storage/internal/keys"
)

// itemChange is what one write makes of one item. Either entry may be zero; a write that changes nothing has two alike.
type itemChange struct {
	table    *table
	old, new entry
	units    float64   // the table's own share
	oldSlot  keys.Slot // where the old item probably is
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
func (c *itemChange) eachEntry(visit func(entryChange)) {
	visit(entryChange{tree: c.table.primary(), old: c.old, new: c.new, units: c.units})
	if c.old.item == c.new.item {
		return
	}
	for _, tr := range c.table.trees[1:] {
		e := entryChange{tree: tr}
		if c.old.item != "" {
			e.old, e.oldFit = tr.entryFor(c.old.item, c.old.size)
		}
		if e.old.key != "" && tr.sameKey(c.old.item, c.new.item) {
			e.new = e.old
			e.new.item, e.new.size = c.new.item, int32(tr.def.EntrySize(tr.index, c.new.item, int(c.new.size)))
		} else if c.new.item != "" {
			e.new, e.newFit = tr.entryFor(c.new.item, c.new.size)
		}
		vacate, write := tr.def.IndexUnits(tr.index, e.old.filed(), e.new.filed())
		if vacate > 0 {
			visit(entryChange{tree: tr, old: e.old, units: vacate, moves: true})
			e.old = entry{}
		}
		e.units = write
		visit(e)
	}
}

func (e entry) filed() schema.Filed { return schema.Filed{Item: e.item, Key: e.key, Size: int(e.size)} }

// entry returns the entry, old or new, that has the key; it is zero if neither exists.
func (e *entryChange) entry() entry { return cmp.Or(e.new, e.old) }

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
		Key:          place.key,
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

func (e *entryChange) charge(usage *capacity.Usage) {
	if e.units > 0 {
		usage.Add(capacity.Units{Table: e.tree.def.Name, Index: e.tree.name(), Write: e.units})
	}
}

// apply makes a change that has been checked and logged.
func (c *itemChange) apply(at *commitTime, usage *capacity.Usage) {
	slot := c.oldSlot
	if !c.table.items.replace(slot, c.old.item, c.new.item) {
		slot = c.table.items.set(cmp.Or(c.new.key, c.old.key), c.new.item)
	}
	c.eachEntry(func(e entryChange) {
		tr := e.tree
		tr.countLeftOut(e.oldFit, -1)
		tr.countLeftOut(e.newFit, 1)
		e.charge(usage)
		if e.entry().key == "" {
			return
		}
		op := e.operation(slot)
		if c.expired {
			op.Units = 0
		}
		tr.delay(&op, &e, at)
		tr.size.Add(op.Growth())
		tr.keys.Add(op, tr.items.len())
	})
	c.table.countViolation(c.old.item, -1)
	c.table.countViolation(c.new.item, 1)
	if c.table.def.Options.TTL != "" && c.old.item != c.new.item {
		c.table.removeExpiry(c.old)
		c.table.addExpiry(c.new, at.timestamp())
	}
}
