package slots

import (
	"hash/maphash"
	"iter"
	"slices"

	"github.com/keyql/keyql/storage/internal/keys"
)

// hashIndex finds slots by the hashes of their keys, with linear probing. Unlike a map it takes
// several slots under one hash, and a search reads one line of memory. The zero hashIndex is empty.
type hashIndex struct {
	cells []cell // a power of two of them, of which some are always empty
	count int
}

// cell is empty if its hash is 0, which no key's is.
type cell struct {
	hash uint32
	slot keys.Slot
}

var hashSeed = maphash.MakeSeed()

func hashOf(key string) uint32 { return max(1, uint32(maphash.String(hashSeed, key))) }

// wrap brings a hash or a position within the cells.
func (h *hashIndex) wrap(n uint32) uint32 { return n & uint32(len(h.cells)-1) }

// slotsOf yields the slots under a hash.
func (h *hashIndex) slotsOf(hash uint32) iter.Seq[keys.Slot] {
	return func(yield func(keys.Slot) bool) {
		for at := h.wrap(hash); h.count > 0 && h.cells[at].hash != 0; at = h.wrap(at + 1) {
			if h.cells[at].hash == hash && !yield(h.cells[at].slot) {
				return
			}
		}
	}
}

func (h *hashIndex) add(c cell) {
	const fewestCells = 8
	if h.count >= len(h.cells)*4/5 {
		old := h.cells
		h.cells = make([]cell, max(fewestCells, 2*len(old)))
		for _, kept := range old {
			if kept.hash != 0 {
				h.cells[h.find(kept.hash, cell{})] = kept
			}
		}
	}
	h.cells[h.find(c.hash, cell{})] = c
	h.count++
}

// find returns the first position, from that of a hash on, that has the wanted cell. There must be one.
func (h *hashIndex) find(hash uint32, wanted cell) uint32 {
	at := h.wrap(hash)
	for h.cells[at] != wanted {
		at = h.wrap(at + 1)
	}
	return at
}

// remove is for a cell that the index has. Those after it move back, so that no search ends at the gap.
func (h *hashIndex) remove(c cell) {
	gap := h.find(c.hash, c)
	for at := h.wrap(gap + 1); h.cells[at].hash != 0; at = h.wrap(at + 1) {
		if searchPassesGap := h.wrap(at-h.cells[at].hash) >= h.wrap(at-gap); searchPassesGap {
			h.cells[gap], gap = h.cells[at], at
		}
	}
	h.cells[gap] = cell{}
	h.count--
}

func (h *hashIndex) clone() hashIndex { return hashIndex{slices.Clone(h.cells), h.count} }
