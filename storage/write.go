package storage

import (
	"context"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// edit is the change of one key in one tree. Either entry may be zero.
type edit struct {
	tree     *tree
	old, new entry
	units    float64
	stray    schema.Fit // if the item was left out of the tree for its values, and no longer is
	newStray schema.Fit // if it now is
}

// batch is a statement's changes, worked out but not yet made.
type batch struct {
	edits  []edit
	staged map[string]value.Item // by key, when there is more than one write
}

// reset keeps the memory of a small batch for the next.
func (b *batch) reset() {
	const small = 256
	if clear(b.edits); cap(b.edits) > small {
		b.edits = nil
	}
	b.edits, b.staged = b.edits[:0], nil
}

func (s *store) Write(ctx context.Context, request *backend.Batch, usage *capacity.Usage) ([]backend.Change, error) {
	if request.Transaction {
		if err := backend.CheckTransaction(request.Writes); err != nil {
			return nil, err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	b := &s.batch
	defer b.reset()
	if len(request.Writes) > 1 {
		b.staged = make(map[string]value.Item, len(request.Writes))
	}
	changes := make([]backend.Change, 0, len(request.Writes))
	for i := range request.Writes {
		change, err := s.stage(b, &request.Writes[i], request.Transaction, usage)
		if err != nil {
			return nil, &backend.ItemError{Position: i, Err: err}
		}
		if change != (backend.Change{}) {
			changes = append(changes, change)
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if err := s.log(func(r *records) { r.edits(b.edits) }); err != nil {
		return nil, err
	}
	for i := range b.edits {
		s.apply(&b.edits[i], usage)
	}
	return changes, nil
}

// stage works out one write. A write that matches nothing gives a zero Change.
func (s *store) stage(b *batch, w *backend.Write, transaction bool, usage *capacity.Usage) (backend.Change, error) {
	primary, err := s.tree(w.Table, nil)
	if err != nil {
		return backend.Change{}, err
	}
	def, puts := primary.table.def, w.Verb == backend.Insert || w.Verb == backend.Replace
	if puts {
		err = def.CheckItem("", w.Item)
	} else {
		err = def.CheckKey(w.Item)
	}
	if err != nil {
		return backend.Change{}, err
	}
	given, _ := primary.entryFor(w.Item, w.Item.Size())
	stored, ok := b.staged[given.key]
	if !ok {
		stored = s.data.get(given.key)
	}
	old, next := given.holding(stored), given
	switch {
	case w.Verb == backend.Insert && stored != "":
		usage.Add(capacity.Units{Table: def.Name, Write: tableUnits(old, given, transaction)})
		return backend.Change{}, backend.Duplicate(def, w.Item)
	case puts:
	case stored == "" || !w.Condition.Holds(stored, w.Args):
		if transaction {
			usage.Add(capacity.Units{Table: def.Name, Write: tableUnits(old, entry{}, true)})
			return backend.Change{}, backend.NoMatch(w)
		}
		b.edits = append(b.edits, edit{tree: primary, units: tableUnits(old, entry{}, false)})
		return backend.Change{}, nil
	case w.Verb == backend.Delete:
		next = entry{}
	default:
		updated, err := w.Update.Apply(stored, w.Args)
		if err == nil {
			err = def.CheckItem(stored, updated)
		}
		if err != nil {
			return backend.Change{}, err
		}
		next = given.holding(updated)
	}
	if b.staged != nil {
		b.staged[given.key] = next.item
	}
	b.add(primary.table, old, next, transaction)
	return backend.Change{Old: stored, New: next.item}, nil
}

// holding returns a table's entry with another item of the same key, or the zero entry for no item.
func (e entry) holding(item value.Item) entry {
	if item == "" {
		return entry{}
	}
	e.item, e.size = item, int32(item.Size())
	return e
}

func tableUnits(old, next entry, transaction bool) float64 {
	units := capacity.WriteUnits(int(max(old.size, next.size)))
	if transaction {
		return 2 * units
	}
	return units
}

// add stages the change of one item, in the table and in each index.
func (b *batch) add(t *table, old, next entry, transaction bool) {
	b.edits = append(b.edits, edit{tree: t.primary(), old: old, new: next, units: tableUnits(old, next, transaction)})
	for _, tr := range t.trees[1:] {
		e := edit{tree: tr}
		if old.item != "" {
			e.old, e.stray = tr.entryFor(old.item, int(old.size))
		}
		if next.item != "" {
			e.new, e.newStray = tr.entryFor(next.item, int(next.size))
		}
		switch {
		case e.old.key == "" && e.new.key == "":
		case e.old.key != e.new.key && e.old.key != "" && e.new.key != "":
			b.edits = append(b.edits, edit{tree: tr, old: e.old, units: capacity.WriteUnits(int(e.old.size))})
			e.old, e.units = entry{}, capacity.WriteUnits(int(e.new.size))
		case e.old.key != e.new.key || t.def.Entry(tr.index, old.item) != t.def.Entry(tr.index, next.item):
			e.units = capacity.WriteUnits(int(max(e.old.size, e.new.size)))
		}
		b.edits = append(b.edits, e)
	}
}

// apply makes an edit that has been checked and logged.
func (s *store) apply(e *edit, usage *capacity.Usage) {
	tr := e.tree
	tr.countStray(e.stray, -1)
	tr.countStray(e.newStray, 1)
	switch {
	case e.new.key != "":
		s.data.set(e.new.key, e.new.item)
	case e.old.key != "":
		s.data.delete(e.old.key)
	}
	growth := e.growth()
	tr.size.Items += growth.Items
	tr.size.Bytes += growth.Bytes
	if e.units > 0 {
		usage.Add(capacity.Units{Table: tr.table.def.Name, Index: tr.name(), Write: e.units})
	}
}

func (e *edit) growth() backend.Size {
	growth := backend.Size{Bytes: int64(e.new.size - e.old.size)}
	if e.new.key != "" {
		growth.Items++
	}
	if e.old.key != "" {
		growth.Items--
	}
	return growth
}
