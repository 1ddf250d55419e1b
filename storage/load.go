package storage

import (
	"cmp"
	"context"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/rules/capacity"
	"github.com/keyql/keyql/internal/rules/fault"
)

// Load reads all the rows before it takes the table's turn, and then stores all or none.
func (s *store) Load(ctx context.Context, request *backend.Load, usage *capacity.Usage) (int, error) {
	s.expire(ctx, request.Table.Name)
	target, err := s.table(request.Table.Name)
	if err != nil {
		return 0, err
	}
	in, err := readRows(request, target)
	err = cmp.Or(err, ctx.Err())
	if err != nil {
		return 0, err
	}
	c, t, err := s.beginAlone(ctx, target.name)
	if err != nil {
		return 0, err
	}
	defer c.end()
	if t != target {
		return 0, fault.Cause{Reason: fault.TableReplaced, Owner: request.Table.Owner(nil)}.Err()
	}
	fresh, err := c.stageLoad(t, in)
	if err != nil {
		return 0, err
	}
	if err := c.checkCollections(fresh.entries); err != nil {
		return 0, err
	}
	c.publishArrivals(t.def, fresh.entries)
	record := func(r *records) {
		r.changes(c.changes)
		r.puts(t.name, fresh.entries)
	}
	err = c.make(record, func(at *moment) {
		for i := range c.changes {
			c.changes[i].apply(at, usage)
		}
		t.fill(fresh, at, usage)
	})
	if err != nil {
		return 0, err
	}
	return in.rows, nil
}

// stageLoad checks the rows against what others have done while they were read.
// It stages those that overwrite an item, and returns the others.
func (c *commit) stageLoad(t *table, in *intake) (arrivals, error) {
	if _, err := t.treeFor(in.Table, nil); err != nil {
		return arrivals{}, err
	}
	rows, redefined := in.arrivals(), in.Table != t.described.Load()
	fresh := arrivals{rows.entries[:0], rows.items}
	for i, e := range rows.entries {
		if redefined {
			if err := t.def.CheckItemAndPromises("", e.item); err != nil {
				return arrivals{}, backend.AboutItem(in.lines.at(i), err)
			}
		}
		switch old := e.holding(t.items[e.key]); {
		case old.item == "":
			fresh.entries = append(fresh.entries, e)
		case in.PassOver:
			delete(fresh.items, e.key)
			in.rows--
		case in.Replace:
			c.changes = append(c.changes, itemChange{table: t, old: old, new: e, units: capacity.WriteUnits(int(max(old.size, e.size)))})
		default:
			return arrivals{}, backend.AboutItem(in.lines.at(i), in.KeyTaken(e.item, 0))
		}
	}
	return fresh, nil
}
