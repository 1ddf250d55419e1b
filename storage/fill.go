package storage

import (
	"context"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/storage/internal/keys"
	"github.com/keyql/keyql/storage/internal/slots"
)

// fill stores many items whose keys are new to the table, tree by tree. It may take over their store.
// Usage is nil when a file is replayed, which spends nothing.
func (t *table) fill(fresh *slots.Store, at *commitTime, usage *capacity.Usage) {
	added := t.addItems(fresh, at)
	for _, tr := range t.trees {
		f := treeLoader{tree: tr, at: at, free: usage == nil}
		tr.keys.Expect(len(added))
		for _, slot := range added {
			f.addIfFits(slot)
		}
		f.finish(usage)
	}
}

// addItems returns the slots that the items get.
func (t *table) addItems(fresh *slots.Store, at *commitTime) []keys.Slot {
	adopted := t.items.Len() == 0
	if adopted {
		t.items = *fresh
	}
	added, now := make([]keys.Slot, 0, fresh.Len()), at.timestamp()
	for slot, stored := range fresh.All() {
		if !adopted {
			slot = t.items.Add(t.primary().keyOf(stored.Item), stored)
		}
		added = append(added, slot)
		t.countViolation(stored.Item, 1)
		if t.def.Options.TTL != "" {
			e, _ := t.primary().entryFor(stored.Item, stored.Size)
			t.addExpiry(e, now)
		}
	}
	return added
}

// treeLoader adds many new items to one tree.
type treeLoader struct {
	tree   *tree
	at     *commitTime // nil if the entries show at once, whatever the lag
	free   bool
	spent  float64
	census backend.Census
}

// addAllItems adds every item that the table has, unless ctx ends.
func (f *treeLoader) addAllItems(ctx context.Context) error {
	for slot := range f.tree.items.All() {
		if err := f.tree.keys.AwaitRoom(ctx, f.tree.items.Len()); err != nil {
			return err
		}
		f.addIfFits(slot)
	}
	return nil
}

// addIfFits counts the item in any case.
func (f *treeLoader) addIfFits(slot keys.Slot) {
	stored := f.tree.items.At(slot)
	key, partitionLen, fit := f.tree.appendKey(make([]byte, 0, keys.BufferSize), stored.Item)
	f.census.Count(fit)
	f.tree.countLeftOut(fit, 1)
	if fit == schema.Fits {
		f.add(key, entry{item: stored.Item, size: f.tree.sizeOf(stored.Item, stored.Size), partitionLen: partitionLen}, slot)
	}
}

// add takes the key apart from the entry, since it seldom needs memory of its own.
func (f *treeLoader) add(key []byte, e entry, slot keys.Slot) {
	tr, units := f.tree, capacity.WriteUnits(int(e.size))
	op := keys.Operation{Slot: slot, PartitionLen: e.partitionLen, Items: 1, Bytes: e.size}
	if !f.free {
		op.Units = uint16(units)
		f.spent += units
	}
	if f.at != nil && f.at.lagOf(tr) > 0 {
		e.key = string(key)
		tr.delay(&op, &entryChange{new: e, units: units}, f.at)
	}
	tr.size.Add(op.Growth())
	tr.keys.Add(key, op, tr.items.Len())
}

func (f *treeLoader) finish(usage *capacity.Usage) {
	f.tree.keys.Flush()
	f.tree.charge(f.spent, usage)
}
