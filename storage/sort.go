package storage

import (
	"cmp"
	"encoding/binary"
	"slices"
)

// rank stands in for a step while it is sorted. It holds eight bytes of the
// key, so that a comparison need not wait for memory.
type rank struct {
	word uint64
	step int
}

const wordBytes = 8

// sortSteps orders one tree's steps by key. Those on one key keep their order.
func sortSteps(steps []step) {
	if len(steps) < 2 {
		return
	}
	ranks := make([]rank, len(steps))
	for i := range ranks {
		ranks[i].step = i
	}
	sortRanks(ranks, steps, 0)
	for start := range ranks { // each cycle of the permutation moves round by one
		displaced, to := steps[start], start
		for from := ranks[to].step; from != start; from = ranks[to].step {
			steps[to], ranks[to].step, to = steps[from], to, from
		}
		steps[to], ranks[to].step = displaced, to
	}
}

// sortRanks sorts by the word at an offset, and then each run of equal words by the next.
// No key of a tree begins another, so keys that are equal to where one ends are the same.
func sortRanks(ranks []rank, steps []step, offset int) {
	for i := range ranks {
		var word [wordBytes]byte
		copy(word[:], steps[ranks[i].step].key[offset:])
		ranks[i].word = binary.BigEndian.Uint64(word[:])
	}
	slices.SortFunc(ranks, func(a, b rank) int {
		if a.word == b.word {
			return a.step - b.step
		}
		return cmp.Compare(a.word, b.word)
	})
	for run := 0; len(ranks) > 0; ranks = ranks[run:] {
		for run = 1; run < len(ranks) && ranks[run].word == ranks[0].word; {
			run++
		}
		if run > 1 && len(steps[ranks[0].step].key) > offset+wordBytes {
			sortRanks(ranks[:run], steps, offset+wordBytes)
		}
	}
}
