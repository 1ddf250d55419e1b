package search

import (
	"cmp"

	"github.com/keyql/keyql/internal/design/cost"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// Crowding is how items fall on the values of a partition key.
type Crowding struct {
	Values  int
	Fullest value.Value
	Share   float64 // of the items, that the fullest has
}

// CrowdingOf counts a sample's items.
func CrowdingOf(sample *cost.Sample, key schema.Key) (c Crowding) {
	most, all := 0, 0
	for partition, items := range sample.Groups(schema.Names(key.Partition())) {
		c.Values++
		all += len(items)
		if cmp.Or(len(items)-most, value.Compare(c.Fullest, partition)) > 0 {
			c.Fullest, most = partition, len(items)
		}
	}
	c.Share = float64(most) / float64(max(1, all))
	return c
}

// IsCrowded reports whether the key has only a few values, or one with much of the whole.
func (c Crowding) IsCrowded() bool {
	const fewestValues, largestShare = 10, 0.2
	return c.Values > 0 && (c.Values < fewestValues || c.Share > largestShare)
}
