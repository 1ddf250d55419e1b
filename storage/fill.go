package storage

import (
	"context"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/schema"
)

// shelved is an item that a table has just taken.
type shelved struct {
	place slot
	size  int32
}

// fill stores many items whose keys are new to the table, tree by tree. It uses up their shelf.
// Usage is nil when a file is replayed, which spends nothing.
func (t *table) fill(fresh *shelf, at *moment, usage *capacity.Usage) {
	added := t.fillPrimary(fresh, at, usage)
	for _, tr := range t.trees[1:] {
		f := filling{tree: tr, at: at, free: usage == nil}
		tr.expect(len(added))
		for _, item := range added {
			f.addIfFits(item)
		}
		f.finish(usage)
	}
}

func (t *table) fillPrimary(fresh *shelf, at *moment, usage *capacity.Usage) []shelved {
	adopted := t.items.len() == 0
	if adopted {
		t.items = *fresh
	}
	added, now := make([]shelved, 0, fresh.len()), at.stamp()
	f := filling{tree: t.primary(), at: at, free: usage == nil}
	f.tree.expect(fresh.len())
	for place, item := range fresh.all() {
		e, _ := f.tree.entryIn(&f.keys, item, int32(item.Size()))
		if !adopted {
			place = t.items.add(e.key, item)
		}
		added = append(added, shelved{place, e.size})
		f.add(e, place)
		t.countBreaker(item, 1)
		if t.def.Options.TTL != "" {
			t.noteExpiry(e, now)
		}
	}
	f.finish(usage)
	return added
}

// filling adds many new items to one tree.
type filling struct {
	tree   *tree
	at     *moment // nil if the entries show at once, whatever the lag
	free   bool
	keys   slab
	spent  float64
	census backend.Census
}

// addShelf adds every item that the table has, unless ctx ends.
func (f *filling) addShelf(ctx context.Context) error {
	for place, item := range f.tree.items.all() {
		if err := f.tree.awaitRoom(ctx, f.tree.items.len()); err != nil {
			return err
		}
		f.addIfFits(shelved{place, int32(item.Size())})
	}
	return nil
}

// addIfFits counts the item in any case.
func (f *filling) addIfFits(item shelved) {
	e, fit := f.tree.entryIn(&f.keys, f.tree.items.at(item.place), item.size)
	f.census.Count(fit)
	f.tree.countLeftOut(fit, 1)
	if fit == schema.Fits {
		f.add(e, item.place)
	}
}

func (f *filling) add(e entry, place slot) {
	tr, units := f.tree, capacity.WriteUnits(int(e.size))
	op := operation{key: e.key, slot: place, partitionLen: e.partitionLen, items: 1, bytes: e.size}
	if !f.free {
		op.units = uint16(units)
		f.spent += units
	}
	if f.at != nil && f.at.lagOf(tr) > 0 {
		tr.delay(&op, &entryChange{new: e, units: units}, f.at)
	}
	tr.size.Add(op.growth())
	tr.add(op, tr.items.len())
}

func (f *filling) finish(usage *capacity.Usage) {
	f.tree.flush()
	if f.spent > 0 {
		usage.Add(capacity.Units{Table: f.tree.def.Name, Index: f.tree.name(), Write: f.spent})
	}
}
