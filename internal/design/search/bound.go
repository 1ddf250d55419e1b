package search

import (
	"math"
	"slices"
)

// bounder finds a score that no way to serve some lookups beats. Choosing indexes is a facility location problem,
// and this is Erlenkotter's dual ascent: each lookup bids for its options, and what it bids over their reads
// goes toward their upkeep, until one is paid for.
type bounder struct {
	upkeeps       []float64 // of each option's index with its projection; by candidate, and then rising
	unpaid, taken []float64 // for each upkeep
}

// span is some positions among the upkeeps.
type span struct{ first, end int }

func newBounder(candidates []*candidate, lookups [][]*option) *bounder {
	b := &bounder{}
	options := slices.Concat(lookups...)
	slices.SortStableFunc(options, func(a, b *option) int { return a.upkeep.compare(b.upkeep) })
	for _, c := range candidates {
		first := len(b.upkeeps)
		for _, o := range options {
			if o.index != c {
				continue
			}
			if len(b.upkeeps) == first || b.upkeeps[len(b.upkeeps)-1] < o.upkeep.dollars {
				b.upkeeps = append(b.upkeeps, o.upkeep.dollars)
			}
			o.level = len(b.upkeeps) - 1
		}
		c.levels = span{first, len(b.upkeeps)}
	}
	b.unpaid, b.taken = make([]float64, len(b.upkeeps)), make([]float64, len(b.upkeeps))
	return b
}

// least returns the bound for some lookups, given the indexes that have been chosen.
func (b *bounder) least(lookups [][]*option, chosen []*newIndex) (bound score) {
	copy(b.unpaid, b.upkeeps)
	for _, ix := range chosen {
		for at := ix.levels.first; at < ix.levels.end; at++ {
			b.unpaid[at] = min(b.unpaid[at], max(0, b.upkeeps[at]-ix.upkeep.dollars))
		}
	}
	bids := make([]score, len(lookups))
	for i, options := range lookups {
		bids[i] = slices.MinFunc(options, func(a, b *option) int { return a.read.compare(b.read) }).read
	}
	// They rise by turns, or the first would leave nothing for the rest to pay.
	for _, share := range []float64{1. / 4, 1. / 3, 1. / 2, 1} {
		for i, options := range lookups {
			bids[i].dollars = b.raise(options, bids[i], share)
		}
	}
	for _, bid := range bids {
		bound = bound.plus(bid)
	}
	return bound
}

// raise returns a lookup's bid, a share of the way to the one at which an option is paid for.
func (b *bounder) raise(options []*option, bid score, share float64) float64 {
	most := math.Inf(1)
	for _, o := range options {
		if o.read.faults > bid.faults || o.read.dollars >= most {
			continue
		}
		unpaid := 0.0
		if o.index != nil {
			unpaid = slices.Min(b.unpaid[o.level:o.index.levels.end])
		}
		most = min(most, max(bid.dollars, o.read.dollars)+unpaid)
	}
	raised := bid.dollars + share*(most-bid.dollars)
	if raised <= bid.dollars {
		return bid.dollars
	}
	clear(b.taken)
	for _, o := range options {
		if more := raised - max(bid.dollars, o.read.dollars); more > 0 && o.index != nil && o.read.faults == bid.faults {
			for at := o.level; at < o.index.levels.end; at++ {
				b.taken[at] = max(b.taken[at], more) // it takes at most one of its options on an index
			}
		}
	}
	for at, taken := range b.taken {
		b.unpaid[at] -= taken
	}
	return raised
}
