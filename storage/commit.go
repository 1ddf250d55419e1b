package storage

import (
	"cmp"
	"context"

	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/storage/internal/journal"
	"github.com/keyql/keyql/value"
)

// commit is one change of some tables, from taking their turns until it has been applied.
type commit struct {
	store     *store
	tables    []*table // in the order of their names
	holdsTurn bool
	changes   []itemChange
	published publication
	mayFly    bool // whether it is just a few changes; any other commit keeps the turns until it is applied
}

// flight is a commit that has been appended to the file, and awaits its flush without the turn. Later
// writers build on it, so that they can share that flush. Readers see it only once it is applied.
type flight struct {
	landed chan struct{}
	err    error // set before landed is closed
}

// flyingItem is what a flight will store under a key; it is empty for a deletion.
type flyingItem struct {
	item   value.Item
	flight *flight
}

// begin takes the turns of the named tables, which are sorted and distinct. The caller must end the commit.
func (c *commit) begin(ctx context.Context, s *store, names ...string) error {
	c.store, c.holdsTurn = s, true
	for len(c.tables) < len(names) {
		t, err := s.table(names[len(c.tables)])
		if err != nil {
			return err
		}
		if err := t.takeTurn(ctx); err != nil {
			return err
		}
		if t.dropped {
			t.endTurn()
			continue
		}
		c.tables = append(c.tables, t)
	}
	return nil
}

// beginAlone is begin for one table, and also waits until earlier commits are applied.
// The table's items and totals then stay as they are, and may be read without its mu.
func (s *store) beginAlone(ctx context.Context, name string) (*commit, *table, error) {
	c := &commit{}
	if err := c.begin(ctx, s, name); err != nil {
		return nil, nil, err
	}
	_ = c.awaitEarlier() // a flight that failed has changed nothing, and nothing rests on it yet
	return c, c.tables[0], nil
}

// end gives up the turns. It may be called twice.
func (c *commit) end() {
	if !c.holdsTurn {
		return
	}
	c.holdsTurn = false
	for _, t := range c.tables {
		t.endTurn()
	}
}

// awaitEarlier needs the turns. It returns the error of a flight that
// failed, since what has been worked out so far may rest on that flight's items.
func (c *commit) awaitEarlier() (err error) {
	for _, t := range c.tables {
		if t.lastFlight != nil {
			<-t.lastFlight.landed
			err = cmp.Or(err, t.lastFlight.err)
		}
	}
	return err
}

// latest returns the item that a key will have when the commits in flight have landed.
func (t *table) latest(key string) value.Item {
	item, _ := t.latestAndSlot(key)
	return item
}

// latestAndSlot also guesses where that item will be.
func (t *table) latestAndSlot(key string) (value.Item, slot) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if flying, ok := t.inFlight[key]; ok {
		return flying.item, 0
	}
	if place, found := t.items.find(key); found {
		return t.items.at(place), place
	}
	return "", 0
}

// make logs the commit, if there is a file, and applies it. It is the gate that every change passes.
func (c *commit) make(record func(*records), apply func(*moment)) error {
	if c.store.readOnly {
		return fault.Cause{Reason: fault.ReadOnly}.Err()
	}
	c.publishChanges()
	f := c.store.file
	if f == nil {
		c.apply(apply)
		return nil
	}
	r := newRecords()
	defer r.release()
	record(r)
	r.publication(&c.published)
	if len(r.payload) > 0 {
		c.store.compactIfWasteful()
	}
	f.quiet.RLock()
	defer f.quiet.RUnlock()
	ticket, err := c.store.append(r)
	if err != nil {
		return err
	}
	if f.FlushesEachCommit() && c.mayFly {
		return c.fly(ticket, apply)
	}
	if err := cmp.Or(f.Flush(ticket), c.awaitEarlier()); err != nil {
		return err
	}
	c.apply(apply)
	return nil
}

// fly gives up the turns, waits for the flush and for the flights before this one, and applies the commit.
func (c *commit) fly(ticket journal.Ticket, apply func(*moment)) error {
	f := &flight{landed: make(chan struct{})}
	var earlier []*flight
	for _, t := range c.tables {
		if t.lastFlight != nil {
			earlier = append(earlier, t.lastFlight)
		}
		t.lastFlight = f
	}
	c.withData(func() { c.showToWriters(f) })
	c.end()
	defer close(f.landed)
	defer c.withData(func() { c.forget(f) })
	f.err = c.store.file.Flush(ticket)
	for _, other := range earlier {
		<-other.landed
		f.err = cmp.Or(f.err, other.err)
	}
	if f.err == nil {
		c.apply(apply)
	}
	return f.err
}

func (c *commit) showToWriters(f *flight) {
	for _, change := range c.changes {
		if change.old.item != change.new.item {
			change.table.inFlight[cmp.Or(change.new.key, change.old.key)] = flyingItem{change.new.item, f}
		}
	}
}

func (c *commit) forget(f *flight) {
	for _, change := range c.changes {
		if key := cmp.Or(change.new.key, change.old.key); change.table.inFlight[key].flight == f {
			delete(change.table.inFlight, key)
		}
	}
}

func (c *commit) apply(apply func(*moment)) {
	c.withData(func() {
		at := moment{simulation: c.store.simulation.Load()}
		if at.GSILag > 0 || at.ReadLag > 0 {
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
