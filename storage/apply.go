package storage

import (
	"cmp"

	"github.com/keyql/keyql/internal/background"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/storage/internal/keys"
)

// applyChanges makes changes that have been checked and logged: first to the items, and then to each tree.
func applyChanges(changes []itemChange, at *commitTime, usage *capacity.Usage) {
	for len(changes) > 0 {
		t, count := changes[0].table, 0
		for ; count < len(changes) && changes[count].table == t; count++ {
			changes[count].store(at)
		}
		t.applyToTrees(changes[:count], at, usage)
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
	if len(changes) >= manyItems {
		t.applyInParallel(changes, at, usage)
		return
	}
	var buffer entryBuffer
	for _, tr := range t.trees {
		tr.charge(tr.apply(changes, &buffer, at), usage)
	}
}

func (t *table) applyInParallel(changes []itemChange, at *commitTime, usage *capacity.Usage) {
	units := make([]float64, len(t.trees))
	background.Each("changing a table's keys", len(t.trees), func(i int) {
		tr := t.trees[i]
		if tr.global() { // whose keys come in no order
			tr.keys.Widen(len(changes))
		}
		units[i] = tr.apply(changes, &entryBuffer{keys: &keys.Arena{}}, at)
		tr.keys.Flush()
	})
	for i, tr := range t.trees {
		tr.charge(units[i], usage)
	}
}

func (tr *tree) apply(changes []itemChange, buffer *entryBuffer, at *commitTime) (units float64) {
	for i := range changes {
		change := &changes[i]
		entries := change.entriesIn(tr, buffer)
		for j := range entries {
			units += entries[j].units
			tr.applyEntry(&entries[j], change, at)
		}
	}
	return units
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
	tr.size.Add(op.Growth())
	tr.keys.Add([]byte(e.entry().key), op, tr.items.Len())
}

// manyItems is how many make it worth sharing a commit's work among goroutines.
const manyItems = 2048
