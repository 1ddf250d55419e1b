// Package storage is the embedded back end: DynamoDB's tables and indexes in memory,
// made durable by a checksummed log.
//
// Every change goes the same way: it is worked out and checked in full, then
// logged, and only then applied, which cannot fail. So a failed statement changes nothing.
//
// A write starts in write.go and ends in commit.go; a read is in get.go or read.go. Package keys
// keeps keys in order, format encodes a commit, and journal is the file that holds the commits.
package storage

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/schema"
)

// store is the embedded back end. Each table has its own locks, and reading one takes no other.
type store struct {
	tables   sync.Map   // of *table, by name
	creating sync.Mutex // held to add a table, and to close the store
	closed   atomic.Bool
	readOnly bool
	file     *logFile // nil in memory
	streams  streams

	simulation  atomic.Pointer[simulation]
	configuring sync.Mutex // held to replace that
}

var _ backend.Simulator = (*store)(nil)

// Options says how to open a store.
type Options struct {
	Path     string // the database file, made if missing; empty for memory alone
	Sync     string // when the file is flushed to disk: "always" (or empty), "second" or "never"
	ReadOnly bool
	// Warn is told of a repair made while opening, and of a compaction that failed.
	// It may be nil, and must not call the store.
	Warn func(string)
}

// Open opens a store.
func Open(options Options) (backend.Backend, error) {
	s := newStore()
	s.readOnly = options.ReadOnly
	if options.Path == "" {
		return s, nil
	}
	if err := s.openFile(options); err != nil {
		return nil, err
	}
	return s, nil
}

// Close waits for the commits under way.
func (s *store) Close() error {
	s.creating.Lock()
	defer s.creating.Unlock()
	if s.closed.Load() {
		return nil
	}
	err := s.closeFile()
	for _, t := range s.sortedTables() {
		_ = t.lockWrites(context.Background()) // it fails only by its context
		t.mu.Lock()
		s.tables.Delete(t.name)
		t.free()
		t.mu.Unlock()
		t.unlockWrites()
	}
	return err
}

func newStore() *store {
	s := &store{}
	s.simulation.Store(&simulation{Simulation: backend.DefaultSimulation, clock: clock{since: time.Now()}})
	return s
}

func (s *store) checkOpen() error {
	if s.closed.Load() {
		return fault.Cause{Reason: fault.Closed}.Err()
	}
	return nil
}

// find returns the named table, or nil.
func (s *store) find(name string) *table {
	found, _ := s.tables.Load(name)
	t, _ := found.(*table)
	return t
}

// table returns the named table. It may be dropped before its caller has locked it.
func (s *store) table(name string) (*table, error) {
	if t := s.find(name); t != nil {
		return t, nil
	}
	return nil, s.missing(name)
}

func (s *store) missing(name string) error {
	names, err := s.Tables(context.Background())
	return cmp.Or(err, schema.TableNotFound(name, names))
}

// sortedTables returns the tables in the order of their names.
func (s *store) sortedTables() []*table {
	var tables []*table
	for _, t := range s.tables.Range {
		tables = append(tables, t.(*table))
	}
	slices.SortFunc(tables, byName)
	return tables
}

func byName(a, b *table) int { return strings.Compare(a.name, b.name) }

// lockData returns the named table with its data locked, and caught up with the clock.
func (s *store) lockData(name string) (*table, error) {
	for {
		t, err := s.table(name)
		if err != nil {
			return nil, err
		}
		t.mu.Lock()
		if !t.dropped {
			t.catchUp(s.simulation.Load())
			return t, nil
		}
		t.mu.Unlock()
	}
}

// eachTable visits the tables one by one, each with its data locked.
func (s *store) eachTable(visit func(*table)) {
	for _, t := range s.sortedTables() {
		func() {
			t.mu.Lock()
			defer t.mu.Unlock()
			if !t.dropped {
				visit(t)
			}
		}()
	}
}

func (s *store) Tables(context.Context) ([]string, error) {
	var names []string
	for _, t := range s.sortedTables() {
		names = append(names, t.name)
	}
	return names, s.checkOpen()
}

// Describe takes no lock, unless a backfill may have ended since the table was last used.
func (s *store) Describe(_ context.Context, name string) (*schema.Table, error) {
	t, err := s.table(name)
	if err != nil {
		return nil, err
	}
	if described := t.described.Load(); described.Backfilling() == "" {
		return described, nil
	}
	t, err = s.lockData(name)
	if err != nil {
		return nil, err
	}
	defer t.mu.Unlock()
	return t.described.Load(), nil
}

func (s *store) Options(ctx context.Context, name string) (schema.Options, error) {
	def, err := s.Describe(ctx, name)
	if err != nil {
		return schema.Options{}, err
	}
	return def.Options, nil
}

func (s *store) Sizes(ctx context.Context, name string) (map[string]backend.Size, error) {
	s.expire(ctx, name)
	t, err := s.lockData(name)
	if err != nil {
		return nil, err
	}
	defer t.mu.Unlock()
	sizes := map[string]backend.Size{}
	for _, tr := range t.trees {
		sizes[tr.name()] = tr.size
	}
	return sizes, nil
}
