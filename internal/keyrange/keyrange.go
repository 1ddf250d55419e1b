// Package keyrange describes runs of adjacent keys: what one DynamoDB query can read.
package keyrange

import (
	"cmp"
	"slices"
	"strings"

	"github.com/keyql/keyql/value"
)

// Edge says where a Cut lies in relation to its value.
type Edge int8

// The edges, in their order for one value.
const (
	Start       Edge = iota // before every value; the Cut has none
	Before                  // just before the value
	at                      // the value itself, for comparing a value with a Cut
	After                   // just after the value
	AfterPrefix             // after every value that begins with the value
	End                     // after every value; the Cut has none
)

// Cut is a place between the values of one attribute.
type Cut struct {
	Edge  Edge
	Value value.Value
}

func compareCuts(a, b Cut) int {
	switch {
	case a.Value.Missing() || b.Value.Missing() || a.Value == b.Value:
		return cmp.Compare(a.Edge, b.Edge)
	case a.Edge == AfterPrefix && strings.HasPrefix(b.Value.Text(), a.Value.Text()):
		return 1
	case b.Edge == AfterPrefix && strings.HasPrefix(a.Value.Text(), b.Value.Text()):
		return -1
	}
	return value.Compare(a.Value, b.Value)
}

// Interval is the values of one attribute between two cuts. Low is never
// AfterPrefix or End, and High never Start.
type Interval struct{ Low, High Cut }

// Everything is the interval without bounds.
var Everything = Interval{Cut{Edge: Start}, Cut{Edge: End}}

// Contains reports whether v lies in the interval.
func (i Interval) Contains(v value.Value) bool {
	return compareCuts(i.Low, Cut{at, v}) < 0 && compareCuts(Cut{at, v}, i.High) < 0
}

// Select returns the run of sorted values that lies in the interval.
func (i Interval) Select(sorted []value.Value) []value.Value {
	first, end := i.Bounds(sorted)
	return sorted[first:end]
}

// Bounds returns where that run starts and ends.
func (i Interval) Bounds(sorted []value.Value) (first, end int) {
	place := func(v value.Value, cut Cut) int { return compareCuts(Cut{at, v}, cut) }
	first, _ = slices.BinarySearchFunc(sorted, i.Low, place)
	count, _ := slices.BinarySearchFunc(sorted[first:], i.High, place)
	return first, first + count
}

// Empty reports whether the cuts leave no room between them.
func (i Interval) Empty() bool { return compareCuts(i.Low, i.High) >= 0 }

// Intersect returns the values that lie in both intervals.
func (i Interval) Intersect(other Interval) Interval {
	if compareCuts(other.Low, i.Low) > 0 {
		i.Low = other.Low
	}
	if compareCuts(other.High, i.High) < 0 {
		i.High = other.High
	}
	return i
}

// Range is the keys whose leading attributes have the values in Equal, and whose
// next attribute, if there is one, lies in the Interval. Equal covers at least
// the partition key.
type Range struct {
	Equal []value.Value
	Interval
}

// comparePlaces orders two ends of ranges, each given as its Equal and its Cut.
func comparePlaces(a []value.Value, aCut Cut, b []value.Value, bCut Cut) int {
	shared := min(len(a), len(b))
	if len(a) > shared {
		aCut = Cut{at, a[shared]}
	}
	if len(b) > shared {
		bCut = Cut{at, b[shared]}
	}
	return cmp.Or(slices.CompareFunc(a[:shared], b[:shared], value.Compare), compareCuts(aCut, bCut))
}

// Merge sorts ranges into key order and joins those that overlap, so that no key is in two.
func Merge(ranges []Range) []Range {
	if len(ranges) < 2 {
		return ranges
	}
	slices.SortFunc(ranges, func(a, b Range) int { return comparePlaces(a.Equal, a.Low, b.Equal, b.Low) })
	merged := ranges[:1]
	for _, next := range ranges[1:] {
		switch last := &merged[len(merged)-1]; {
		case comparePlaces(next.Equal, next.Low, last.Equal, last.High) >= 0:
			merged = append(merged, next)
		case comparePlaces(next.Equal, next.High, last.Equal, last.High) > 0:
			// Ranges of different depth nest or lie apart, so these two bound one attribute.
			last.High = next.High
		}
	}
	return merged
}

// Place returns -1, 0 or 1 as a key, given by all its values, lies before the range, in it or after it.
func (r Range) Place(key []value.Value) int {
	if order := slices.CompareFunc(key[:len(r.Equal)], r.Equal, value.Compare); order != 0 || len(key) == len(r.Equal) {
		return order
	}
	switch next := (Cut{at, key[len(r.Equal)]}); {
	case compareCuts(next, r.Low) < 0:
		return -1
	case compareCuts(next, r.High) > 0:
		return 1
	}
	return 0
}
