package storage

import (
	"context"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/background"
	"github.com/keyql/keyql/value"
)

// backlog is a tree's content, and the operations that it has yet to take.
//
// buntdb takes keys in order several times faster than at random. So operations are
// gathered, and sorted and made in batches, by a goroutine of their own while the
// next batch is gathered. None of this shows, since a reader settles the backlog first.
type backlog struct {
	content content // to be read only once settled
	waiting []operation
	bytes   int         // of the items that wait
	spare   []operation // the batch before, once it is done
	working *background.Job
}

// operation is a change of one key, as far as the content needs it.
type operation struct {
	key          string
	item         value.Item
	units        float64
	partitionLen int32
	bytes        int32 // by which the tree grows,
	items        int8  // and likewise
	lagging      int8  // 1 if the key leaves the content until writes to it have arrived, -1 when it comes back
	action       action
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

const (
	// smallestBatch is worth a goroutine. A larger tree takes larger ones, to keep their keys as close.
	smallestBatch = 4096
	// maxWaitingBytes ends a batch early, as it keeps alive every version of an item that it holds.
	maxWaitingBytes = 16 << 20
)

func (b *backlog) add(op operation, entries int64) {
	b.waiting = append(b.waiting, op)
	b.bytes += len(op.item)
	if len(b.waiting) < max(smallestBatch, int(entries/16)) && b.bytes < maxWaitingBytes {
		return
	}
	b.start(b.waiting)
	b.waiting, b.spare = b.spare[:0], b.waiting
	b.bytes = 0
}

// addAll adds entries with new and distinct keys, which nobody may change afterwards.
func (b *backlog) addAll(entries []entry, operationFor func(entry) operation) {
	if len(entries) == 0 {
		return
	}
	if len(b.waiting) > 0 {
		b.start(b.waiting)
		b.waiting, b.bytes = nil, 0
	}
	b.inBackground(func() { b.content.takeNew(entries, operationFor) })
}

func (b *backlog) start(ops []operation) { b.inBackground(func() { b.content.take(ops) }) }

// inBackground makes a batch after the one before. If that panicked, it keeps the panic
// for the tree's readers: a commit that has been logged must be applied to its end.
func (b *backlog) inBackground(batch func()) {
	if b.working.Finish() != nil {
		return
	}
	b.working = background.Start("ordering a table's keys", batch)
}

// settle makes every operation, unless ctx ends while a large batch is under way.
func (b *backlog) settle(ctx context.Context) error {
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
		b.waiting, b.bytes = b.waiting[:0], 0
	}
	return &b.content
}

// closeBacklog does not report a panic of the last batch, so that a table that met one can still be dropped.
func (b *backlog) closeBacklog() {
	_ = b.working.Finish()
	b.content.entries.close()
	b.content.byHash.close()
	*b = backlog{}
}
