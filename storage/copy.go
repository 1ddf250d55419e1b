package storage

import (
	"context"
	"slices"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/storage/internal/keys"
	"github.com/keyql/keyql/value"
)

// contents is a copy of all that a store holds, at one time.
// Items and runs of keys are strings, so it shares their bytes with the store.
type contents struct {
	tables     []*table // in the order of their names
	streams    []*stream
	simulation simulation
}

func (s *store) Copy(readOnly bool) (backend.Simulator, error) {
	copied, err := s.copyContents()
	if err != nil {
		return nil, err
	}

	other := &store{readOnly: readOnly}
	copied.simulation.durable = false
	other.simulation.Store(&copied.simulation)
	other.adopt(copied)
	return other, nil
}

func (s *store) Restore(ctx context.Context, from backend.Simulator) error {
	switch {
	case s.readOnly:
		return fault.Cause{Reason: fault.ReadOnly}.Err()
	case s.file != nil:
		return diag.New(diag.Unsupported, "the tables of a database file cannot be replaced")
	}
	copied, err := from.(*store).copyContents()
	if err != nil {
		return err
	}

	if err := s.replaceContents(ctx, copied); err != nil {
		freeAll(copied.tables)
		return err
	}
	return nil
}

func (s *store) copyContents() (*contents, error) {
	s.creating.Lock()
	defer s.creating.Unlock()
	if err := s.checkOpen(); err != nil {
		return nil, err
	}

	tables := s.sortedTables()
	lockAll(tables)
	defer unlockAll(tables)

	copied := &contents{simulation: *s.simulation.Load()}
	for _, t := range tables {
		if !t.dropped {
			copied.tables = append(copied.tables, t.clone(&copied.simulation))
		}
	}
	for _, st := range s.streams.readable(copied.simulation.agingDate()) {
		copied.streams = append(copied.streams, st.clone())
	}
	return copied, nil
}

// replaceContents holds every lock, so a request finds either the old tables or the new.
// One that was waiting for an old table finds it dropped, and looks again.
func (s *store) replaceContents(ctx context.Context, copied *contents) error {
	s.creating.Lock()
	defer s.creating.Unlock()
	if err := s.checkOpen(); err != nil {
		return err
	}
	s.configuring.Lock()
	defer s.configuring.Unlock()

	old := s.sortedTables()
	for _, t := range old {
		if err := t.lockWrites(ctx); err != nil {
			return err
		}
		defer t.unlockWrites()
	}
	both := slices.Concat(old, copied.tables)
	lockAll(both)
	defer unlockAll(both)

	// Otherwise items and stream records that were young then might be gone as soon as they were back.
	if sim := *s.simulation.Load(); sim.ManualClock {
		sim.origin = copied.simulation.date().Round(0).Add(-sim.elapsed)
		s.simulation.Store(&sim)
	}
	s.adopt(copied)
	for _, t := range old {
		s.tables.CompareAndDelete(t.name, t)
	}
	freeAll(old)
	return nil
}

// adopt takes over the streams, in place of all others, and the tables, in place of any with their names.
func (s *store) adopt(copied *contents) {
	s.streams.replace(copied.streams)
	for _, t := range copied.tables {
		s.tables.Store(t.name, t)
	}
}

func freeAll(tables []*table) {
	for _, t := range tables {
		t.free()
	}
}

// clone needs the table's data locked.
func (t *table) clone(sim *simulation) *table {
	clone := newTable(t.def)
	clone.items = t.items.Clone()
	clone.promises = slices.Clone(t.promises)
	clone.expiries = t.expiries.Clone()
	clone.nextExpiry.Store(t.nextExpiry.Load())
	for i, tr := range t.trees {
		clone.trees[i].copyEntries(tr)
	}
	clone.describe(sim)
	return clone
}

// copyEntries gives an empty tree what another will have once its delayed writes have arrived.
func (tr *tree) copyEntries(from *tree) {
	tr.keys = from.keys.Clone()
	tr.size, tr.mistyped, tr.missized = from.size, from.mistyped, from.missized

	present := make(map[string]value.Item, len(from.lag.keys))
	from.lag.present.Each(keys.All, keys.Ascending, func(key string, item value.Item) bool {
		present[key] = item
		return true
	})
	for key, lagging := range from.lag.keys {
		tr.keys.Add([]byte(key), lagging.arrival(present[key]), tr.items.Len())
	}
	tr.keys.Flush()
}

func (st *stream) clone() *stream {
	st.mu.Lock()
	defer st.mu.Unlock()
	return &stream{info: st.info, records: slices.Clone(st.records), bytes: st.bytes}
}

func (ss *streams) replace(all []*stream) {
	ss.mu.Lock()
	defer ss.mu.Unlock()

	ss.all = all
	ss.bytes.Store(0)
	for _, st := range all {
		st.total = &ss.bytes
		ss.bytes.Add(st.bytes)
	}
}
