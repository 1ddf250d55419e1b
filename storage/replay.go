package storage

import (
	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/storage/internal/format"
	"github.com/keyql/keyql/storage/internal/journal"
	"github.com/keyql/keyql/storage/internal/keys"
	"github.com/keyql/keyql/storage/internal/slots"
	"github.com/keyql/keyql/value"
)

// replay gathers what a file's commits did to each table. The store is then
// filled once, with just the last version of each item.
type replay struct {
	tables  map[string]*replayedTable
	arena   keys.Arena
	streams *streams
	current *replayedTable // the one that the next items belong to
}

type replayedTable struct {
	def        *schema.Table
	definition int64 // the length of its record
	items      slots.Store
}

func newReplay(ss *streams) *replay { return &replay{tables: map[string]*replayedTable{}, streams: ss} }

// commit reads one payload.
func (r *replay) commit(payload []byte) error {
	r.current = nil
	return format.Decode(payload, r)
}

func (r *replay) Define(def *schema.Table, size int64) error {
	t := r.tables[def.Name]
	if t == nil {
		t = &replayedTable{def: def, items: slots.NewStore(def.Key)}
		r.tables[def.Name] = t
	}
	if !t.def.Key.Equal(def.Key) {
		return schema.TableExists(def.Name)
	}
	t.def, t.definition = def, size
	return nil
}

func (r *replay) Drop(table string) {
	delete(r.tables, table)
	r.current = nil
}

func (r *replay) Use(table string) { r.current = r.tables[table] }

func (r *replay) Put(item value.Item) error { return r.set(item, item) }

func (r *replay) Delete(key value.Item) error { return r.set(key, "") }

// set stores an item, or none, under the key that keyed has.
func (r *replay) set(keyed, item value.Item) error {
	if r.current == nil {
		return diag.New(diag.Corrupt, "an item belongs to no table")
	}
	e, fit := layout{def: r.current.def}.entryIn(&r.arena, keyed, 0)
	if fit != schema.Fits {
		return diag.New(diag.Corrupt, "an item has no valid key")
	}
	r.current.items.Set(e.key, slots.Measure(item))
	return nil
}

func (r *replay) Stream(info backend.Stream) { r.streams.set(info) }

func (r *replay) StreamRecord(label string, record format.StreamRecord) error {
	st := r.streams.find(label)
	if st == nil {
		return diag.New(diag.Corrupt, "a stream's record belongs to no stream")
	}
	st.add(record)
	return nil
}

// restore fills the store, and counts the records that are still live.
func (r *replay) restore(s *store) {
	at := &commitTime{simulation: s.simulation.Load()}
	for name, replayed := range r.tables {
		if def := replayed.def; def.Options.Stream != "" {
			s.streams.set(streamOf(def)) // a salvaged file may lack it
		}
		var itemBytes int64
		for _, stored := range replayed.items.All() {
			itemBytes += format.PutSize(stored.Item)
		}
		s.file.live.AddTable(name, replayed.definition, itemBytes)
		t := newTable(replayed.def)
		t.fill(&replayed.items, at, nil)
		t.describe(at.simulation)
		s.tables.Store(name, t)
	}
}

// Salvage copies the commits that come before a database file's damage into a
// file that must not yet exist. It never changes the damaged one.
func Salvage(damaged, fresh string) (journal.Salvaged, error) {
	return journal.Salvage(disk, damaged, fresh, newReplay(&streams{}).commit)
}
