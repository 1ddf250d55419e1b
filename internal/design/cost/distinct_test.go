package cost

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestTheItemsOfAllSkewedValuesAddUpToTheTable(t *testing.T) {
	const sampled, scale, distinct = 1000, 50, 500
	for seed := range uint64(20) {
		zipf := rand.NewZipf(rand.New(rand.NewPCG(seed, 0)), 1.01, 1, distinct-1)
		counts := make([]int, distinct)
		for range sampled {
			counts[zipf.Uint64()]++
		}
		var f frequencies
		for _, count := range counts {
			if count > 0 {
				f.add(count)
			}
		}

		e, all := f.extrapolate(scale, distinct, true), 0.0
		for _, count := range counts {
			all += e.itemsWith(count)
		}
		if math.Abs(all/(sampled*scale)-1) > 0.02 {
			t.Errorf("seed %d: the values have %.0f items, of a table's %d", seed, all, sampled*scale)
		}
	}
}
