package keyrange

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/keyql/keyql/value"
)

// words are sorted, and several begin with others.
var words = []string{"a", "aa", "ab", "aba", "b", "ba", "bb", "c"}

// bounded is an interval, with a plain test of the same words to compare it with.
type bounded struct {
	Interval
	allows func(word string) bool
}

func everyBound() []bounded {
	start, end := Everything.Low, Everything.High
	all := []bounded{{Everything, func(string) bool { return true }}}
	for _, w := range words {
		before, after := Cut{Before, value.String(w)}, Cut{After, value.String(w)}
		all = append(all,
			bounded{Interval{start, before}, func(s string) bool { return s < w }},
			bounded{Interval{start, after}, func(s string) bool { return s <= w }},
			bounded{Interval{after, end}, func(s string) bool { return s > w }},
			bounded{Interval{before, end}, func(s string) bool { return s >= w }},
			bounded{Interval{before, Cut{AfterPrefix, before.Value}}, func(s string) bool {
				return strings.HasPrefix(s, w)
			}},
		)
	}
	return all
}

func TestIntersectionsAgreeWithAFilter(t *testing.T) {
	var sorted []value.Value
	for _, w := range words {
		sorted = append(sorted, value.String(w))
	}
	for _, a := range everyBound() {
		for _, b := range everyBound() {
			both := a.Intersect(b.Interval)
			var want []value.Value
			for _, v := range sorted {
				allowed := a.allows(v.Text()) && b.allows(v.Text())
				if allowed {
					want = append(want, v)
				}
				if both.Contains(v) != allowed || allowed && both.Empty() {
					t.Fatalf("%v and %v give %v, which is wrong about %s", a.Interval, b.Interval, both, v)
				}
			}
			if got := both.Select(sorted); !slices.Equal(got, want) {
				t.Fatalf("%v selects %v, want %v", both, got, want)
			}
		}
	}
}

func TestMergedRangesGiveEachKeyOnceAndInOrder(t *testing.T) {
	random, bounds := rand.New(rand.NewPCG(1, 2)), everyBound()
	for range 500 {
		var ranges []Range
		wanted := map[[2]string]bool{}
		for range 1 + random.IntN(5) {
			partition, bound := words[random.IntN(2)], bounds[random.IntN(len(bounds))]
			r := Range{[]value.Value{value.String(partition)}, bound.Interval}
			if random.IntN(3) == 0 {
				sort := words[random.IntN(len(words))]
				r = Range{append(r.Equal, value.String(sort)), Everything}
				bound.allows = func(s string) bool { return s == sort }
			}
			ranges = append(ranges, r)
			for _, sort := range words {
				key := [2]string{partition, sort}
				wanted[key] = wanted[key] || bound.allows(sort)
			}
		}
		want := keysWhere(func(key [2]string) bool { return wanted[key] })
		var got [][2]string
		for _, r := range Merge(slices.Clone(ranges)) {
			got = append(got, keysWhere(func(key [2]string) bool {
				return r.Place([]value.Value{value.String(key[0]), value.String(key[1])}) == 0
			})...)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%v give %v, want %v", ranges, got, want)
		}
	}
}

func keysWhere(keep func(key [2]string) bool) (keys [][2]string) {
	for _, partition := range words {
		for _, sort := range words {
			if key := [2]string{partition, sort}; keep(key) {
				keys = append(keys, key)
			}
		}
	}
	return keys
}
