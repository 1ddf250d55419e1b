package keys

import (
	"bytes"
	"runtime"
	"slices"

	"github.com/keyql/keyql/internal/backend"
)

// Operation is a change of one key, as far as the content needs it.
type Operation struct {
	Slot         Slot
	Bytes        int32 // by which its partition grows
	Items        int8  // likewise
	Lagging      int8  // 1 if the key leaves the content until writes to it have arrived, -1 when it comes back
	Action       Action
	Units        uint16 // a write costs whole ones
	PartitionLen uint16

	// Where its key is in a batch.
	keyLen   uint16
	keyStart uint32
}

// Action is what an operation does besides keeping its partition's totals.
type Action uint8

// The actions.
const (
	Insert Action = iota
	Remove
	// Move is Insert, and also removes the key that its slot has. That takes one pass over all the keys for
	// the whole batch, in which no other operation may set or remove a key of that slot.
	Move
	CountOnly
)

// Growth returns what the operation adds to its partition.
func (op *Operation) Growth() backend.Size {
	return backend.Size{Items: int64(op.Items), Bytes: int64(op.Bytes)}
}

// maxKeyBytes ends a batch early, since keys may be long.
const maxKeyBytes = 16 << 20

// batch is some operations and their keys. It has no pointer in either, so the collector never looks through it,
// and its memory can serve the next batch.
type batch struct {
	ops  []Operation
	keys []byte
}

func (b *batch) key(op *Operation) []byte { return b.keys[op.keyStart:][:op.keyLen:op.keyLen] }

func (b *batch) add(key []byte, op Operation) {
	op.keyStart, op.keyLen = uint32(len(b.keys)), uint16(len(key))
	if len(b.keys)+len(key) > cap(b.keys) { // then expect the rest to be as long
		b.keys = slices.Grow(b.keys, min(len(key)*(cap(b.ops)-len(b.ops)), maxKeyBytes))
	}
	b.ops, b.keys = append(b.ops, op), append(b.keys, key...)
}

func (b *batch) reset() { b.ops, b.keys = b.ops[:0], b.keys[:0] }

// absorb adds an operation to the last, if it only counts toward the same partition, as those of a large UPDATE do.
func (b *batch) absorb(key []byte, next *Operation) bool {
	// These keep the sums within an Operation's fields. The units also bound the bytes, since each is a kilobyte.
	const mostItems, mostUnits = 100, 1 << 15
	onlyCounts := next.Action == CountOnly && next.Lagging == 0 && next.Units > 0
	if !onlyCounts || len(b.ops) == 0 {
		return false
	}
	last := &b.ops[len(b.ops)-1]
	hasRoom := last.Units < mostUnits && max(last.Items, -last.Items) < mostItems
	if !hasRoom || !bytes.Equal(b.key(last)[:last.PartitionLen], key[:next.PartitionLen]) {
		return false
	}
	last.Items += next.Items
	last.Bytes += next.Bytes
	last.Units += next.Units
	return true
}

// cutPart removes the first operations and returns them. They are few enough for their keys to stay in the
// processor's cache while they are counted and then applied.
func (b *batch) cutPart() batch {
	const most = 1024
	part := batch{b.ops[:min(most, len(b.ops))], b.keys}
	b.ops = b.ops[len(part.ops):]

	var touched byte // so that the processor waits for all their memory at once
	for i := range part.ops {
		touched += b.keys[part.ops[i].keyStart]
	}
	runtime.KeepAlive(touched)
	return part
}

// keepLastOnEachKey keeps, of sorted operations, only the last that sets or removes each key.
func (b *batch) keepLastOnEachKey() {
	kept := b.ops[:0]
	for _, op := range b.ops {
		if op.Action == CountOnly {
			continue
		}
		if last := len(kept) - 1; last >= 0 && bytes.Equal(b.key(&kept[last]), b.key(&op)) {
			kept = kept[:last]
		}
		kept = append(kept, op)
	}
	b.ops = kept
}

// moved marks, by their numbers, the slots that have a Move. It returns nil if none has.
func (b *batch) moved() (slots []bool) {
	for _, op := range b.ops {
		if op.Action == Move {
			slots = append(slots, make([]bool, max(0, int(op.Slot)+1-len(slots)))...)
			slots[op.Slot] = true
		}
	}
	return slots
}
