package keys

import (
	"context"
	"slices"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/background"
)

// Backlog is a Content, and the operations that have yet to be applied to it. The zero Backlog is empty.
//
// Keys that are changed in order share the search for their run and its rewriting. So operations
// are gathered, and sorted and made in batches, by a goroutine of their own while the
// next batch is gathered. None of this shows, since a reader settles the backlog first.
type Backlog struct {
	content  Content // to be read only once settled
	waiting  []Operation
	keyBytes int         // of those waiting
	widened  int         // the size of batches until the next Flush, if that is more than usual
	spare    []Operation // the batch before, once it is done
	working  *background.Job
}

// Operation is a change of one key, as far as the content needs it.
type Operation struct {
	Key          string
	Slot         Slot
	Bytes        int32 // by which its partition grows
	Items        int8  // likewise
	Lagging      int8  // 1 if the key leaves the content until writes to it have arrived, -1 when it comes back
	Action       Action
	Units        uint16 // a write costs whole ones
	PartitionLen uint16
}

// Action is what an operation does besides keeping its partition's totals.
type Action uint8

// The actions.
const (
	Insert Action = iota
	Remove
	CountOnly
)

// Growth returns what the operation adds to its partition.
func (op *Operation) Growth() backend.Size {
	return backend.Size{Items: int64(op.Items), Bytes: int64(op.Bytes)}
}

// absorb takes over the next operation if that only counts toward the same partition, as those of a large UPDATE do.
func (op *Operation) absorb(next *Operation) bool {
	const mostUnits = 1 << 15 // which also bounds the bytes, since a unit is a kilobyte
	onlyCounts := next.Action == CountOnly && next.Items == 0 && next.Lagging == 0 && next.Units > 0
	if !onlyCounts || op.Units >= mostUnits || op.Key[:op.PartitionLen] != next.Key[:next.PartitionLen] {
		return false
	}
	op.Bytes += next.Bytes
	op.Units += next.Units
	return true
}

// batchFor returns how many operations to gather for a tree of about so many entries.
func batchFor(entries int) int {
	// The smallest batch is worth a goroutine. A larger tree takes larger ones, to keep their keys as close.
	const smallestBatch, batchesInATree = 4096, 3
	return max(smallestBatch, entries/batchesInATree+1)
}

// Expect makes room for a load's operations at once, which spares the garbage of growing to it.
func (b *Backlog) Expect(ops int) {
	b.waiting = slices.Grow(b.waiting, min(ops, batchFor(ops)))
}

// Widen makes batches at least so large, until the next Flush. Each batch may rewrite every run of keys, so
// a commit whose items take much memory anyway does better with few.
func (b *Backlog) Widen(ops int) {
	b.widened, b.waiting = ops, slices.Grow(b.waiting, ops)
}

// Add takes an operation on a tree that has, or soon will have, about so many entries.
func (b *Backlog) Add(op Operation, entries int) {
	if last := len(b.waiting) - 1; last >= 0 && b.waiting[last].absorb(&op) {
		return
	}
	if b.isFull(entries) {
		b.start(b.waiting)
		b.waiting, b.spare = slices.Grow(b.spare[:0], len(b.waiting)), b.waiting
	}
	if len(b.waiting) == 0 {
		b.keyBytes = 0
	}
	b.waiting = append(b.waiting, op)
	b.keyBytes += len(op.Key)
}

func (b *Backlog) isFull(entries int) bool {
	const maxKeyBytes = 16 << 20 // each operation keeps its own copy of a key, which may be long
	return len(b.waiting) >= max(batchFor(entries), b.widened) || len(b.waiting) > 0 && b.keyBytes >= maxKeyBytes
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
	if len(b.waiting) > 0 {
		b.start(b.waiting)
	}
	b.waiting, b.spare, b.widened = nil, nil, 0
}

// start makes a batch after the one before. If that panicked, it keeps the panic
// for the tree's readers: a commit that has been logged must be applied to its end.
func (b *Backlog) start(ops []Operation) {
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
	if len(b.waiting) > 0 {
		b.content.apply(b.waiting)
		b.waiting = b.waiting[:0]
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
