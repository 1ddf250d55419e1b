// Package storage is the embedded engine: DynamoDB's tables and indexes on
// in-memory buntdb, made durable by a checksummed log.
//
// Every change goes the same way: it is worked out and checked in full, then
// logged, and only then applied, which cannot fail. So a failed statement changes nothing.
package storage

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/schema"
)

// store is the embedded back end. One lock guards all of it: no call holds it for
// longer than a page or a statement's writes.
type store struct {
	mu       sync.Mutex
	tables   map[string]*table // nil once closed
	journal  *logFile          // nil in memory
	readOnly bool
	batch    batch

	settings backend.Simulation
	clock    clock
	now      time.Duration // the clock when it was last read for lag, so that a statement's writes arrive together
	lagging  []*tree       // those with writes on their way
}

var _ backend.Simulator = (*store)(nil)

func newStore(readOnly bool) *store {
	return &store{
		tables: map[string]*table{}, readOnly: readOnly,
		settings: backend.DefaultSimulation, clock: clock{since: time.Now()},
	}
}

// release frees the memory of a store that will not be used again.
func (s *store) release() {
	for _, t := range s.tables {
		t.drop()
	}
	s.tables, s.lagging = nil, nil
}

func (s *store) checkOpen() error {
	if s.tables == nil {
		return diag.New(diag.IO, "the database is closed")
	}
	return nil
}

// table returns the named table, with its definition up to date.
func (s *store) table(name string) (*table, error) {
	t := s.tables[name]
	if t == nil {
		if err := s.checkOpen(); err != nil {
			return nil, err
		}
		return nil, schema.TableNotFound(name, slices.Sorted(maps.Keys(s.tables)))
	}
	s.publish(t)
	return t, nil
}

// tree returns the tree that a plan was made for, unless someone has since dropped it.
func (s *store) tree(def *schema.Table, index *schema.Index) (*tree, error) {
	t, err := s.table(def.Name)
	switch {
	case err != nil:
		return nil, err
	case t.def != def && !t.def.Key.Equal(def.Key):
		return nil, diag.New(diag.TableNotFound, "%s was dropped, and made again with another key", def.Owner(nil))
	case index == nil:
		return t.primary(), nil
	}
	tr := t.tree(index.Name)
	if tr == nil || t.def != def && !index.SameEntries(tr.index) {
		return nil, diag.New(diag.IndexNotFound, "%s was dropped", def.Owner(index))
	}
	return tr, nil
}

func (s *store) Tables(context.Context) ([]string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Sorted(maps.Keys(s.tables)), s.checkOpen()
}

func (s *store) Describe(_ context.Context, name string) (*schema.Table, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t, err := s.table(name)
	if err != nil {
		return nil, err
	}
	return t.def, nil
}

func (s *store) Sizes(_ context.Context, name string) (map[string]backend.Size, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t, err := s.table(name)
	if err != nil {
		return nil, err
	}
	sizes := map[string]backend.Size{}
	for _, tr := range t.trees {
		sizes[tr.name()] = tr.size
	}
	return sizes, nil
}
