package page

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// measure is something that a chart follows through time.
type measure struct {
	title  string
	series func(Outlook) []float64
	base   float64 // of its units, each of which is so many times the one before
	factor float64 // whose powers are round figures in those units
	least  float64 // the smallest figure that is worth telling from 0
	label  func(float64) string
	exact  func(float64) string
}

var (
	bill = measure{
		title: "Dollars a month", series: func(o Outlook) []float64 { return o.Months },
		base: 1000, factor: 10, least: 0.01, label: shortDollars, exact: roundDollars,
	}
	storage = measure{
		title: "Storage, with indexes", series: func(o Outlook) []float64 { return o.Bytes },
		base: 1024, factor: 32, least: 1, label: size, exact: size,
	}
)

// chart has a line for each design. It is 100 wide and 100 high, and y grows downward.
type chart struct {
	Title       string
	Logarithmic bool
	Levels      []level  // from the bottom up, evenly spaced
	Times       []string // the start, the middle and the end
	Lines       []line
}

type level struct{ Label, Y string }

type line struct {
	Name, Style string
	Points      string
	Values      []string // at the chart's Times
}

func chartOf(m measure, sides []side, horizon time.Duration) chart {
	var all, peaks []float64
	for _, s := range sides {
		all = append(all, m.series(s.Outlook)...)
		peaks = append(peaks, max(m.least, slices.Max(m.series(s.Outlook))))
	}
	// Beyond this ratio, the lower line would lie on the floor of a linear scale.
	const widestRatio = 20
	y := linearAxis(slices.Max(peaks), m.base)
	if slices.Max(peaks) > widestRatio*slices.Min(peaks) {
		y = logarithmicAxis(max(m.least, slices.Min(all)), slices.Max(peaks), m.factor)
	}

	c := chart{
		Title: m.title, Logarithmic: y.logarithmic,
		Times: []string{"today", period(horizon / 2), period(horizon)},
	}
	for _, mark := range y.marks {
		c.Levels = append(c.Levels, level{m.label(mark), y.place(mark)})
	}
	for _, s := range sides {
		series := m.series(s.Outlook)
		points := make([]string, len(series))
		for step, figure := range series {
			points[step] = fmt.Sprintf("%.1f,%s", 100*float64(step)/Steps, y.place(figure))
		}
		values := []string{m.exact(series[0]), m.exact(series[Steps/2]), m.exact(series[Steps])}
		c.Lines = append(c.Lines, line{s.Name, s.Style, strings.Join(points, " "), values})
	}
	return c
}

// axis is a vertical scale, with evenly spaced marks at round figures.
type axis struct {
	marks       []float64
	logarithmic bool
}

// mostIntervals is how many gaps an axis may have between its marks.
const mostIntervals = 5

// linearAxis runs from 0 to top or beyond. Its marks are round in the power of base in which top is written.
func linearAxis(top, base float64) (a axis) {
	unit := math.Pow(base, max(0, math.Floor(math.Log(top)/math.Log(base))))
	decade := unit * math.Pow(10, math.Floor(math.Log10(top/unit/mostIntervals)))
	interval := 10 * decade
	for _, factor := range []float64{5, 2, 1} {
		if factor*decade*mostIntervals >= top {
			interval = factor * decade
		}
	}
	for i := range int(math.Ceil(top/interval)) + 1 {
		a.marks = append(a.marks, float64(i)*interval)
	}
	return a
}

// logarithmicAxis spans two positive figures, with marks at powers of a factor.
func logarithmicAxis(bottom, top, factor float64) axis {
	low, high := math.Floor(math.Log10(bottom)/math.Log10(factor)), math.Ceil(math.Log10(top)/math.Log10(factor))
	interval := math.Ceil((high - low) / mostIntervals)
	a := axis{logarithmic: true}
	for power := low; power < high+interval; power += interval {
		a.marks = append(a.marks, math.Pow(factor, power))
	}
	return a
}

// place returns the y of a figure.
func (a axis) place(figure float64) string {
	bottom, top := a.marks[0], a.marks[len(a.marks)-1]
	height := figure / top
	if a.logarithmic {
		height = math.Log(max(figure, bottom)/bottom) / math.Log(top/bottom)
	}
	return fmt.Sprintf("%.1f", max(0, 100-100*height))
}

func shortDollars(amount float64) string {
	return "$" + abbreviated(amount, 1000, "", "k", "M", "B", "T")
}

// roundDollars leaves out the cents of a large amount, so that three fit beside each other on a phone.
func roundDollars(amount float64) string {
	switch {
	case amount >= 1e6:
		return shortDollars(amount)
	case amount >= 1000:
		return "$" + number(amount)
	}
	return dollars(amount)
}

func size(bytes float64) string {
	return abbreviated(bytes, 1024, " B", " KB", " MB", " GB", " TB", " PB")
}

func period(d time.Duration) string {
	const day = 24 * time.Hour
	amount, unit := d.Hours()/day.Hours(), "day"
	if d < day {
		amount, unit = d.Hours(), "hour"
	}
	if amount != 1 {
		unit += "s"
	}
	return number(amount) + " " + unit
}
