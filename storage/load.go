package storage

import (
	"cmp"
	"context"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/value"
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
	if err := c.stageLoad(t, in); err != nil {
		return 0, err
	}
	fresh := &in.items
	if err := c.checkCollections(fresh); err != nil {
		return 0, err
	}
	c.publishArrivals(t.def, fresh)
	record := func(r *records) {
		r.changes(c.changes)
		r.puts(t.name, fresh)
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
	return in.stored, nil
}

// stageLoad checks the rows against what others have done while they were read.
// It stages those that overwrite an item, and leaves only the others in the intake.
func (c *commit) stageLoad(t *table, in *intake) error {
	if _, err := t.treeFor(in.Table, nil); err != nil {
		return err
	}
	redefined := in.Table != t.described.Load()
	if !redefined && t.items.len() == 0 {
		return nil
	}
	for place, item := range in.items.all() {
		var err error
		if redefined {
			err = t.def.CheckItemAndPromises("", item)
		}
		if err == nil {
			err = c.stageOverwrite(t, in, item)
		}
		if err != nil {
			return backend.AboutItem(*in.lines.at(place), err)
		}
	}
	return nil
}

// stageOverwrite does nothing for an item whose key is new to the table.
func (c *commit) stageOverwrite(t *table, in *intake, item value.Item) error {
	given, _ := t.primary().entryFor(item, 0)
	old := given.holding(t.items.get(given.key))
	switch {
	case old.item == "":
		return nil
	case in.PassOver:
		in.stored--
	case in.Replace:
		e := given.holding(item)
		c.changes = append(c.changes, itemChange{table: t, old: old, new: e, units: capacity.WriteUnits(int(max(old.size, e.size)))})
	default:
		return in.KeyTaken(item, 0)
	}
	in.items.set(given.key, "")
	return nil
}
