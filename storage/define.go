package storage

import (
	"context"
	"slices"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/rules/capacity"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

func (s *store) CreateTable(ctx context.Context, definition *schema.Table) error {
	noRows := func(func(backend.Row, error) bool) {}
	_, err := s.CreateAll(ctx, []backend.Load{{Table: definition, Rows: noRows}}, &capacity.Usage{})
	return err
}

func (s *store) CreateAll(ctx context.Context, loads []backend.Load, usage *capacity.Usage) (count int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.checkOpen(); err != nil {
		return 0, err
	}
	tables, items := make([]*table, len(loads)), make([]arrivals, len(loads))
	for i := range loads {
		if tables[i], items[i], err = s.stageTable(&loads[i]); err != nil {
			return 0, err
		}
	}
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	err = s.log(func(r *records) {
		for i, t := range tables {
			r.define(t.def)
			r.puts(t.def.Name, items[i].entries)
		}
	})
	if err != nil {
		return 0, err
	}
	s.catchUp()
	for i, t := range tables {
		s.tables[t.def.Name] = t
		s.fillTable(t, items[i], usage)
		count += len(items[i].entries)
	}
	return count, nil
}

// stageTable checks a new table and its items, without adding them to the store.
func (s *store) stageTable(load *backend.Load) (*table, arrivals, error) {
	if s.tables[load.Table.Name] != nil {
		return nil, arrivals{}, schema.TableExists(load.Table.Name)
	}
	def, err := schema.Build(*load.Table)
	if err != nil {
		return nil, arrivals{}, err
	}
	if err := def.CheckGlobalQuota(s.settings.GSIQuota); err != nil {
		return nil, arrivals{}, err
	}
	t := newTable(def)
	read, err := readRows(def, load.Rows)
	if err != nil {
		return nil, arrivals{}, err
	}
	items, err := s.stageRows(t, read, load.Replace)
	if err != nil {
		return nil, arrivals{}, err
	}
	return t, items, s.checkLoad(t, items.entries)
}

func (s *store) DropTable(_ context.Context, name string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	t, err := s.table(name)
	if err != nil {
		return err
	}
	if err := s.log(func(r *records) { r.drop(name) }); err != nil {
		return err
	}
	t.drop()
	delete(s.tables, name)
	return nil
}

// alter logs and applies a change of a table's definition, and drops the entries of an index that goes.
func (s *store) alter(name string, change func(*schema.Table) (*schema.Table, error)) (*table, error) {
	t, err := s.table(name)
	if err != nil {
		return nil, err
	}
	def, err := change(t.def)
	if err != nil {
		return nil, err
	}
	if err := s.log(func(r *records) { r.define(def) }); err != nil {
		return nil, err
	}
	for _, tr := range t.trees {
		from, to := tr.throughput(), def.Throughput
		if tr.global() {
			index := def.Index(tr.name())
			if index == nil {
				tr.drop()
				continue
			}
			to = index.Throughput
		}
		if from != to {
			tr.reads.rescale(s.clock.now(), from.Read, to.Read)
			tr.writes.rescale(s.clock.now(), from.Write, to.Write)
		}
	}
	t.define(def)
	return t, nil
}

func (s *store) CreateIndex(_ context.Context, name string, index schema.Index, usage *capacity.Usage) (*backend.Census, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t, err := s.alter(name, func(def *schema.Table) (*schema.Table, error) {
		grown, err := def.AddIndex(index)
		if err != nil {
			return nil, err
		}
		return grown, grown.CheckGlobalQuota(s.settings.GSIQuota)
	})
	if err != nil {
		return nil, err
	}
	tr := t.tree(index.Name)
	steps, census := tr.place(t.all())
	tr.fill(steps, usage) // a backfill takes its own time, not the lag
	tr.backfill = backfill{s.clock.now(), s.settings.BackfillTime}
	return &census, nil
}

// all returns the table's items, with their sizes.
func (t *table) all() []entry {
	items := make([]entry, 0, len(t.items))
	t.primary().settled().entries.each(allKeys, false, func(key string, item value.Item) bool {
		items = append(items, entry{key: key, item: item, size: int32(item.Size())})
		return true
	})
	return items
}

func (s *store) DropIndex(_ context.Context, name, index string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, err := s.alter(name, func(def *schema.Table) (*schema.Table, error) { return def.DropIndex(index) })
	return err
}

func (s *store) SetThroughput(_ context.Context, name, index string, throughput schema.Throughput) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, err := s.alter(name, func(def *schema.Table) (*schema.Table, error) { return def.WithThroughput(index, throughput) })
	return err
}

// Check rebuilds each index from the table, and compares it with what is stored.
func (s *store) Check(_ context.Context, name string, _ *capacity.Usage) ([]backend.IndexCheck, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t, err := s.table(name)
	if err != nil {
		return nil, err
	}
	var checks []backend.IndexCheck
	items := t.all()
	whole := len(items) == len(t.items) && !slices.ContainsFunc(items, func(e entry) bool { return t.items[e.key] != e.item })
	for _, tr := range t.trees[1:] {
		rebuilt := tree{table: t, index: tr.index}
		want, census := rebuilt.place(items)
		sortSteps(want)
		ok := whole && rebuilt.mistyped == tr.mistyped && rebuilt.missized == tr.missized
		tr.settled().entries.each(allKeys, false, func(key string, item value.Item) bool {
			if ok = ok && len(want) > 0 && want[0].key == key && want[0].item == item; ok {
				rebuilt.size.Add(want[0].size())
				want = want[1:]
			}
			return ok
		})
		checks = append(checks, backend.IndexCheck{Index: tr.name(), OK: ok && len(want) == 0 && rebuilt.size == tr.size, Census: census})
	}
	return checks, nil
}
