package storage

import (
	"maps"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/rules/capacity"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// arrivals is many items on their way into a table, with distinct keys: in the order they came, and by key.
type arrivals struct {
	entries []entry // those that are new to the table
	items   map[string]value.Item
}

// fill stores many new items and their index entries, each tree's as one batch.
// Usage is nil when a file is replayed, which spends nothing.
func (t *table) fill(fresh arrivals, at *moment, usage *capacity.Usage) {
	for _, tr := range t.trees {
		f := filling{tree: tr, entries: fresh.entries}
		if tr.index != nil {
			f.entries = make([]entry, 0, len(fresh.entries))
			for _, e := range fresh.entries {
				f.place(e)
			}
		}
		if at.lagOf(tr) > 0 {
			f.finishLate(at, usage)
		} else {
			f.finish(usage)
		}
	}
	for _, e := range fresh.entries {
		t.countBreaker(e.item, 1)
	}
	if t.def.Options.TTL != "" {
		now := at.date()
		for _, e := range fresh.entries {
			t.noteExpiry(e, now)
		}
	}
	if len(t.items) == 0 {
		t.items = fresh.items
	} else {
		maps.Copy(t.items, fresh.items)
	}
}

// filling gathers the entries of many new items in one tree.
type filling struct {
	tree    *tree
	keys    slab
	entries []entry
	census  backend.Census
}

// place adds the index's entry for a table's entry if it fits, and counts it in any case.
func (f *filling) place(e entry) {
	e, fit := f.tree.entryIn(&f.keys, e.item, e.size)
	f.census.Count(fit)
	f.tree.countLeftOut(fit, 1)
	if fit == schema.Fits {
		f.entries = append(f.entries, e)
	}
}

// finish hands the entries to the tree.
func (f *filling) finish(usage *capacity.Usage) {
	operationFor := paidAddition
	if usage == nil {
		operationFor = freeAddition
	}
	spent := 0.0
	for _, e := range f.entries {
		op := operationFor(e)
		f.tree.size.Add(op.growth())
		spent += op.units
	}
	f.tree.addAll(f.entries, operationFor)
	f.charge(spent, usage)
}

// finishLate is finish for an index that lags, where each entry has to be sent on its way.
func (f *filling) finishLate(at *moment, usage *capacity.Usage) {
	tr, spent := f.tree, 0.0
	for _, e := range f.entries {
		op := paidAddition(e)
		tr.delay(&op, &entryChange{new: entry{item: op.item}, units: op.units}, at)
		if usage == nil {
			op.units = 0
		}
		tr.size.Add(op.growth())
		spent += op.units
		tr.add(op, tr.size.Items)
	}
	f.charge(spent, usage)
}

func (f *filling) charge(units float64, usage *capacity.Usage) {
	if units > 0 {
		usage.Add(capacity.Units{Table: f.tree.def.Name, Index: f.tree.name(), Write: units})
	}
}

func freeAddition(e entry) operation {
	return operation{key: e.key, item: e.item, partitionLen: e.partitionLen, items: 1, bytes: e.size}
}

func paidAddition(e entry) operation {
	op := freeAddition(e)
	op.units = capacity.WriteUnits(int(e.size))
	return op
}
