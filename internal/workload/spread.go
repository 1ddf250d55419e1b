package workload

import (
	"iter"
	"math"
	"slices"
)

// Spread is how the values of an attribute, or of several together, are drawn.
// Each value stands for one choice of a number on every axis. With no axis, there is one value.
type Spread struct {
	Template string // equal for two spreads in which equal numbers give equal values
	Axes     []Axis
	Fresh    bool // whether no value ever comes twice, as with uuid()
	Unique   bool // whether that holds for any number of values, as it does not with random()
}

// Axis is a random whole number from Low to High.
type Axis struct {
	Low, High int64
	Zipf      bool // whether k has the weight 1/k; otherwise all are as likely
}

// Join returns the spread of several values that are drawn apart.
func Join(spreads ...Spread) (joint Spread) {
	for _, s := range spreads {
		joint.Template += s.Template + "\x00"
		joint.Axes = append(joint.Axes, s.Axes...)
		joint.Fresh, joint.Unique = joint.Fresh || s.Fresh, joint.Unique || s.Unique
	}
	return joint
}

// Class is some values that are about equally likely, in each of several spreads.
type Class struct {
	Values  float64   // how many there are
	Chances []float64 // that one draw gives a particular one of them, in each spread
}

// maxClasses bounds the work on a key of many random parts.
const maxClasses = 4096

// Classes divides up the values of spreads that have one template, and are not fresh.
func Classes(spreads ...Spread) []Class {
	axes := len(spreads[0].Axes)
	pieces := int(math.Pow(maxClasses, 1/float64(max(2, axes))))
	classes := []Class{{Values: 1, Chances: slices.Repeat([]float64{1}, len(spreads))}}
	for i := range axes {
		var finer []Class
		for low, high := range segments(spreads, i, pieces) {
			for _, class := range classes {
				split := Class{Values: class.Values * (high - low), Chances: slices.Clone(class.Chances)}
				for j, s := range spreads {
					split.Chances[j] *= s.Axes[i].share(low, high) / (high - low)
				}
				finer = append(finer, split)
			}
		}
		classes = finer
	}
	return classes
}

// segments cuts one axis of the spreads where any begins or ends, and a skewed one into pieces of growing length.
// Each segment includes its low end only.
func segments(spreads []Spread, axis, pieces int) iter.Seq2[float64, float64] {
	var cuts []float64
	for _, s := range spreads {
		a := s.Axes[axis]
		cuts = append(cuts, float64(a.Low), float64(a.High)+1)
		for i := 1; a.Zipf && i < pieces; i++ {
			cuts = append(cuts, math.Ceil(math.Pow(float64(a.High), float64(i)/float64(pieces))))
		}
	}
	slices.Sort(cuts)
	cuts = slices.Compact(cuts)
	return func(yield func(low, high float64) bool) {
		for i := 1; i < len(cuts); i++ {
			if !yield(cuts[i-1], cuts[i]) {
				return
			}
		}
	}
}

// share returns the chance that a draw falls in a segment, which lies wholly inside the axis or outside it.
func (a Axis) share(low, high float64) float64 {
	switch {
	case low < float64(a.Low) || low > float64(a.High):
		return 0
	case a.Zipf:
		return (Harmonic(high-1) - Harmonic(low-1)) / Harmonic(float64(a.High))
	}
	return (high - low) / (float64(a.High) - float64(a.Low) + 1)
}

// Harmonic returns 1 + 1/2 + ... + 1/n, to within a few thousandths.
func Harmonic(n float64) float64 {
	const eulerGamma = 0.5772156649
	if n < 1 {
		return 0
	}
	return math.Log(n) + eulerGamma + 1/(2*n) - 1/(12*n*n)
}

// Distinct returns how many different values so many draws give, on average.
func (s Spread) Distinct(draws float64) (distinct float64) {
	if s.Fresh {
		return draws
	}
	for _, class := range Classes(s) {
		distinct -= class.Values * math.Expm1(-class.Chances[0]*draws)
	}
	return distinct
}
