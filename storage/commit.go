package storage

import (
	"cmp"
	"context"

	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/storage/internal/format"
	"github.com/keyql/keyql/storage/internal/journal"
	"github.com/keyql/keyql/storage/internal/keys"
	"github.com/keyql/keyql/storage/internal/slots"
)

// commit is one change of some tables, from taking their write locks until it has been applied.
type commit struct {
	store       *store
	tables      []*table // in the order of their names
	locked      bool
	changes     []itemChange
	distinct    bool // whether it is known that no two of those are of one item
	published   publication
	sharesFlush bool // whether it gives up the locks before its flush, as only a small commit does
}

// pendingCommit is a commit that has been appended to the file, and awaits its flush without the write locks. Later
// writers build on it, so that they can share that flush. Readers see it only once it is applied.
type pendingCommit struct {
	done chan struct{}
	err  error // set before done is closed
}

// pendingItem is what a pending commit will store under a key; it is empty for a deletion.
type pendingItem struct {
	stored slots.Item
	commit *pendingCommit
}

// begin takes the write locks of the named tables, which are sorted and distinct. The caller must end the commit.
func (c *commit) begin(ctx context.Context, s *store, names ...string) error {
	c.store, c.locked = s, true
	for len(c.tables) < len(names) {
		t, err := s.table(names[len(c.tables)])
		if err != nil {
			return err
		}
		if err := t.lockWrites(ctx); err != nil {
			return err
		}
		if t.dropped {
			t.unlockWrites()
			continue
		}
		c.tables = append(c.tables, t)
	}
	return nil
}

// beginExclusive is begin for one table, and also waits until earlier commits are applied.
// The table's items and totals then stay as they are, and may be read without its mu.
func (s *store) beginExclusive(ctx context.Context, name string) (*commit, *table, error) {
	c := &commit{}
	if err := c.begin(ctx, s, name); err != nil {
		return nil, nil, err
	}
	_ = c.awaitPending() // a commit that failed has changed nothing, and nothing depends on it yet
	return c, c.tables[0], nil
}

// end releases the write locks. It may be called twice.
func (c *commit) end() {
	if !c.locked {
		return
	}
	c.locked = false
	for _, t := range c.tables {
		t.unlockWrites()
	}
}

// awaitPending waits for the tables' pending commits, and needs their write locks. It returns the error
// of one that failed, since what has been worked out so far may depend on that one's items.
func (c *commit) awaitPending() (err error) {
	for _, t := range c.tables {
		if t.lastPending != nil {
			<-t.lastPending.done
			err = cmp.Or(err, t.lastPending.err)
		}
	}
	return err
}

// latest returns the item that a key will have once the pending commits are applied.
func (t *table) latest(key string) slots.Item {
	stored, _ := t.latestAndSlot(key)
	return stored
}

// latestAndSlot also guesses where that item will be.
func (t *table) latestAndSlot(key string) (slots.Item, keys.Slot) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if pending, ok := t.pending[key]; ok {
		return pending.stored, 0
	}
	return t.items.LookUp(key, "")
}

// logAndApply logs the commit, if there is a file, and applies it. Every change goes through here.
func (c *commit) logAndApply(record func(*format.Payload), apply func(*commitTime)) error {
	if c.store.readOnly {
		return fault.Cause{Reason: fault.ReadOnly}.Err()
	}
	c.publishChanges()
	f := c.store.file
	if f == nil {
		c.apply(apply)
		return nil
	}
	p := format.NewPayload()
	defer p.Release()
	record(p)
	c.published.record(p)
	if len(p.Bytes()) > 0 {
		c.store.compactIfWasteful()
	}
	f.commits.RLock()
	defer f.commits.RUnlock()
	ticket, err := c.store.append(p)
	if err != nil {
		return err
	}
	if f.FlushesEachCommit() && c.sharesFlush {
		return c.applyAfterSharedFlush(ticket, apply)
	}
	if err := cmp.Or(f.Flush(ticket), c.awaitPending()); err != nil {
		return err
	}
	c.apply(apply)
	return nil
}

// applyAfterSharedFlush releases the write locks, waits for the flush and for earlier pending commits, and
// applies the commit.
func (c *commit) applyAfterSharedFlush(ticket journal.Ticket, apply func(*commitTime)) error {
	pending := &pendingCommit{done: make(chan struct{})}
	var earlier []*pendingCommit
	for _, t := range c.tables {
		if t.lastPending != nil {
			earlier = append(earlier, t.lastPending)
		}
		t.lastPending = pending
	}
	c.withData(func() { c.addPending(pending) })
	c.end()
	defer close(pending.done)
	defer c.withData(func() { c.removePending(pending) })
	pending.err = c.store.file.Flush(ticket)
	for _, other := range earlier {
		<-other.done
		pending.err = cmp.Or(pending.err, other.err)
	}
	if pending.err == nil {
		c.apply(apply)
	}
	return pending.err
}

// addPending shows the commit's items to later writers.
func (c *commit) addPending(pending *pendingCommit) {
	for _, change := range c.changes {
		if change.old.item != change.new.item {
			key := cmp.Or(change.new.key, change.old.key)
			change.table.pending[key] = pendingItem{change.new.sized(), pending}
		}
	}
}

func (c *commit) removePending(pending *pendingCommit) {
	for _, change := range c.changes {
		if key := cmp.Or(change.new.key, change.old.key); change.table.pending[key].commit == pending {
			delete(change.table.pending, key)
		}
	}
}

func (c *commit) apply(apply func(*commitTime)) {
	c.withData(func() {
		at := commitTime{simulation: c.store.simulation.Load()}
		if at.lag(true) > 0 || at.lag(false) > 0 {
			at.time = at.now()
		}
		for _, t := range c.tables {
			t.catchUp(at.simulation)
		}
		c.published.apply(&c.store.streams)
		apply(&at)
		for _, t := range c.tables {
			t.describeIfChanged(at.simulation)
		}
	})
}

// withData calls f with all the tables' data locked, so that a reader sees all that it does, or none.
func (c *commit) withData(f func()) {
	lockAll(c.tables)
	defer unlockAll(c.tables)
	f()
}

func lockAll(tables []*table) {
	for _, t := range tables {
		t.mu.Lock()
	}
}

func unlockAll(tables []*table) {
	for _, t := range tables {
		t.mu.Unlock()
	}
}
