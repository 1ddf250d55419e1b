package storage

import (
	"cmp"
	"context"
	"slices"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/rules/capacity"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// arrivals is many items that are new to a table: in the order they came, and by key.
type arrivals struct {
	entries []entry
	items   map[string]value.Item
}

// Load reads all the rows before it takes the lock, and then stores all or none.
func (s *store) Load(ctx context.Context, request *backend.Load, usage *capacity.Usage) (int, error) {
	s.mu.Lock()
	primary, err := s.tree(request.Table, nil)
	s.mu.Unlock()
	if err != nil {
		return 0, err
	}
	read, err := readRows(request.Table, request.Rows)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return 0, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.recheck(primary.table, request.Table, read); err != nil {
		return 0, err
	}
	defer s.batch.reset()
	fresh, err := s.stageRows(primary.table, read, request.Replace)
	if err != nil {
		return 0, err
	}
	if err := s.checkLoad(primary.table, fresh.entries); err != nil {
		return 0, err
	}
	err = s.log(func(r *records) {
		r.edits(s.batch.edits)
		r.puts(primary.table.def.Name, fresh.entries)
	})
	if err != nil {
		return 0, err
	}
	s.catchUp()
	for i := range s.batch.edits {
		s.apply(&s.batch.edits[i], usage)
	}
	s.fillTable(primary.table, fresh, usage)
	return len(read.entries), nil
}

// recheck refuses rows that a change of the table, since they were read, has made wrong.
func (s *store) recheck(t *table, def *schema.Table, read rows) error {
	if s.tables[def.Name] != t {
		return diag.New(diag.TableNotFound, "%s was dropped during the import", def.Owner(nil))
	}
	for i := 0; t.def != def && i < len(read.entries); i++ {
		if err := t.def.CheckItem("", read.entries[i].item); err != nil {
			return &backend.ItemError{Position: read.lines[i], Err: err}
		}
	}
	return nil
}

// stageRows stages the rows that overwrite an item, and returns the others. It uses up their memory.
func (s *store) stageRows(t *table, read rows, replace bool) (arrivals, error) {
	if replace {
		slices.Reverse(read.entries) // so that of two rows with one key, the later is met first
	}
	fresh := arrivals{read.entries[:0], make(map[string]value.Item, len(read.entries))}
	for i, e := range read.entries {
		_, repeats := fresh.items[e.key]
		switch old := e.holding(t.items[e.key]); {
		case !replace && (repeats || old.item != ""):
			earlierLine := 0
			if repeats {
				earlierLine = read.lines[slices.IndexFunc(fresh.entries, func(other entry) bool { return other.key == e.key })]
			}
			return arrivals{}, &backend.ItemError{Position: read.lines[i], Err: backend.DuplicateRow(t.def, e.item, earlierLine)}
		case repeats:
			continue
		case old.item != "":
			s.batch.add(t, old, e, false)
		default:
			fresh.entries = append(fresh.entries, e)
		}
		fresh.items[e.key] = e.item
	}
	return fresh, nil
}
