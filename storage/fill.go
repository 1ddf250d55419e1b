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
		f := filling{tree: tr, ops: make([]operation, 0, len(fresh.entries))}
		for _, e := range fresh.entries {
			f.place(e)
		}
		for i := 0; at.lagOf(tr) > 0 && i < len(f.ops); i++ {
			op := &f.ops[i]
			tr.delay(op, &entryChange{new: entry{item: op.item}, units: op.units}, at)
		}
		f.finish(usage)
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

// filling gathers the operations that add many new items to one tree.
type filling struct {
	tree   *tree
	keys   slab
	ops    []operation
	census backend.Census
}

// place adds a table's entry if it fits the tree, and counts it in any case.
func (f *filling) place(e entry) {
	fit := schema.Fits
	if f.tree.index != nil {
		e, fit = f.tree.entryIn(&f.keys, e.item, e.size)
	}
	f.census.Count(fit)
	f.tree.countLeftOut(fit, 1)
	if fit == schema.Fits {
		f.ops = append(f.ops, operation{
			key: e.key, item: e.item, partitionLen: e.partitionLen, items: 1, bytes: e.size, units: capacity.WriteUnits(int(e.size)),
		})
	}
}

func (f *filling) finish(usage *capacity.Usage) {
	tr := f.tree
	spent := capacity.Units{Table: tr.def.Name, Index: tr.name()}
	for i := range f.ops {
		op := &f.ops[i]
		if usage == nil {
			op.units = 0
		}
		tr.size.Add(op.growth())
		spent.Write += op.units
	}
	tr.addAll(f.ops)
	if spent.Write > 0 {
		usage.Add(spent)
	}
}
