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
	// runBytes is the length, after its first key, at which a run is cut, if that leaves half as much for the next.
	runBytes = 768
	// fewestKeys share the cost of a run's bound, which is a second copy of one of them.
	fewestKeys = 4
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
	written    []byte
	last       []byte // the key
	keys       int
	firstBytes int // those of the first key, which shares none
}

func (w *runWriter) isLong() bool {
	return len(w.written)-w.firstBytes >= runBytes && w.keys >= fewestKeys
}

func (w *runWriter) add(key []byte, place slot) {
	shared := sharedBytes(w.last, key)
	header := uint64(shared) | uint64(len(key)-shared)<<16 | uint64(place)<<32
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
		if difference := binary.LittleEndian.Uint64(a[count:]) ^ binary.LittleEndian.Uint64(b[count:]); difference != 0 {
			return count + bits.TrailingZeros64(difference)/8
		}
	}
	for count < shorter && a[count] == b[count] {
		count++
	}
	return count
}
