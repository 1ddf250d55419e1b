package keys

import (
	"context"
	"slices"

	"github.com/keyql/keyql/internal/background"
)

// Backlog is a Content, and the operations that have yet to be applied to it. The zero Backlog is empty.
//
// Keys that are changed in order share the search for their run and its rewriting. So operations
// are gathered, and sorted and made in batches, by a goroutine of their own while the
// next batch is gathered. None of this shows, since a reader settles the backlog first.
type Backlog struct {
	content Content // to be read only once settled
	waiting batch
	widened int   // the size of batches until the next Flush, if that is more than usual
	spare   batch // the batch before, once it is done
	working *background.Job
}

// The smallest batch is worth a goroutine. A larger tree takes larger ones, to keep their keys as close.
const smallestBatch, batchesInATree = 4096, 3

// batchFor returns how many operations to gather for a tree of about so many entries.
func batchFor(entries int) int {
	return max(smallestBatch, entries/batchesInATree+1)
}

// Expect makes room for a load's operations at once, which spares the garbage of growing to it.
func (b *Backlog) Expect(ops int) {
	b.waiting.ops = slices.Grow(b.waiting.ops, min(ops, batchFor(ops)))
}

// Widen makes batches at least so large, until the next Flush. Each batch may rewrite every run of keys, so
// a commit whose items take much memory anyway does better with few.
func (b *Backlog) Widen(ops int) {
	b.widened, b.waiting.ops = ops, slices.Grow(b.waiting.ops, ops)
}

// Add takes an operation on a tree that has, or soon will have, about so many entries. It copies the key.
func (b *Backlog) Add(key []byte, op Operation, entries int) {
	if b.waiting.absorb(key, &op) {
		return
	}
	if b.isFull(entries) {
		b.start(b.waiting)
		b.waiting, b.spare = b.spare, b.waiting
		b.waiting.reset()
		if full := len(b.spare.ops); cap(b.waiting.ops) < full {
			b.waiting = batch{ops: make([]Operation, 0, full)}
		}
	}
	b.waiting.add(key, op)
}

func (b *Backlog) isFull(entries int) bool {
	return len(b.waiting.ops) >= max(batchFor(entries), b.widened) || len(b.waiting.keys) >= maxKeyBytes
}

// AwaitRoom waits wherever the next Add would, unless ctx ends.
func (b *Backlog) AwaitRoom(ctx context.Context, entries int) error {
	if b.isFull(entries) {
		return b.working.WaitOrStop(ctx)
	}
	return ctx.Err()
}

// Flush starts on what is waiting, and lets go of the room that a load's batches took.
func (b *Backlog) Flush() {
	if len(b.waiting.ops) > 0 {
		b.start(b.waiting)
	}
	b.waiting, b.spare, b.widened = batch{}, batch{}, 0
}

// start makes a batch after the one before. If that panicked, it keeps the panic
// for the tree's readers: a commit that has been logged must be applied to its end.
func (b *Backlog) start(ops batch) {
	if b.working.Finish() != nil {
		return
	}
	b.working = background.Start("ordering a table's keys", func() { b.content.apply(ops) })
}

// Settle makes every operation, unless ctx ends while a large batch is under way.
func (b *Backlog) Settle(ctx context.Context) error {
	if err := b.working.WaitOrStop(ctx); err != nil {
		return err
	}
	b.Settled()
	return nil
}

// Settled returns the content, with every operation made.
func (b *Backlog) Settled() *Content {
	b.working.Wait()
	b.working = nil
	if len(b.waiting.ops) > 0 {
		b.content.apply(b.waiting)
		b.waiting.reset()
	}
	if cap(b.waiting.ops) > smallestBatch { // so that only a stream of writes keeps that much room
		b.waiting, b.spare = batch{}, batch{}
	}
	return &b.content
}

// Clone returns a backlog with the same keys and sizes, on which no units have been spent.
func (b *Backlog) Clone() Backlog { return Backlog{content: b.Settled().clone()} }

// Close releases the memory.
// It does not report a panic of the last batch, so that a table that met one can still be dropped.
func (b *Backlog) Close() {
	_ = b.working.Finish()
	b.content.entries.byBound.Close()
	b.content.byHash.Close()
	*b = Backlog{}
}
