package storage

import (
	"cmp"
	"context"
	"slices"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/background"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/storage/internal/format"
	"github.com/keyql/keyql/storage/internal/slots"
)

func (s *store) CreateTable(ctx context.Context, definition *schema.Table) error {
	noRows := func(func(backend.Row, error) bool) {}
	_, err := s.CreateAll(ctx, []backend.Load{{Table: definition, Rows: noRows}}, &capacity.Usage{})
	return err
}

func (s *store) CreateAll(ctx context.Context, loads []backend.Load, usage *capacity.Usage) (count int, err error) {
	s.creating.Lock()
	defer s.creating.Unlock()
	tables, items := make([]*table, len(loads)), make([]*slots.Store, len(loads))
	for i, load := range loads {
		if slices.ContainsFunc(tables[:i], func(t *table) bool { return t.name == load.Table.Name }) {
			return 0, schema.TableExists(load.Table.Name)
		}
		tables[i], items[i], err = s.stageTable(load)
		if err != nil {
			return 0, err
		}
	}
	if err := cmp.Or(s.checkOpen(), ctx.Err()); err != nil {
		return 0, err
	}
	c := commit{store: s, tables: tables} // nobody else can reach them yet
	for i, t := range tables {
		c.publishDefinition(nil, t.def)
		c.publishInserts(t.def, items[i])
	}
	record := func(p *format.Payload) {
		for i, t := range tables {
			p.Define(t.def)
			recordInserts(p, t.name, items[i])
		}
	}
	err = c.logAndApply(record, func(at *commitTime) {
		for i, t := range tables {
			t.fill(items[i], at, usage)
			count += items[i].Len()
		}
		for _, t := range tables {
			s.tables.Store(t.name, t)
		}
	})
	return count, err
}

// stageTable checks a new table and its items, without adding them to the store.
func (s *store) stageTable(load backend.Load) (*table, *slots.Store, error) {
	if s.find(load.Table.Name) != nil {
		return nil, nil, schema.TableExists(load.Table.Name)
	}
	def, err := load.Table.Checked()
	if err != nil {
		return nil, nil, err
	}
	if err := def.CheckGlobalQuota(s.Simulation().GSIQuota); err != nil {
		return nil, nil, err
	}
	def.Created = s.Now()
	load.Table = def
	in, err := readRows(&load, nil)
	if err != nil {
		return nil, nil, err
	}
	t, items := newTable(def), &in.items
	trial := commit{store: s, tables: []*table{t}}
	return t, items, trial.checkCollections(items)
}

func (s *store) DropTable(ctx context.Context, name string) error {
	s.expire(ctx, name)
	c, t, err := s.beginExclusive(ctx, name)
	if err != nil {
		return err
	}
	defer c.end()
	if err := t.def.CheckDroppable(); err != nil {
		return err
	}
	c.publishDefinition(t.def, nil)
	return c.logAndApply(func(p *format.Payload) { p.Drop(name) }, func(*commitTime) {
		s.tables.Delete(name)
		t.free()
	})
}

// Truncate is logged as the table's drop and its definition, which every version of the file can hold.
func (s *store) Truncate(ctx context.Context, name string) (int, error) {
	s.expire(ctx, name)
	c, t, err := s.beginExclusive(ctx, name)
	if err != nil {
		return 0, err
	}
	defer c.end()

	count := t.items.Len()
	c.publishRemovals(t.def, &t.items)
	record := func(p *format.Payload) {
		p.Drop(name)
		p.Define(t.def)
	}
	if err := c.logAndApply(record, func(*commitTime) { t.empty() }); err != nil {
		return 0, err
	}
	return count, nil
}

// empty removes every item, and every write that is on its way.
func (t *table) empty() {
	t.items = slots.NewStore(t.def.Key)
	for _, tr := range t.trees {
		tr.free()
		tr.size, tr.mistyped, tr.missized = backend.Size{}, 0, 0
	}
	for i := range t.promises {
		t.promises[i].violations = 0
	}
	t.expiries.Close()
	t.nextExpiry.Store(never)
}

func (s *store) Alter(ctx context.Context, name string, change func(*schema.Table) (*schema.Table, error)) error {
	return s.alter(ctx, name, func(t *table) (*schema.Table, error) { return change(t.described.Load()) })
}

// alter is Alter for a change that may look at the items.
func (s *store) alter(ctx context.Context, name string, change func(*table) (*schema.Table, error)) error {
	s.expire(ctx, name)
	c, t, err := s.beginExclusive(ctx, name)
	if err != nil {
		return err
	}
	defer c.end()
	def, err := change(t)
	if err != nil {
		return err
	}
	def = new(*def) // the change may have returned one that is shared
	c.publishDefinition(t.def, def)
	return c.logAndApply(func(p *format.Payload) { p.Define(def) }, func(at *commitTime) { t.redefine(def, at) })
}

// redefine is define for a table in use.
func (t *table) redefine(def *schema.Table, at *commitTime) {
	before := map[*tree]schema.Throughput{}
	for _, tr := range t.trees {
		before[tr] = tr.throughput()
	}
	otherTTL := def.Options.TTL != t.def.Options.TTL
	t.define(def)
	if otherTTL {
		t.rebuildExpiries(at.timestamp())
	}
	for _, tr := range t.trees {
		if from, to := before[tr], tr.throughput(); from != to {
			tr.reads.whole.rescale(at.now(), from.Read, to.Read)
			tr.writes.whole.rescale(at.now(), from.Write, to.Write)
		}
	}
	t.describe(at.simulation)
}

func (s *store) CreateIndex(
	ctx context.Context, name string, index schema.Index, usage *capacity.Usage,
) (*backend.Census, error) {
	s.expire(ctx, name)
	c, t, err := s.beginExclusive(ctx, name)
	if err != nil {
		return nil, err
	}
	defer c.end()
	def, err := t.described.Load().AddIndex(index)
	if err != nil {
		return nil, err
	}
	if err := def.CheckGlobalQuota(s.Simulation().GSIQuota); err != nil {
		return nil, err
	}
	if index.KeysTogether {
		if err := t.checkPromise(ctx, def, schema.Promise{KeysTogether: index.Name}); err != nil {
			return nil, err
		}
	}
	tr := newTree(layout{def, def.Index(index.Name)}, &t.items)
	f := treeLoader{tree: tr} // a backfill takes its own time, not the lag
	err = f.addAllItems(ctx)
	if err == nil {
		err = c.logAndApply(func(p *format.Payload) { p.Define(def) }, func(at *commitTime) {
			f.finish(usage)
			tr.backfill = backfill{at.now(), at.BackfillTime}
			t.trees = append(t.trees, tr)
			t.redefine(def, at)
		})
	}
	if err != nil {
		background.Start("freeing an unfinished index", tr.free) // which first waits for a batch
		return nil, err
	}
	return &f.census, nil
}

func (s *store) DropIndex(ctx context.Context, name, index string) error {
	return s.Alter(ctx, name, func(def *schema.Table) (*schema.Table, error) { return def.DropIndex(index) })
}

func (s *store) SetThroughput(ctx context.Context, name, index string, throughput schema.Throughput) error {
	return s.Alter(ctx, name, func(def *schema.Table) (*schema.Table, error) {
		return def.WithThroughput(index, throughput)
	})
}

func (s *store) SetOptions(ctx context.Context, name string, change func(*schema.Options)) error {
	return s.Alter(ctx, name, func(def *schema.Table) (*schema.Table, error) {
		options := def.Options
		change(&options)
		return def.WithOptions(options)
	})
}
