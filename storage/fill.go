package storage

import (
	"context"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/storage/internal/keys"
)

// addedItem is an item that a table has just taken.
type addedItem struct {
	slot keys.Slot
	size int32
}

// fill stores many items whose keys are new to the table, tree by tree. It may take over their store.
// Usage is nil when a file is replayed, which spends nothing.
func (t *table) fill(fresh *itemStore, at *commitTime, usage *capacity.Usage) {
	added := t.fillPrimary(fresh, at, usage)
	for _, tr := range t.trees[1:] {
		f := treeLoader{tree: tr, at: at, free: usage == nil}
		tr.keys.Expect(len(added))
		for _, item := range added {
			f.addIfFits(item)
		}
		f.finish(usage)
	}
}

func (t *table) fillPrimary(fresh *itemStore, at *commitTime, usage *capacity.Usage) []addedItem {
	adopted := t.items.len() == 0
	if adopted {
		t.items = *fresh
	}
	added, now := make([]addedItem, 0, fresh.len()), at.timestamp()
	f := treeLoader{tree: t.primary(), at: at, free: usage == nil}
	f.tree.keys.Expect(fresh.len())
	for slot, item := range fresh.all() {
		e, _ := f.tree.entryIn(&f.arena, item, int32(item.Size()))
		if !adopted {
			slot = t.items.add(e.key, item)
		}
		added = append(added, addedItem{slot, e.size})
		f.add(e, slot)
		t.countViolation(item, 1)
		if t.def.Options.TTL != "" {
			t.addExpiry(e, now)
		}
	}
	f.finish(usage)
	return added
}

// treeLoader adds many new items to one tree.
type treeLoader struct {
	tree   *tree
	at     *commitTime // nil if the entries show at once, whatever the lag
	free   bool
	arena  keys.Arena
	spent  float64
	census backend.Census
}

// addAllItems adds every item that the table has, unless ctx ends.
func (f *treeLoader) addAllItems(ctx context.Context) error {
	for slot, item := range f.tree.items.all() {
		if err := f.tree.keys.AwaitRoom(ctx, f.tree.items.len()); err != nil {
			return err
		}
		f.addIfFits(addedItem{slot, int32(item.Size())})
	}
	return nil
}

// addIfFits counts the item in any case.
func (f *treeLoader) addIfFits(item addedItem) {
	e, fit := f.tree.entryIn(&f.arena, f.tree.items.at(item.slot), item.size)
	f.census.Count(fit)
	f.tree.countLeftOut(fit, 1)
	if fit == schema.Fits {
		f.add(e, item.slot)
	}
}

func (f *treeLoader) add(e entry, slot keys.Slot) {
	tr, units := f.tree, capacity.WriteUnits(int(e.size))
	op := keys.Operation{Key: e.key, Slot: slot, PartitionLen: e.partitionLen, Items: 1, Bytes: e.size}
	if !f.free {
		op.Units = uint16(units)
		f.spent += units
	}
	if f.at != nil && f.at.lagOf(tr) > 0 {
		tr.delay(&op, &entryChange{new: e, units: units}, f.at)
	}
	tr.size.Add(op.Growth())
	tr.keys.Add(op, tr.items.len())
}

func (f *treeLoader) finish(usage *capacity.Usage) {
	f.tree.keys.Flush()
	if f.spent > 0 {
		usage.Add(capacity.Units{Table: f.tree.def.Name, Index: f.tree.name(), Write: f.spent})
	}
}
