package storage

import (
	"context"
	"slices"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/background"
)

// backlog is a tree's content, and the operations that it has yet to take.
//
// Keys that are changed in order share the search for their run and its rewriting. So operations
// are gathered, and sorted and made in batches, by a goroutine of their own while the
// next batch is gathered. None of this shows, since a reader settles the backlog first.
type backlog struct {
	content  content // to be read only once settled
	waiting  []operation
	keyBytes int         // of those waiting
	spare    []operation // the batch before, once it is done
	working  *background.Job
}

// operation is a change of one key, as far as the content needs it.
type operation struct {
	key          string
	slot         slot
	bytes        int32 // by which the tree grows,
	items        int8  // and likewise
	lagging      int8  // 1 if the key leaves the content until writes to it have arrived, -1 when it comes back
	action       action
	units        uint16 // a write costs whole ones
	partitionLen uint16
}

// action is what an operation does besides keeping its partition's totals.
type action uint8

const (
	setKey action = iota
	removeKey
	countOnly
)

func (op *operation) growth() backend.Size {
	return backend.Size{Items: int64(op.items), Bytes: int64(op.bytes)}
}

// absorb takes over the next operation if that only counts toward the same partition, as those of a large UPDATE do.
func (op *operation) absorb(next *operation) bool {
	const mostUnits = 1 << 15 // which also bounds the bytes, since a unit is a kilobyte
	onlyCounts := next.action == countOnly && next.items == 0 && next.lagging == 0 && next.units > 0
	if !onlyCounts || op.units >= mostUnits || op.key[:op.partitionLen] != next.key[:next.partitionLen] {
		return false
	}
	op.bytes += next.bytes
	op.units += next.units
	return true
}

// batchFor returns how many operations to gather for a tree of about so many entries.
func batchFor(entries int) int {
	// The smallest batch is worth a goroutine. A larger tree takes larger ones, to keep their keys as close.
	const smallestBatch, batchesInATree = 4096, 3
	return max(smallestBatch, entries/batchesInATree+1)
}

// expect makes room for a load's operations at once, which spares the garbage of growing to it.
func (b *backlog) expect(ops int) {
	b.waiting = slices.Grow(b.waiting, min(ops, batchFor(ops)))
}

// add takes an operation on a tree that has, or soon will have, about so many entries.
func (b *backlog) add(op operation, entries int) {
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
	b.keyBytes += len(op.key)
}

func (b *backlog) isFull(entries int) bool {
	const maxKeyBytes = 16 << 20 // each operation keeps its own copy of a key, which may be long
	return len(b.waiting) >= batchFor(entries) || len(b.waiting) > 0 && b.keyBytes >= maxKeyBytes
}

// awaitRoom waits wherever the next add would, unless ctx ends.
func (b *backlog) awaitRoom(ctx context.Context, entries int) error {
	if b.isFull(entries) {
		return b.working.WaitOrStop(ctx)
	}
	return ctx.Err()
}

// flush starts on what is waiting, and lets go of the room that a load's batches took.
func (b *backlog) flush() {
	if len(b.waiting) > 0 {
		b.start(b.waiting)
	}
	b.waiting, b.spare = nil, nil
}

// start makes a batch after the one before. If that panicked, it keeps the panic
// for the tree's readers: a commit that has been logged must be applied to its end.
func (b *backlog) start(ops []operation) {
	if b.working.Finish() != nil {
		return
	}
	b.working = background.Start("ordering a table's keys", func() { b.content.take(ops) })
}

// catchUp makes every operation, unless ctx ends while a large batch is under way.
func (b *backlog) catchUp(ctx context.Context) error {
	if err := b.working.WaitOrStop(ctx); err != nil {
		return err
	}
	b.settled()
	return nil
}

// settled returns the content, with every operation made.
func (b *backlog) settled() *content {
	b.working.Wait()
	b.working = nil
	if len(b.waiting) > 0 {
		b.content.take(b.waiting)
		b.waiting = b.waiting[:0]
	}
	return &b.content
}

// closeBacklog does not report a panic of the last batch, so that a table that met one can still be dropped.
func (b *backlog) closeBacklog() {
	_ = b.working.Finish()
	b.content.entries.byBound.close()
	b.content.byHash.close()
	*b = backlog{}
}
