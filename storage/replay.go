package storage

import (
	"encoding/json"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// replay gathers what a file's commits did to each table. The store is then
// filled once, with just the last version of each item.
type replay struct {
	tables  map[string]*replayedTable
	keys    slab
	streams *streams
}

type replayedTable struct {
	def        *schema.Table
	definition int64 // the length of its record
	items      shelf
}

func newReplay(ss *streams) *replay { return &replay{tables: map[string]*replayedTable{}, streams: ss} }

// commit reads one payload. It trusts nothing in it.
func (r *replay) commit(payload []byte) error {
	var current *replayedTable
	for len(payload) > 0 {
		tag, data, rest, err := cutRecord(payload)
		if err != nil {
			return err
		}
		payload = rest
		switch tag {
		case defineTag:
			err = r.define(data)
		case dropTag:
			delete(r.tables, string(data))
			current = nil
		case tableTag:
			current = r.tables[string(data)]
		case putTag, deleteTag:
			err = r.add(current, tag, value.Item(data))
		case streamTag:
			err = r.stream(data)
		case changeTag:
			err = r.change(value.Item(data))
		default:
			err = diag.New(diag.Corrupt, "a record has the unknown tag %#x", tag)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *replay) define(data []byte) error {
	var stored storedTable
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	def, err := stored.build()
	if err != nil {
		return err
	}
	t := r.tables[def.Name]
	if t == nil {
		t = &replayedTable{def: def, items: newShelf(def.Key)}
		r.tables[def.Name] = t
	}
	if !t.def.Key.Equal(def.Key) {
		return schema.TableExists(def.Name)
	}
	t.def, t.definition = def, int64(len(data))
	return nil
}

func (r *replay) add(t *replayedTable, tag byte, item value.Item) error {
	if t == nil {
		return diag.New(diag.Corrupt, "an item belongs to no table")
	}
	if err := item.Validate(); err != nil {
		return err
	}
	e, fit := layout{def: t.def}.entryIn(&r.keys, item, 0)
	if fit != schema.Fits {
		return diag.New(diag.Corrupt, "an item has no valid key")
	}
	if tag == deleteTag {
		e.item = ""
	}
	t.items.set(e.key, e.item)
	return nil
}

// restore fills the store, and counts the records that are still live.
func (r *replay) restore(s *store) {
	at := &moment{simulation: s.simulation.Load()}
	for name, replayed := range r.tables {
		if def := replayed.def; def.Options.Stream != "" {
			s.streams.set(streamOf(def)) // a salvaged file may lack it
		}
		run := recordRun{table: name, definition: replayed.definition}
		for _, item := range replayed.items.all() {
			run.growth += putSize(item)
		}
		s.file.live.count(run)
		t := newTable(replayed.def)
		t.fill(&replayed.items, at, nil)
		t.describe(at.simulation)
		s.tables.Store(name, t)
	}
}
