package storage_test

import (
	"context"
	"errors"
	"iter"
	"path/filepath"
	"slices"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/storage"
	"github.com/keyql/keyql/storage/internal/journal/journaltest"
	"github.com/keyql/keyql/value"
)

// seam is a store on the manual clock, used through the back end's own calls.
type seam struct {
	backend.Simulator
	t        *testing.T
	path     string // empty in memory
	disk     journaltest.Disk
	warnings []string
}

func seamInMemory(t *testing.T) *seam { return newSeam(t, "") }

func seamOnFile(t *testing.T) *seam { return newSeam(t, filepath.Join(t.TempDir(), "seam.db")) }

func newSeam(t *testing.T, path string) *seam {
	s := &seam{t: t, path: path}
	storage.UseDisk(t, &s.disk)
	s.open()
	return s
}

func (s *seam) open() {
	opened, err := storage.Open(
		storage.Options{Path: s.path, Warn: func(text string) { s.warnings = append(s.warnings, text) }},
	)
	s.must(err)
	s.t.Cleanup(func() { _ = opened.Close() })
	s.Simulator = opened.(backend.Simulator)
	s.Configure(func(settings *backend.Simulation) { settings.ManualClock = true })
}

func (s *seam) reopen() {
	s.disk.Fail()
	s.must(s.Close())
	s.open()
}

func (s *seam) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *seam) wantCode(err error, code diag.Code) {
	s.t.Helper()
	if !errors.Is(err, code) {
		s.t.Fatalf("got %v, want %s", err, code)
	}
}

func (s *seam) wantItems(got []value.Item, want ...value.Item) {
	s.t.Helper()
	if !slices.Equal(got, want) {
		s.t.Fatalf("got %d items, %.80s\nwant %d, %.80s", len(got), got, len(want), want)
	}
}

// numberKey returns a key whose first attribute is the partition's.
func numberKey(names ...string) schema.Key {
	key := schema.Key{Partitions: 1}
	for _, name := range names {
		key.Attributes = append(key.Attributes, schema.Attribute{Name: name, Kind: value.KindNumber})
	}
	return key
}

var globalByN = schema.Index{Name: "by_n", Key: numberKey("n"), Projection: schema.Projection{All: true}}

// create makes a table for the items of point.
func (s *seam) create(name string, indexes ...schema.Index) *schema.Table {
	s.must(
		s.CreateTable(
			s.t.Context(),
			&schema.Table{Definition: schema.Definition{Name: name, Key: numberKey("x", "y"), Indexes: indexes}},
		),
	)
	def, err := s.Describe(s.t.Context(), name)
	s.must(err)
	return def
}

func keyAt(x, y int) value.Item {
	return value.NewItem(
		value.Attribute{Name: "x", Value: value.Int(int64(x))},
		value.Attribute{Name: "y", Value: value.Int(int64(y))},
	)
}

func point(x, y, n int) value.Item { return keyAt(x, y).With("n", value.Int(int64(n))) }

// column returns so many points of one partition, in key order.
func column(x, count int) (items []value.Item) {
	for y := range count {
		items = append(items, point(x, y, y))
	}
	return items
}

func puts(table *schema.Table, items ...value.Item) (writes []backend.Write) {
	for _, item := range items {
		writes = append(writes, backend.Write{Verb: backend.Put, Table: table, Item: item})
	}
	return writes
}

func (s *seam) write(ctx context.Context, mode backend.Mode, writes ...backend.Write) error {
	_, err := s.Write(ctx, &backend.Batch{Writes: writes, Mode: mode}, &capacity.Usage{})
	return err
}

func (s *seam) tryPut(table *schema.Table, items ...value.Item) error {
	return s.write(s.t.Context(), backend.SkipFailures, puts(table, items...)...)
}

func (s *seam) put(table *schema.Table, items ...value.Item) {
	s.t.Helper()
	s.must(s.tryPut(table, items...))
}

func lookup(table *schema.Table, x, y int) backend.Lookup {
	return backend.Lookup{Table: table, Key: table.Key.Values(nil, keyAt(x, y)), Consistent: true}
}

func (s *seam) get(lookups ...backend.Lookup) []value.Item {
	s.t.Helper()
	var page backend.Page
	s.must(s.Get(s.t.Context(), &backend.Get{Lookups: lookups}, &page, &capacity.Usage{}))
	return page.Items
}

// readAll returns the items of all the pages.
func (s *seam) readAll(read backend.Read) (items []value.Item) {
	s.t.Helper()
	var page backend.Page
	for more := true; more; more = read.Advance(&page) {
		s.must(s.Read(s.t.Context(), &read, &page, &capacity.Usage{}))
		if read.Limit > 0 && page.Read > read.Limit {
			s.t.Fatalf("a page examined %d items, with a limit of %d", page.Read, read.Limit)
		}
		items = append(items, page.Items...)
	}
	return items
}

func (s *seam) scan(table *schema.Table) []value.Item {
	s.t.Helper()
	return s.readAll(backend.Read{Table: table, Consistent: true})
}

func (s *seam) checkIndexes(table *schema.Table) {
	s.t.Helper()
	checks, err := s.Check(s.t.Context(), table.Name, &capacity.Usage{})
	s.must(err)
	for _, check := range checks {
		if !check.OK {
			s.t.Fatalf("%s does not agree with %s", check.Index, table.Name)
		}
	}
}

// watchedContext calls a function whenever the store asks whether it has ended.
type watchedContext struct {
	context.Context
	asked func()
}

func (c watchedContext) Err() error {
	c.asked()
	return c.Context.Err()
}

func rowsOf(items ...value.Item) iter.Seq2[backend.Row, error] {
	return func(yield func(backend.Row, error) bool) {
		for i, item := range items {
			if !yield(backend.Row{Item: item, Line: 1 + i}, nil) {
				return
			}
		}
	}
}
