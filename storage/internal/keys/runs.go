package keys

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
)

// Slot is the number under which a table stores an item. The item keeps it until it is deleted,
// so an update that changes no key leaves the sorted keys alone.
type Slot uint32

// runs is a tree's keys in order, each with its item's slot.
//
// buntdb spends about 80 bytes and a search on each of its own keys, so it is given a run of ours at a time.
// A run is filed under its bound: its keys are at most that, and above the bound of the run before.
type runs struct {
	byBound Map[run]
	// These are kept only for their buffers.
	reader runReader
	writer runWriter
	found  []Slot
}

// lastBound is above every key, and within allKeys.
var lastBound = All.High[1:]

// runFor returns the run in which a key belongs, which may be empty.
func (rs *runs) runFor(key string) (bound string, r run) {
	bound, r = rs.byBound.First(Span{key, All.High}, Ascending)
	if bound == "" {
		return lastBound, ""
	}
	return bound, r
}

// each visits the slots of a span's keys until visit returns false. Visit must not use the runs.
func (rs *runs) each(span Span, dir Direction, visit func(Slot) bool) {
	bounds := Span{span.Low, All.High}
	if dir == Descending {
		last, _ := rs.runFor(span.High)
		bounds.High = last + "\x00"
	}
	rs.byBound.Each(bounds, dir, func(bound string, r run) bool {
		found := rs.within(span, r)
		if dir == Descending {
			slices.Reverse(found)
		}
		for _, slot := range found {
			if !visit(slot) {
				return false
			}
		}
		return dir == Descending || bound < span.High
	})
}

// within returns the slots of those of a run's keys that are in a span. They last until the next call.
func (rs *runs) within(span Span, r run) []Slot {
	reader := &rs.reader
	reader.rest, rs.found = r, rs.found[:0]
	for reader.next() {
		if len(rs.found) == 0 && string(reader.key) < span.Low {
			continue
		}
		if string(reader.key) >= span.High {
			break
		}
		rs.found = append(rs.found, reader.slot)
	}
	return rs.found
}

// apply sets and removes keys, and rewrites each run once. The operations are sorted, and their keys distinct.
func (rs *runs) apply(b batch) {
	for rest := b.ops; len(rest) > 0; rest = rest[len(b.ops):] {
		bound, old := rs.runFor(string(b.key(&rest[0])))
		count := 1
		for count < len(rest) && string(b.key(&rest[count])) <= bound {
			count++
		}
		b.ops = rest[:count]
		rs.merge(old, &b)
		rs.byBound.SetOrDelete(bound, rs.writer.finish())
	}
}

// removeSlots removes the keys of the slots that are marked.
func (rs *runs) removeSlots(marked []bool) {
	var kept Map[run]
	rs.byBound.Each(All, Ascending, func(bound string, r run) bool {
		for rs.reader.rest = r; rs.reader.next(); {
			if slot := rs.reader.slot; int(slot) >= len(marked) || !marked[slot] {
				rs.writer.add(rs.reader.key, slot)
			}
		}
		if len(rs.writer.written) >= runBytes/2 { // or else it is joined to the next
			kept.Set(bound, rs.writer.finish())
		}
		return true
	})
	if rest := rs.writer.finish(); rest != "" {
		kept.Set(lastBound, rest)
	}
	rs.byBound.Close()
	rs.byBound = kept
}

// merge writes what the operations make of a run.
func (rs *runs) merge(old run, b *batch) {
	reader, ops := &rs.reader, b.ops
	reader.rest = old
	for hasKey := reader.next(); hasKey || len(ops) > 0; {
		rs.cutIfLong(len(reader.rest) + len(ops)*headerBytes)
		order := 1 // of the run's next key, against the next operation's
		switch {
		case len(ops) == 0:
			order = -1
		case hasKey:
			order = bytes.Compare(reader.key, b.key(&ops[0]))
		}

		if order < 0 {
			rs.writer.add(reader.key, reader.slot)
		} else {
			if ops[0].Action != Remove {
				rs.writer.add(b.key(&ops[0]), ops[0].Slot)
			}
			ops = ops[1:]
		}
		if order <= 0 {
			hasKey = reader.next()
		}
	}
}

// cutIfLong files what has been written as a run of its own, if that is long and about enough bytes are to come.
func (rs *runs) cutIfLong(toCome int) {
	if rs.writer.isLong() && toCome >= runBytes/2 {
		bound := string(rs.writer.last)
		rs.byBound.Set(bound, rs.writer.finish())
	}
}

// run is some neighbouring keys of a tree, in order. Each is written as how many bytes it shares
// with the start of the key before, how many follow those, its item's slot, and the bytes that follow.
type run string

const (
	headerBytes = 2 + 2 + 4 // two bytes count the longest key of an index, with the table's after it
	// runBytes is the length, after its first key, at which a run is cut, if that leaves half as much for the next.
	runBytes = 768
	// fewestKeys share the cost of a run's bound, which is a second copy of one of them.
	fewestKeys = 4
)

// runReader goes through a run's keys.
type runReader struct {
	rest run
	key  []byte // overwritten by the next
	slot Slot
}

func (r *runReader) next() bool {
	if r.rest == "" {
		return false
	}
	header := binary.LittleEndian.Uint64([]byte(r.rest[:headerBytes]))
	shared, end := uint16(header), headerBytes+int(uint16(header>>16))
	r.key = append(r.key[:shared], r.rest[headerBytes:end]...)
	r.slot = Slot(header >> 32)
	r.rest = r.rest[end:]
	return true
}

// runWriter makes a run of keys that come in order.
type runWriter struct {
	written    []byte
	last       []byte // the key
	keys       int
	firstBytes int // those of the first key, which shares none
}

func (w *runWriter) isLong() bool {
	return len(w.written)-w.firstBytes >= runBytes && w.keys >= fewestKeys
}

func (w *runWriter) add(key []byte, slot Slot) {
	shared := sharedBytes(w.last, key)
	header := uint64(shared) | uint64(len(key)-shared)<<16 | uint64(slot)<<32
	w.written = binary.LittleEndian.AppendUint64(w.written, header)
	w.written = append(w.written, key[shared:]...)
	w.last = append(w.last[:shared], key[shared:]...)
	if w.keys == 0 {
		w.firstBytes = len(key)
	}
	w.keys++
}

// finish returns the run, and starts another.
func (w *runWriter) finish() run {
	finished := run(w.written)
	*w = runWriter{written: w.written[:0], last: w.last[:0]}
	return finished
}

// sharedBytes returns the length of the start that two keys have in common.
func sharedBytes(a, b []byte) (count int) {
	shorter := min(len(a), len(b))
	for ; count+wordBytes <= shorter; count += wordBytes {
		difference := binary.LittleEndian.Uint64(a[count:]) ^ binary.LittleEndian.Uint64(b[count:])
		if difference != 0 {
			return count + bits.TrailingZeros64(difference)/8
		}
	}
	for count < shorter && a[count] == b[count] {
		count++
	}
	return count
}
