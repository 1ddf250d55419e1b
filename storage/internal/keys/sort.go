package keys

import (
	"cmp"
	"encoding/binary"
	"slices"
	"sync"
)

// rank stands in for an operation while it is sorted. It holds eight bytes of the
// key, so that a comparison need not wait for memory.
type rank struct {
	word uint64
	from int // its position before the sort
}

const wordBytes = 8

var rankBuffers = sync.Pool{New: func() any { return new([]rank) }}

// sort orders the operations by key. Those on one key keep their order.
func (b *batch) sort() {
	ops := b.ops
	if len(ops) < 2 {
		return
	}
	buffer := rankBuffers.Get().(*[]rank)
	defer rankBuffers.Put(buffer)
	*buffer = slices.Grow((*buffer)[:0], 2*len(ops))
	ranks, spare := (*buffer)[:len(ops)], (*buffer)[len(ops):2*len(ops)]
	for i := range ranks {
		ranks[i].from = i
	}
	b.sortRanks(ranks, spare, 0)
	for start := range ranks { // each cycle of the permutation moves round by one
		displaced, to := ops[start], start
		for from := ranks[to].from; from != start; from = ranks[to].from {
			ops[to], ranks[to].from, to = ops[from], to, from
		}
		ops[to], ranks[to].from = displaced, to
	}
}

// wordAt returns a key's eight bytes from an offset, with zeros after its end.
func wordAt(key []byte, offset int) uint64 {
	if len(key) >= offset+wordBytes {
		return binary.BigEndian.Uint64(key[offset:])
	}
	var word [wordBytes]byte
	copy(word[:], key[offset:])
	return binary.BigEndian.Uint64(word[:])
}

// sortRanks sorts by the word at an offset, and then each run of equal words by the next.
// No key of a tree begins another, so keys that are equal to where one ends are the same.
func (b *batch) sortRanks(ranks, spare []rank, offset int) {
	for i := range ranks {
		ranks[i].word = wordAt(b.key(&b.ops[ranks[i].from]), offset)
	}
	sortByWord(ranks, spare[:len(ranks)])
	for run := 0; len(ranks) > 0; ranks = ranks[run:] {
		for run = 1; run < len(ranks) && ranks[run].word == ranks[0].word; {
			run++
		}
		if run > 1 && int(b.ops[ranks[0].from].keyLen) > offset+wordBytes {
			b.sortRanks(ranks[:run], spare, offset+wordBytes)
		}
	}
}

// sortByWord is stable. Many ranks take a radix sort, which passes over the bytes that all words share.
func sortByWord(ranks, spare []rank) {
	const fewestForRadix = 64
	if len(ranks) < fewestForRadix {
		slices.SortStableFunc(ranks, func(a, b rank) int { return cmp.Compare(a.word, b.word) })
		return
	}
	var differing uint64
	for _, r := range ranks {
		differing |= r.word ^ ranks[0].word
	}
	if differing == 0 {
		return
	}
	sorted := ranks
	for shift := 0; shift < 8*wordBytes; shift += 8 {
		if byte(differing>>shift) != 0 {
			copyByByte(spare, sorted, shift)
			sorted, spare = spare, sorted
		}
	}
	copy(ranks, sorted)
}

// copyByByte copies ranks in the order of one byte of their words.
func copyByByte(dst, src []rank, shift int) {
	var next [256]int // where each value of the byte goes
	for _, r := range src {
		next[byte(r.word>>shift)]++
	}
	total := 0
	for b, count := range next {
		next[b] = total
		total += count
	}
	for _, r := range src {
		b := byte(r.word >> shift)
		dst[next[b]] = r
		next[b]++
	}
}
