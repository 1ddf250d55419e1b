package storage

import (
	"encoding/binary"
	"math/bits"
)

// run is some neighbouring keys of a tree, in order. Each is written as how many bytes it shares
// with the start of the key before, how many follow those, its item's slot, and the bytes that follow.
type run string

const (
	headerBytes = 2 + 2 + 4 // two bytes count the longest key of an index, with the table's after it
	// runBytes is the length at which a run is cut, if that leaves half as much for the next.
	runBytes = 768
)

// runReader goes through a run's keys.
type runReader struct {
	rest run
	key  []byte // overwritten by the next
	slot slot
}

func (r *runReader) next() bool {
	if r.rest == "" {
		return false
	}
	header := binary.LittleEndian.Uint64([]byte(r.rest[:headerBytes]))
	shared, end := uint16(header), headerBytes+int(uint16(header>>16))
	r.key = append(r.key[:shared], r.rest[headerBytes:end]...)
	r.slot = slot(header >> 32)
	r.rest = r.rest[end:]
	return true
}

// runWriter makes a run of keys that come in order.
type runWriter struct {
	written []byte
	last    []byte // the key
}

func (w *runWriter) add(key []byte, place slot) {
	shared := sharedBytes(w.last, key)
	header := uint64(shared) | uint64(len(key)-shared)<<16 | uint64(place)<<32
	w.written = binary.LittleEndian.AppendUint64(w.written, header)
	w.written = append(w.written, key[shared:]...)
	w.last = append(w.last[:shared], key[shared:]...)
}

// finish returns the run, and starts another.
func (w *runWriter) finish() run {
	finished := run(w.written)
	w.written, w.last = w.written[:0], w.last[:0]
	return finished
}

// sharedBytes returns the length of the start that two keys have in common.
func sharedBytes(a, b []byte) (count int) {
	shorter := min(len(a), len(b))
	for ; count+wordBytes <= shorter; count += wordBytes {
		if difference := binary.LittleEndian.Uint64(a[count:]) ^ binary.LittleEndian.Uint64(b[count:]); difference != 0 {
			return count + bits.TrailingZeros64(difference)/8
		}
	}
	for count < shorter && a[count] == b[count] {
		count++
	}
	return count
}
