package storage

import (
	"cmp"
	"context"
	"errors"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/rules/capacity"
	"github.com/keyql/keyql/value"
)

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
		b.staged = make(map[stagedKey]value.Item, len(request.Writes))
	}
	changes := make([]backend.Change, 0, len(request.Writes))
	for i := range request.Writes {
		change, err := s.stage(b, &request.Writes[i], request.Transaction)
		if err != nil {
			return nil, cmp.Or(s.chargeFailure(request, i, err, usage), error(&backend.ItemError{Position: i, Err: err}))
		}
		if change != (backend.Change{}) {
			changes = append(changes, change)
		}
	}
	if err := cmp.Or(ctx.Err(), s.checkCollections(b.edits)); err != nil {
		return nil, err
	}
	if err := s.spendWrites(b.edits, len(request.Writes) > 1, usage); err != nil {
		return nil, err
	}
	if err := s.log(func(r *records) { r.edits(b.edits) }); err != nil {
		return nil, err
	}
	s.catchUp()
	for i := range b.edits {
		s.apply(&b.edits[i], usage)
	}
	return changes, nil
}

// chargeFailure takes the table's units for a write whose condition failed, or for
// every write of its transaction. It returns an error if they are throttled.
func (s *store) chargeFailure(request *backend.Batch, failed int, cause error, usage *capacity.Usage) error {
	if !errors.Is(cause, diag.DuplicateKey) && !errors.Is(cause, diag.TransactionCancelled) {
		return nil
	}
	writes := request.Writes
	if !request.Transaction {
		writes = writes[failed : failed+1]
	}
	var edits []edit
	for _, w := range writes {
		if primary, err := s.tree(w.Table, nil); err == nil {
			given, _ := primary.entryFor(w.Item, w.Item.Size())
			old := given.holding(primary.table.items[given.key])
			edits = append(edits, edit{tree: primary, old: old, new: old, units: tableUnits(old, given, request.Transaction)})
		}
	}
	if err := s.spendWrites(edits, len(edits) > 1, usage); err != nil {
		return err
	}
	for i := range edits {
		s.apply(&edits[i], usage)
	}
	return nil
}

// stage works out one write. A write that matches nothing gives a zero Change.
func (s *store) stage(b *batch, w *backend.Write, transaction bool) (backend.Change, error) {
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
	stored, ok := b.staged[stagedKey{primary.table, given.key}]
	if !ok {
		stored = primary.table.items[given.key]
	}
	old, next := given.holding(stored), given
	switch {
	case w.Verb == backend.Insert && stored != "":
		return backend.Change{}, backend.Duplicate(def, w.Item)
	case puts:
	case stored == "" || !w.Condition.Holds(stored, w.Args):
		if transaction {
			return backend.Change{}, backend.NoMatch(w)
		}
		b.edits = append(b.edits, edit{tree: primary, old: old, new: old, units: tableUnits(old, entry{}, false)})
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
		b.staged[stagedKey{primary.table, given.key}] = next.item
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
