package page

import (
	"slices"

	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

const (
	sampleSize    = 9  // the items that are wanted
	maxSample     = 14 // with those added to show an index
	perPartition  = 3
	leastPerIndex = 2
)

// choose picks the few candidates that show most: several of each partition, of
// different kinds, and for each index some that it holds and one that it leaves out.
func choose(table *schema.Table, candidates []value.Item) []value.Item {
	var chosen []value.Item
	// want adds candidates until so many of the chosen pass a test.
	want := func(count, room int, passes func(value.Item) bool) {
		for _, item := range chosen {
			if passes(item) {
				count--
			}
		}
		for _, item := range candidates {
			if count > 0 && len(chosen) < room && passes(item) && !slices.Contains(chosen, item) {
				chosen = append(chosen, item)
				count--
			}
		}
	}
	partitionKey := schema.Names(table.Key.Partition())
	seen := map[value.Item]bool{}
	for _, item := range candidates {
		partition := item.Pick(partitionKey)
		if seen[partition] || len(chosen) == sampleSize {
			continue
		}
		seen[partition] = true
		start := len(chosen)
		room := min(start+perPartition, sampleSize)
		inside := func(other value.Item) bool { return other.Pick(partitionKey) == partition }
		isNewKind := func(other value.Item) bool { return inside(other) && !hasLike(chosen[start:], other) }
		want(perPartition, room, isNewKind)
		want(perPartition, room, inside)
	}
	for _, ix := range table.Indexes {
		want(leastPerIndex, maxSample, func(item value.Item) bool { return ix.Key.FitOf(item) == schema.Fits })
	}
	for _, ix := range table.Indexes {
		want(1, maxSample, func(item value.Item) bool { return ix.Key.FitOf(item) != schema.Fits })
	}
	return chosen
}

// hasLike reports whether one of the items has the same attributes as another.
func hasLike(items []value.Item, other value.Item) bool {
	names := namesIn(other)
	return slices.ContainsFunc(items, func(item value.Item) bool { return slices.Equal(namesIn(item), names) })
}

func namesIn(item value.Item) []string {
	var names []string
	for name := range item.All() {
		names = append(names, name)
	}
	return names
}
