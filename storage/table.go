package storage

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/storage/internal/keys"
	"github.com/keyql/keyql/storage/internal/slots"
	"github.com/keyql/keyql/value"
)

// table is a stored table. It has two locks, taken in this order, and several tables' in the order of their names.
//
// writeLock lets one writer at a time work out a change, however long that takes; readers never need it.
// mu is held only to look at the data or to apply a change, never over a filter or a flush.
type table struct {
	name      string
	described atomic.Pointer[schema.Table] // def, with the state of each index

	writeLock   chan struct{}  // a mutex that can be waited for with a context
	lastPending *pendingCommit // the last commit that released writeLock before it was applied

	mu         sync.Mutex
	items      slots.Store
	pending    map[string]pendingItem // what commits that await their flush will make of some keys
	promises   []promise
	expiries   keys.Map[string] // the items that TTL will delete, by their time and then their key
	nextExpiry atomic.Int64     // in milliseconds, at or before the first of those; read without a lock

	// These change only under both locks, so either is enough to read them.
	def     *schema.Table
	trees   []*tree // the table's own, then one for each of def.Indexes
	dropped bool
}

func newTable(def *schema.Table) *table {
	t := &table{
		name:      def.Name,
		writeLock: make(chan struct{}, 1),
		items:     slots.NewStore(def.Key),
		pending:   map[string]pendingItem{},
	}
	t.trees = []*tree{newTree(layout{def: def}, &t.items)}
	t.define(def)
	t.described.Store(def)
	t.nextExpiry.Store(never)
	return t
}

// lockWrites waits until no other writer is at work on the table, or until ctx ends.
func (t *table) lockWrites(ctx context.Context) error {
	select {
	case t.writeLock <- struct{}{}:
		return nil
	default: // the select below costs twice as much
	}
	select {
	case t.writeLock <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t *table) unlockWrites() { <-t.writeLock }

func (t *table) primary() *tree { return t.trees[0] }

// tree returns the named index's tree, the table's own for "", or nil.
func (t *table) tree(index string) *tree {
	for _, tr := range t.trees {
		if tr.name() == index {
			return tr
		}
	}
	return nil
}

// treeFor returns the tree that a plan was made for, unless someone has since replaced it.
func (t *table) treeFor(def *schema.Table, index *schema.Index) (*tree, error) {
	current := def == t.described.Load()
	if !current && !t.def.Key.Equal(def.Key) {
		return nil, fault.Cause{Reason: fault.TableReplaced, Owner: def.Owner(nil)}.Err()
	}
	if index == nil {
		return t.primary(), nil
	}
	tr := t.tree(index.Name)
	if tr == nil || !current && !index.SameEntries(tr.index) {
		return nil, fault.Cause{Reason: fault.IndexDropped, Owner: def.Owner(index)}.Err()
	}
	return tr, nil
}

// define gives the table a new definition. It keeps the trees of the indexes that stay, and frees the others.
func (t *table) define(def *schema.Table) {
	trees := []*tree{t.primary()}
	t.primary().def = def
	for i := range def.Indexes {
		tr := t.tree(def.Indexes[i].Name)
		if tr == nil {
			tr = newTree(layout{}, &t.items)
		}
		tr.layout = layout{def, &def.Indexes[i]}
		trees = append(trees, tr)
	}
	for _, tr := range t.trees {
		if !slices.Contains(trees, tr) {
			tr.free()
		}
	}
	t.def, t.trees = def, trees
	t.trackPromises()
}

// describe publishes the definition with the present state of each index and promise.
func (t *table) describe(sim *simulation) {
	described := *t.def
	described.Broken = t.brokenPromises()
	described.IndexStates = map[string]schema.IndexState{}
	for i, tr := range t.trees[1:] {
		described.IndexStates[described.Indexes[i].Name] = tr.state(sim)
	}
	t.described.Store(&described)
}

// describeIfChanged keeps the description's pointer while it is true, as plans last as long as that does.
func (t *table) describeIfChanged(sim *simulation) {
	described := t.described.Load()
	if !slices.Equal(described.Broken, t.brokenPromises()) {
		t.describe(sim)
		return
	}
	for i := range described.Indexes {
		if described.StateOf(&described.Indexes[i]) != t.trees[1+i].state(sim) {
			t.describe(sim)
			return
		}
	}
}

// catchUp ends the backfills and delivers the delayed writes whose time has come.
func (t *table) catchUp(sim *simulation) {
	for _, tr := range t.trees {
		tr.deliverDue(sim)
	}
	if t.described.Load().Backfilling() != "" {
		t.describeIfChanged(sim)
	}
}

// free releases the memory of a table that will not be used again.
func (t *table) free() {
	t.dropped = true
	t.items = slots.Store{}
	t.expiries.Close()
	for _, tr := range t.trees {
		tr.free()
	}
}

// walk visits the present items of a tree in key order. The caller keeps writers out; readers go on.
func (t *table) walk(ctx context.Context, tr *tree, visit func(value.Item) bool) error {
	const chunk = 1024
	items := make([]value.Item, 0, chunk)
	collect := func(span keys.Span) error {
		t.mu.Lock()
		defer t.mu.Unlock()
		if err := tr.keys.Settle(ctx); err != nil {
			return err
		}
		tr.view(capacity.Strong).each(span, keys.Ascending, func(item value.Item) bool {
			items = append(items, item)
			return len(items) < chunk
		})
		return ctx.Err()
	}
	for span := keys.All; ; items = items[:0] {
		if err := collect(span); err != nil {
			return err
		}
		for _, item := range items {
			if !visit(item) {
				return nil
			}
		}
		if len(items) < chunk {
			return nil
		}
		span = span.After(tr.keyOf(items[chunk-1]), keys.Ascending)
	}
}
