package storage

import (
	"cmp"
	"encoding/binary"
	"slices"
)

// rank stands in for an operation while it is sorted. It holds eight bytes of the
// key, so that a comparison need not wait for memory.
type rank struct {
	word uint64
	from int // its position before the sort
}

const wordBytes = 8

// sortOperations orders one tree's operations by key. Those on one key keep their order.
func sortOperations(ops []operation) {
	if len(ops) < 2 {
		return
	}
	ranks := make([]rank, len(ops))
	for i := range ranks {
		ranks[i].from = i
	}
	sortRanks(ranks, ops, 0)
	for start := range ranks { // each cycle of the permutation moves round by one
		displaced, to := ops[start], start
		for from := ranks[to].from; from != start; from = ranks[to].from {
			ops[to], ranks[to].from, to = ops[from], to, from
		}
		ops[to], ranks[to].from = displaced, to
	}
}

// sortRanks sorts by the word at an offset, and then each run of equal words by the next.
// No key of a tree begins another, so keys that are equal to where one ends are the same.
func sortRanks(ranks []rank, ops []operation, offset int) {
	for i := range ranks {
		var word [wordBytes]byte
		copy(word[:], ops[ranks[i].from].key[offset:])
		ranks[i].word = binary.BigEndian.Uint64(word[:])
	}
	slices.SortFunc(ranks, func(a, b rank) int {
		if a.word == b.word {
			return a.from - b.from
		}
		return cmp.Compare(a.word, b.word)
	})
	for run := 0; len(ranks) > 0; ranks = ranks[run:] {
		for run = 1; run < len(ranks) && ranks[run].word == ranks[0].word; {
			run++
		}
		if run > 1 && len(ops[ranks[0].from].key) > offset+wordBytes {
			sortRanks(ranks[:run], ops, offset+wordBytes)
		}
	}
}
