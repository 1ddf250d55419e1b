package storage

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/schema"
)

// loaded is an item on its way into a table, and the line or record it came from.
type loaded struct {
	entry
	position int
}

func sortLoaded(rows []loaded) {
	slices.SortFunc(rows, func(a, b loaded) int {
		if order := strings.Compare(a.key, b.key); order != 0 {
			return order
		}
		return a.position - b.position
	})
}

// Load reads all the rows before it takes the lock, and then stores all or none.
func (s *store) Load(ctx context.Context, request *backend.Load, usage *capacity.Usage) (int, error) {
	s.mu.Lock()
	primary, err := s.tree(request.Table, nil)
	s.mu.Unlock()
	if err != nil {
		return 0, err
	}
	// Other sessions may change the table meanwhile, so the rows are placed by a copy.
	rows, err := readRows(request, &tree{table: &table{def: request.Table}})
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return 0, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.recheck(primary, request.Table, rows); err != nil {
		return 0, err
	}
	defer s.batch.reset()
	fresh, err := s.stageRows(primary, rows, request.Replace)
	if err != nil {
		return 0, err
	}
	if err := s.checkLoad(primary.table, fresh); err != nil {
		return 0, err
	}
	err = s.log(func(r *records) {
		r.edits(s.batch.edits)
		r.puts(primary.table.def.Name, fresh)
	})
	if err != nil {
		return 0, err
	}
	count := len(rows)
	s.catchUp()
	for i := range s.batch.edits {
		s.apply(&s.batch.edits[i], usage)
	}
	s.fillTable(primary.table, fresh, usage)
	return count, nil
}

func readRows(request *backend.Load, primary *tree) ([]loaded, error) {
	var rows []loaded
	for row, err := range request.Rows {
		if err != nil {
			return nil, err
		}
		if err := request.Table.CheckItem("", row.Item); err != nil {
			return nil, &backend.ItemError{Position: row.Line, Err: err}
		}
		e, _ := primary.entryFor(row.Item, row.Item.Size())
		rows = append(rows, loaded{e, row.Line})
	}
	sortLoaded(rows)
	return rows, nil
}

// recheck refuses rows that a change of the table, since they were read, has made wrong.
func (s *store) recheck(primary *tree, def *schema.Table, rows []loaded) error {
	if s.tables[def.Name] != primary.table {
		return diag.New(diag.TableNotFound, "%s was dropped during the import", def.Owner(nil))
	}
	for i := 0; primary.table.def != def && i < len(rows); i++ {
		if err := primary.table.def.CheckItem("", rows[i].item); err != nil {
			return &backend.ItemError{Position: rows[i].position, Err: err}
		}
	}
	return nil
}

// stageRows stages the sorted rows that overwrite an item, and returns the others.
func (s *store) stageRows(primary *tree, rows []loaded, replace bool) ([]entry, error) {
	fresh := make([]entry, 0, len(rows))
	var clash *loaded // the first in the file whose key is taken
	clashesWith := 0
	for i := range rows {
		row := &rows[i]
		repeats := i > 0 && rows[i-1].key == row.key
		old := row.holding(primary.table.items[row.key])
		switch {
		case !replace && (repeats || old.item != ""):
			if clash == nil || row.position < clash.position {
				if clash, clashesWith = row, 0; repeats {
					clashesWith = rows[i-1].position
				}
			}
		case i+1 < len(rows) && rows[i+1].key == row.key:
		case old.item != "":
			s.batch.add(primary.table, old, row.entry, false)
		default:
			fresh = append(fresh, row.entry)
		}
	}
	if clash != nil {
		return nil, &backend.ItemError{Position: clash.position, Err: backend.DuplicateRow(primary.table.def, clash.item, clashesWith)}
	}
	return fresh, nil
}
