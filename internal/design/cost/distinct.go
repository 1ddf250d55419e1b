package cost

import (
	"math"

	"github.com/keyql/keyql/value"
)

// frequencies describes a sample by how often each value of an attribute is in it.
type frequencies struct {
	items, distinct float64
	pairs           float64                // of items with equal values
	seen            [rareCount + 2]float64 // how many values are in it once, twice, and so on
}

// rareCount is the most times that a value is seen before its own count is the best guide to its share.
const rareCount = 4

func (f *frequencies) add(count int) {
	f.items += float64(count)
	f.distinct++
	f.pairs += float64(count) * float64(count-1) / 2
	if count < len(f.seen) {
		f.seen[count]++
	}
}

// closed reports whether the sample seems to have all the values that there are: hardly any item has one of its own.
func (f *frequencies) closed() bool { return 20*f.seen[1] <= f.items }

// estimateDistinct returns how many values there are in so many times the items. It is Chao and Lin's estimator
// or, since skew makes that too low, the second-order jackknife.
func (f *frequencies) estimateDistinct(scale float64) float64 {
	if scale <= 1 || f.closed() {
		return f.distinct
	}
	once, twice := f.seen[1], f.seen[2]
	unseen := once * once / (2*twice + once/(scale-1))
	if !f.isEven(f.distinct + unseen) {
		unseen = max(unseen, min(2*once-twice, once*(scale-1)))
	}
	return f.distinct + unseen
}

// couldBeRandom reports whether so many times the items, with so many values, could give the sample by chance.
// If not, it is some whole partitions, as people write them or export them.
func (f *frequencies) couldBeRandom(scale, distinct float64) bool {
	const worstUnderestimate = 10 // of estimateDistinct, under heavy skew
	roomForUnseen := (f.seen[1] + 1) * scale
	return distinct-f.distinct <= 2*roomForUnseen && distinct <= worstUnderestimate*f.estimateDistinct(scale)
}

// isEven reports whether no more items share a value than chance would give, were so many values equally common.
func (f *frequencies) isEven(distinct float64) bool {
	expected := f.items * (f.items - 1) / 2 / distinct
	return f.pairs <= expected+3*math.Sqrt(expected)+1
}

// extrapolation tells from a value's count in a sample how many of all the items have it.
type extrapolation struct {
	rare   [rareCount + 1]float64 // for a value that is seen so often, or never
	common float64                // the factor for any other
	even   float64                // if not 0, the answer for every value
	unique bool                   // whether hardly two items share a value
}

func (e *extrapolation) itemsWith(seen int) float64 {
	switch {
	case e.even > 0:
		return e.even
	case seen <= rareCount:
		return e.rare[seen]
	}
	return float64(seen) * e.common
}

func proportional(factor, unseen float64) *extrapolation {
	e := &extrapolation{common: factor}
	for seen := range e.rare {
		e.rare[seen] = float64(seen) * factor
	}
	e.rare[0] = unseen
	return e
}

// extrapolate is for so many times the sample's items, which have so many values.
func (f *frequencies) extrapolate(scale, distinct float64, surelyRandom bool) *extrapolation {
	all := f.items * scale
	distinct = min(distinct, all)
	mean := all / distinct
	switch {
	case scale <= 1 || distinct < f.distinct+0.5:
		return proportional(scale, 0)
	case !surelyRandom && !f.couldBeRandom(scale, distinct):
		return proportional(mean*f.distinct/f.items, mean)
	case f.isEven(distinct):
		return &extrapolation{even: mean, unique: mean < 1.1}
	}

	return f.goodTuring(scale, distinct)
}

// goodTuring is for values of which some are commoner than others. A rare value was lucky to be seen,
// and the values seen once tell how common the unseen are.
func (f *frequencies) goodTuring(scale, distinct float64) *extrapolation {
	const fewestToTell = 5
	e := proportional(scale, max(1, f.seen[1]*(scale-1)/(distinct-f.distinct)))
	given, left := 0.0, -f.seen[1]*(scale-1) // the items outside the sample, for the rare values that are in it
	for seen := 1; seen <= rareCount; seen++ {
		count := float64(seen)
		if f.seen[seen] >= fewestToTell {
			e.rare[seen] = count + min(count+1, (count+1)*f.seen[seen+1]/f.seen[seen])*(scale-1)
		}
		given += f.seen[seen] * (e.rare[seen] - count)
		left += f.seen[seen] * count * (scale - 1)
	}
	// The common values keep their whole share, so the rare may have only what those and the unseen leave.
	if f.seen[1] >= fewestToTell && given > left {
		for seen := 1; seen <= rareCount; seen++ {
			count := float64(seen)
			e.rare[seen] = count + (e.rare[seen]-count)*max(0, left)/given
		}
	}
	return e
}

// EstimateDistinct returns how many values the source of some draws has. It is infinite if none came twice.
func EstimateDistinct(draws []value.Value) float64 {
	counts := map[value.Value]int{}
	for _, v := range draws {
		counts[v]++
	}
	var f frequencies
	for _, count := range counts {
		f.add(count)
	}
	return f.estimateDistinct(math.Inf(1))
}
