package storage

import (
	"maps"
	"strings"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/rules/capacity"
	"github.com/keyql/keyql/internal/schema"
)

// fillTable stores many new items and their index entries, each tree's as one batch.
// Usage is nil when a file is replayed, which spends nothing.
func (s *store) fillTable(t *table, fresh arrivals, usage *capacity.Usage) {
	for _, tr := range t.trees {
		steps, _ := tr.place(fresh.entries)
		for i := 0; s.lagOf(tr) > 0 && i < len(steps); i++ {
			s.delay(&edit{tree: tr, new: entry{key: steps[i].key, item: steps[i].item}, units: steps[i].units})
		}
		tr.fill(steps, usage)
	}
	if len(t.items) == 0 {
		t.items = fresh.items
	} else {
		maps.Copy(t.items, fresh.items)
	}
}

// slab packs the keys of a bulk load, which are many and small, into a few large
// allocations. That saves their padding, and the collector most of its work.
type slab struct{ strings.Builder }

// keep returns the key as a string; a nil slab gives it an allocation of its own.
func (s *slab) keep(key []byte) string {
	const size = 16 << 10
	if s == nil {
		return string(key)
	}
	if s.Cap()-s.Len() < len(key) {
		room := max(len(key), min(2*s.Cap(), size))
		s.Reset()
		s.Grow(room)
	}
	s.Write(key)
	return s.String()[s.Len()-len(key):]
}

// place returns the steps that add the items that fit the tree, and counts the others.
func (tr *tree) place(items []entry) ([]step, backend.Census) {
	var census backend.Census
	var keys slab
	steps := make([]step, 0, len(items))
	for _, e := range items {
		fit := schema.Fits
		if tr.index != nil {
			e, fit = tr.entryIn(&keys, e.item, int(e.size))
		}
		census.Count(fit)
		if tr.countStray(fit, 1); fit == schema.Fits {
			insertion := edit{new: e, units: capacity.WriteUnits(int(e.size))}
			steps = append(steps, insertion.step())
		}
	}
	return steps, census
}

func (tr *tree) fill(steps []step, usage *capacity.Usage) {
	spent := capacity.Units{Table: tr.table.def.Name, Index: tr.name()}
	for i := range steps {
		if tr.size.Add(steps[i].size()); usage == nil {
			steps[i].units = 0
		}
		spent.Write += steps[i].units
	}
	if tr.addAll(steps); spent.Write > 0 {
		usage.Add(spent)
	}
}
