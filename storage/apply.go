package storage

import (
	"cmp"

	"github.com/keyql/keyql/internal/background"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/storage/internal/keys"
)

// manyItems is how many make it worth sharing a commit's work among goroutines.
const manyItems = 2048

// applyChanges makes changes that have been checked and logged: first to the items, and then to each tree.
func (c *commit) applyChanges(at *commitTime, usage *capacity.Usage) {
	for changes := c.changes; len(changes) > 0; {
		t, count := changes[0].table, 0
		for ; count < len(changes) && changes[count].table == t; count++ {
			changes[count].store(at)
		}
		if count >= manyItems {
			t.applyInParallel(changes[:count], c.distinct, at, usage)
		} else {
			t.applyToTrees(changes[:count], at, usage)
		}
		changes = changes[count:]
	}
}

// store makes the change to the table's items.
func (c *itemChange) store(at *commitTime) {
	t := c.table
	if !t.items.Replace(c.slot, c.old.item, c.new.sized()) {
		c.slot = t.items.Set(cmp.Or(c.new.key, c.old.key), c.new.sized())
	}
	t.countViolation(c.old.item, -1)
	t.countViolation(c.new.item, 1)
	if t.def.Options.TTL != "" && c.old.item != c.new.item {
		t.removeExpiry(c.old)
		t.addExpiry(c.new, at.timestamp())
	}
}

func (t *table) applyToTrees(changes []itemChange, at *commitTime, usage *capacity.Usage) {
	var buffer entryBuffer
	for _, tr := range t.trees {
		tr.charge(tr.apply(changes, &buffer, false, at), usage)
	}
}

// applyInParallel is applyToTrees with the trees shared among goroutines. Distinct says that no two changes
// are of one item, as keys.Move requires. The flushes keep other commits' operations out of its batches.
func (t *table) applyInParallel(changes []itemChange, distinct bool, at *commitTime, usage *capacity.Usage) {
	// Moving by slot takes a pass over all of a tree's keys, which pays once a quarter of the items change.
	worthAPass := len(changes) >= t.items.Len()/4
	units := make([]float64, len(t.trees))
	background.Each("changing a table's keys", len(t.trees), func(i int) {
		tr := t.trees[i]
		bySlot := distinct && at.lagOf(tr) == 0 && worthAPass
		tr.keys.Flush()
		if tr.index != nil {
			tr.keys.Widen(len(changes))
		}
		units[i] = tr.apply(changes, &entryBuffer{keys: &keys.Arena{}}, bySlot, at)
		tr.keys.Flush()
	})
	for i, tr := range t.trees {
		tr.charge(units[i], usage)
	}
}

// apply makes the changes to one tree, and returns the units spent. With bySlot, an entry that moves
// loses its old key by its item's slot, so the old keys need not be sorted and looked up.
func (tr *tree) apply(changes []itemChange, buffer *entryBuffer, bySlot bool, at *commitTime) (units float64) {
	for i := range changes {
		change := &changes[i]
		entries := change.entriesIn(tr, buffer)
		for j := range entries {
			units += entries[j].units
		}

		if bySlot && len(entries) > 0 && entries[0].moves {
			from, to := &entries[0], &entries[1]
			tr.addAs(keys.Move, to, change.slot)
			tr.addAs(keys.CountOnly, from, change.slot) // for the totals of the partition that it leaves
			continue
		}
		for j := range entries {
			tr.applyEntry(&entries[j], change, at)
		}
	}
	return units
}

func (tr *tree) addAs(action keys.Action, e *entryChange, slot keys.Slot) {
	op := e.operation(slot)
	op.Action = action
	tr.add(e, op)
}

func (tr *tree) add(e *entryChange, op keys.Operation) {
	tr.size.Add(op.Growth())
	tr.keys.Add([]byte(e.entry().key), op, tr.items.Len())
}

func (tr *tree) charge(units float64, usage *capacity.Usage) {
	if units > 0 {
		usage.Add(capacity.Units{Table: tr.def.Name, Index: tr.name(), Write: units})
	}
}

func (tr *tree) applyEntry(e *entryChange, change *itemChange, at *commitTime) {
	tr.countLeftOut(e.oldFit, -1)
	tr.countLeftOut(e.newFit, 1)
	if e.entry().key == "" {
		return
	}
	op := e.operation(change.slot)
	if change.expired {
		op.Units = 0
	}
	tr.delay(&op, e, at)
	tr.add(e, op)
}
