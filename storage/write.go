package storage

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/background"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/storage/internal/format"
	"github.com/keyql/keyql/storage/internal/keys"
	"github.com/keyql/keyql/storage/internal/slots"
	"github.com/keyql/keyql/value"
)

// stagedKey names an item among the tables of a batch, whose keys may be equal.
type stagedKey struct {
	table *table
	key   string
}

// stagedBatch works out a batch's changes, one for each write.
type stagedBatch struct {
	commit
	batch    *backend.Batch
	outcomes []backend.Outcome
	staged   map[stagedKey]slots.Item // nil unless an item can be written twice
	// exclusive means that no commit is pending, so that the items can be read without the data lock.
	exclusive bool
	// Room for the usual batch of one write.
	oneTable  [1]*table
	oneChange [1]itemChange
}

// batchPool spares a small write a third of its garbage.
var batchPool = sync.Pool{New: func() any { return &stagedBatch{} }}

func (w *stagedBatch) release() {
	*w = stagedBatch{}
	batchPool.Put(w)
}

func (s *store) Write(ctx context.Context, batch *backend.Batch, usage *capacity.Usage) ([]backend.Outcome, error) {
	w := batchPool.Get().(*stagedBatch)
	defer w.release()
	w.batch, w.outcomes = batch, make([]backend.Outcome, batch.Len())
	w.tables, w.changes = w.oneTable[:0], slices.Grow(w.oneChange[:0], batch.Len())
	if batch.Mode == backend.Transaction {
		if err := backend.CheckTransaction(batch.Writes); err != nil {
			return w.outcomes, err
		}
	} else if len(batch.Writes) > 1 {
		w.staged = make(map[stagedKey]slots.Item, len(batch.Writes))
	}
	names := tablesOf(make([]string, 0, 1), batch)
	for _, name := range names {
		s.expire(ctx, name)
	}
	defer w.end()
	if err := w.begin(ctx, s, names...); err != nil {
		return w.outcomes, blameTable(batch, err)
	}
	failure, err := w.stageAll(ctx)
	if err != nil {
		return w.outcomes, cmp.Or(w.awaitPending(), err) // the error may tell of a write that is not yet safe
	}
	if err := w.finish(usage); err != nil || failure != nil {
		return w.outcomes, cmp.Or(err, failure)
	}
	for i := range w.outcomes {
		if w.outcomes[i].Status == backend.NotMade {
			w.outcomes[i].Status = backend.Made
		}
	}
	return w.outcomes, nil
}

// tablesOf appends the names of a batch's tables, sorted and distinct.
func tablesOf(names []string, batch *backend.Batch) []string {
	for i := range batch.Writes {
		if name := batch.Writes[i].Table.Name; !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// blameTable points the error for a missing table at the first write to it.
func blameTable(batch *backend.Batch, err error) error {
	if !fault.Is(err, fault.TableNotFound) {
		return err
	}
	name := fault.Of(err).Owner.Table
	first := slices.IndexFunc(batch.Writes, func(w backend.Write) bool { return w.Table.Name == name })
	return backend.AboutItem(first, err)
}

// stageAll works out every write. An error costs nothing. A failure is a condition that does not hold:
// the changes then change no item, but are still paid for.
func (w *stagedBatch) stageAll(ctx context.Context) (failure, err error) {
	if len(w.batch.Targets) >= manyItems && w.batch.Mode == backend.SkipFailures {
		return nil, w.stageInParallel(ctx)
	}
	for i := range w.outcomes {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		write, outcome := w.batch.At(i), &w.outcomes[i]
		change, err := w.stage(&write, outcome, nil)
		if err == nil {
			w.changes = append(w.changes, change)
		}
		switch {
		case err != nil && w.batch.Mode != backend.Transaction:
			return nil, backend.AboutItem(i, err)
		case err != nil:
			outcome.Status, outcome.Err = backend.Failed, err
		case outcome.Status == backend.Failed && w.batch.Mode == backend.StopAtFailure:
			w.changes = w.changes[i:]
			w.keepOnlyCharges()
			return backend.AboutItem(i, write.ConditionFailed()), nil
		}
	}
	if w.batch.Mode == backend.Transaction {
		return w.cancellation()
	}
	return nil, nil
}

// stageInParallel works out the writes to many targets. As those are distinct, none depends on another.
func (w *stagedBatch) stageInParallel(ctx context.Context) error {
	_ = w.awaitPending() // if one failed, so will this commit
	w.exclusive, w.distinct = true, true
	w.changes = w.changes[:len(w.outcomes)]
	errs := make([]error, (len(w.changes)+manyItems-1)/manyItems)
	background.Each("working out a change of many items", len(errs), func(part int) {
		errs[part] = w.stagePart(ctx, part*manyItems, min((part+1)*manyItems, len(w.changes)))
	})
	return cmp.Or(errs...)
}

func (w *stagedBatch) stagePart(ctx context.Context, first, end int) (err error) {
	var arena keys.Arena
	for i := first; i < end; i++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		write := w.batch.At(i)
		w.changes[i], err = w.stage(&write, &w.outcomes[i], &arena)
		if err != nil {
			return backend.AboutItem(i, err)
		}
	}
	return nil
}

// cancellation returns the first failure of a transaction. That is paid for if it is a condition's.
func (w *stagedBatch) cancellation() (failure, err error) {
	first := slices.IndexFunc(w.outcomes, func(o backend.Outcome) bool { return o.Status == backend.Failed })
	switch {
	case first < 0:
		return nil, nil
	case w.outcomes[first].Err != nil:
		return nil, backend.AboutItem(first, w.outcomes[first].Err)
	}
	w.keepOnlyCharges()
	return backend.AboutItem(first, w.batch.Writes[first].ConditionFailed()), nil
}

func (w *stagedBatch) keepOnlyCharges() {
	for i := range w.changes {
		change := &w.changes[i]
		e := cmp.Or(change.old, change.new)
		change.old = e.with(change.table.latest(e.key))
		change.new = change.old
	}
}

// stage works out one write. The arena, for its key, may be nil.
func (w *stagedBatch) stage(write *backend.Write, outcome *backend.Outcome, arena *keys.Arena) (itemChange, error) {
	t := w.tables[slices.IndexFunc(w.tables, func(t *table) bool { return t.name == write.Table.Name })]
	primary, err := t.treeFor(write.Table, nil)
	if err != nil {
		return itemChange{}, err
	}
	write.Table = t.def
	given, fit := primary.entryIn(arena, write.Item, 0)
	if write.Verb == backend.Put || fit != schema.Fits { // of the others only the key matters
		if err := write.CheckItem(); err != nil {
			return itemChange{}, err
		}
	}
	stored, slot := w.latest(t, given)
	outcome.Old = stored.Item

	change := itemChange{table: t, old: given.with(stored), slot: slot}
	change.new = change.old
	if write.Condition.Holds(stored.Item, write.Args) {
		outcome.New, err = result(write, stored.Item)
		if err != nil {
			return itemChange{}, err
		}
		change.new = given.with(slots.Measure(outcome.New))
	} else {
		outcome.Status = backend.Failed
	}
	change.units = w.units(write, &change)
	if w.staged != nil {
		w.staged[stagedKey{t, given.key}] = change.new.sized()
	}
	return change, nil
}

// latest returns what a write finds under an entry's key, and where that probably is.
func (w *stagedBatch) latest(t *table, given entry) (slots.Item, keys.Slot) {
	if w.exclusive {
		return t.items.LookUp(given.key, given.item)
	}
	if staged, ok := w.staged[stagedKey{t, given.key}]; ok {
		return staged, 0
	}
	return t.latestAndSlot(given.key)
}

// result returns what a write whose condition holds makes of the stored item.
func result(write *backend.Write, stored value.Item) (value.Item, error) {
	switch write.Verb {
	case backend.Put:
		return write.Item, nil
	case backend.Delete:
		return "", nil
	case backend.Check:
		return stored, nil
	}
	before := stored
	if before == "" {
		before = write.Key()
	}
	updated, err := write.Update.Apply(before, write.Args)
	if err != nil {
		return "", err
	}
	if write.KeepPromises {
		return updated, write.Table.CheckItemAndPromises(stored, updated)
	}
	return updated, write.Table.CheckItem(stored, updated)
}

// units returns the table's share of a write's cost. A Put pays for its item even if its condition fails.
func (w *stagedBatch) units(write *backend.Write, change *itemChange) float64 {
	size := int(max(change.old.size, change.new.size))
	if write.Verb == backend.Put && change.new.item != write.Item {
		size = max(size, write.Item.Size())
	}
	return capacity.ItemWriteUnits(size, w.batch.Mode == backend.Transaction)
}

// finish checks the changes against the limits, and makes them.
func (w *stagedBatch) finish(usage *capacity.Usage) error {
	if err := w.checkCollections(&slots.Store{}); err != nil {
		return err
	}
	if err := w.payForWrites(usage); err != nil {
		return err
	}
	w.sharesFlush = len(w.changes) <= backend.MaxTransactionWrites
	return w.logAndApply(
		func(p *format.Payload) { recordChanges(p, w.changes) },
		func(at *commitTime) { w.applyChanges(at, usage) },
	)
}
