package storage

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// replay gathers what a file's commits did to each table. The store is then
// filled once, with just the last version of each item.
type replay struct {
	store *store
	keys  slab
	rows  map[*table]pile // a deletion is a row without an item
}

func newReplay(s *store) *replay { return &replay{store: s, rows: map[*table]pile{}} }

// commit reads one payload. It trusts nothing in it.
func (r *replay) commit(payload []byte) error {
	var current *table
	for len(payload) > 0 {
		tag, data, rest, err := cutRecord(payload)
		if err != nil {
			return err
		}
		switch payload = rest; tag {
		case defineTag:
			err = r.define(data)
		case dropTag:
			delete(r.rows, r.store.tables[string(data)])
			delete(r.store.tables, string(data))
			current = nil
		case tableTag:
			current = r.store.tables[string(data)]
		case putTag, deleteTag:
			err = r.add(current, value.Item(data), tag == deleteTag)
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
	switch t := r.store.tables[def.Name]; {
	case t == nil:
		r.store.tables[def.Name] = newTable(def)
	case t.def.Key.Equal(def.Key):
		t.define(def)
	default:
		return schema.TableExists(def.Name)
	}
	return nil
}

func (r *replay) add(t *table, item value.Item, deleted bool) error {
	if t == nil {
		return diag.New(diag.Corrupt, "an item belongs to no table")
	}
	if err := item.Validate(); err != nil {
		return err
	}
	e, fit := t.primary().entryIn(&r.keys, item, item.Size())
	if fit != schema.Fits {
		return diag.New(diag.Corrupt, "an item has no valid key")
	}
	if deleted {
		e.item = ""
	}
	r.rows[t] = r.rows[t].with(e)
	return nil
}

// restore fills the store, and counts the records that are still live.
func (r *replay) restore(live *liveBytes) {
	for t, gathered := range r.rows {
		rows := slices.Concat(gathered...)
		delete(r.rows, t)
		slices.Reverse(rows) // so that an item's last version is met first
		fresh := arrivals{rows[:0], make(map[string]value.Item, len(rows))}
		var bytes int64
		for _, e := range rows {
			if _, later := fresh.items[e.key]; later {
				continue
			}
			if fresh.items[e.key] = e.item; e.item != "" {
				fresh.entries = append(fresh.entries, e)
				bytes += putSize(e.item)
			}
		}
		maps.DeleteFunc(fresh.items, func(_ string, item value.Item) bool { return item == "" })
		live.add(t.def.Name, bytes)
		r.store.fillTable(t, fresh, nil)
	}
}
