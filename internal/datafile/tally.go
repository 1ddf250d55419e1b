package datafile

import (
	"math"
	"strconv"
)

// tally adds up a run of items.
type tally struct {
	rows   int
	sums   [][2]float64 // by column, if 1.234 has a decimal point and if it has not
	lone   int          // how many rows had one cell
	filled []int        // by column, how many rows had a cell
}

func newTally(width int) tally {
	return tally{sums: make([][2]float64, width), filled: make([]int, width)}
}

func (t *tally) add(cells []string) {
	t.rows++
	if len(cells) == 1 {
		t.lone++
	}
	for i, cell := range cells[:min(len(cells), len(t.sums))] {
		if cell != "" {
			t.filled[i]++
		}
		if figure, ok := figureIn(cell); ok {
			t.sums[i][0] += figure.readings[0]
			t.sums[i][1] += figure.readings[1]
		}
	}
}

// fit is how well a row's figures agree with the rows above.
type fit int

const (
	noFit      fit = iota
	partialFit     // some figures are sums, and others are not
	trivialFit     // they repeat the only row above
	fullFit
	strongFit // a full fit of too many figures or rows to be chance
)

// fit compares each figure with the sum of its column, or with the count if that has none. A mean counts for nothing.
func (t *tally) fit(cells []string) fit {
	sums, others := 0, 0
	for i, cell := range cells[:min(len(cells), len(t.sums))] {
		sum, count := t.sums[i], float64(t.filled[i])
		switch figure, ok := figureIn(cell); {
		case !ok || figure.readings[0] == 0 && sum[0] == 0:
		case figure.equals(sum), sum[0] == 0 && figure.readings[0] == count:
			sums++
		case !figure.equals([2]float64{sum[0] / count, sum[1] / count}):
			others++
		}
	}
	switch {
	case sums == 0 || others > 0 && t.rows == 1:
		return noFit
	case others >= sums:
		return partialFit
	case t.rows == 1:
		return trivialFit
	case sums > 1 || t.rows > 2:
		return strongFit
	default:
		return fullFit
	}
}

// figure is an amount in a cell.
type figure struct {
	readings [2]float64 // with a decimal point and with a decimal comma, where the cell allows both
	rounding float64
}

func figureIn(cell string) (f figure, ok bool) {
	cell = withoutUnit(cell)
	if cell == "" || cell[len(cell)-1] < '0' || cell[len(cell)-1] > '9' {
		return f, false
	}
	for i, mark := range []marks{decimalPoint, decimalComma} {
		number, err := numberStyle{mark: mark}.parse(cell)
		if err != nil {
			return f, false
		}
		f.readings[i], _ = strconv.ParseFloat(number.Text(), 64) // every number is within its range
	}
	if mark := lastMark(cell); mark >= 0 {
		f.rounding = math.Pow10(mark + 1 - len(cell))
	}
	return f, true
}

func (f figure) equals(sums [2]float64) bool {
	const floatError = 1e-11
	near := func(i int) bool { return math.Abs(f.readings[i]-sums[i]) <= f.rounding+floatError*math.Abs(sums[i]) }
	return near(0) || near(1)
}
