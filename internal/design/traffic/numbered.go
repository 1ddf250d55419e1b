package traffic

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/keyql/keyql/internal/text/lazy"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/internal/workload"
	"github.com/keyql/keyql/value"
)

// numbered is the form of values that are whole numbers, or one text around a whole number, as in USER#0042.
// A nil *numbered fits nothing.
type numbered struct {
	isText         bool
	prefix, suffix string
	width          int              // to which zeros pad the number, or 0
	numbers        map[string]int64 // by each value's literal
	// hasNoGaps is set where any number in the range will do, be it among those seen or not.
	hasNoGaps bool
}

var digitRun = lazy.Regexp(`[0-9]+`)

// numberedOf returns nil if the values have no such form.
func numberedOf(fields []workload.Field) *numbered {
	first := fields[0].Value
	if first.Kind() == value.KindNumber {
		return (&numbered{}).fitted(fields)
	}
	if first.Kind() != value.KindString {
		return nil
	}
	text := first.Text()
	for _, run := range digitRun().FindAllStringIndex(text, -1) {
		for _, width := range []int{0, run[1] - run[0]} {
			form := &numbered{isText: true, prefix: text[:run[0]], suffix: text[run[1]:], width: width}
			if form.fitted(fields) != nil {
				return form
			}
		}
	}
	return nil
}

// fitted reads the number of each value, or returns nil if one lacks the form.
func (n *numbered) fitted(fields []workload.Field) *numbered {
	const largest = 1e15 // that zipf takes
	n.numbers = map[string]int64{}
	for _, field := range fields {
		if field.Value.Missing() || field.Kind != fields[0].Kind {
			return nil
		}
		text := field.Value.String()
		if n.isText {
			text = field.Value.Text()
		}
		digits := strings.TrimSuffix(strings.TrimPrefix(text, n.prefix), n.suffix)
		number, err := strconv.ParseInt(digits, 10, 64)
		if err != nil || math.Abs(float64(number)) > largest/2 || n.width > 0 && (len(digits) != n.width || number < 0) ||
			text != fmt.Sprintf("%s%0*d%s", n.prefix, n.width, number, n.suffix) {
			return nil
		}
		n.numbers[field.Value.String()] = number
	}
	return n
}

// anywhere lets the whole range be drawn, as for an amount, which need not name an item.
func (n *numbered) anywhere() *numbered {
	if n != nil {
		n.hasNoGaps = true
	}
	return n
}

// around returns the expression of a value, given that of its number.
func (n *numbered) around(number string) string {
	if n.width > 0 {
		number = fmt.Sprintf("lpad(%s, %d, '0')", number, n.width)
	}
	if n.prefix != "" || n.isText && n.suffix == "" && n.width == 0 {
		number = quote.String(n.prefix) + " || " + number
	}
	if n.suffix != "" {
		number += " || " + quote.String(n.suffix)
	}
	return number
}

// histogram is how often each number came.
type histogram struct {
	counts    map[int64]int
	low, high int64
	calls     float64
}

func (n *numbered) histogramOf(counts map[string]int) histogram {
	h := histogram{counts: map[int64]int{}, low: math.MaxInt64, high: math.MinInt64}
	for text, count := range counts {
		number := n.numbers[text]
		h.counts[number], h.calls = count, h.calls+float64(count)
		h.low, h.high = min(h.low, number), max(h.high, number)
	}
	return h
}

// fills reports whether the numbers came from all of an axis. Were only some of its numbers in use, as with
// every tenth, they would repeat more often than this. With too few repeats to tell, it says no.
func (h histogram) fills(axis workload.Axis) bool {
	const fewestRepeats = 5
	seen := float64(len(h.counts))
	if seen == float64(h.high-h.low+1) {
		return true
	}
	expected := workload.Spread{Axes: []workload.Axis{axis}}.Distinct(h.calls)
	repeats := h.calls - expected
	return repeats >= fewestRepeats && expected-seen <= 3*math.Sqrt(min(repeats, expected))
}

// uniform returns a draw from the whole range, if that would find what the values found.
func (n *numbered) uniform(counts map[string]int) (string, bool) {
	if n == nil {
		return "", false
	}
	h := n.histogramOf(counts)
	size := float64(h.high - h.low + 1)
	fits := h.fills(workload.Axis{Low: h.low, High: h.high})
	if n.hasNoGaps { // an outlier must not stretch the range
		fits = fits || h.follows(func(k float64) float64 { return k / size })
	}
	return n.around(fmt.Sprintf("random_int(%d, %d)", h.low, h.high)), fits
}

// zipf returns a draw that favours the low numbers, if the values did so in that proportion.
func (n *numbered) zipf(counts map[string]int) (string, bool) {
	if n == nil {
		return "", false
	}
	h := n.histogramOf(counts)
	size := h.high - h.low + 1
	number := fmt.Sprintf("zipf(%d)", size)
	if h.low != 1 {
		number = fmt.Sprintf("(%s + %d)", number, h.low-1)
	}
	commonest := slices.Max(slices.Collect(maps.Values(h.counts)))
	fits := !isEven(commonest, int(h.calls), len(h.counts)) &&
		h.follows(func(k float64) float64 { return workload.Harmonic(k) / workload.Harmonic(float64(size)) }) &&
		h.fills(workload.Axis{Low: 1, High: size, Zipf: true})
	return n.around(number), fits
}

// follows is the Kolmogorov-Smirnov test, at about 1%. ShareOfFirst gives the chance of the lowest k numbers.
func (h histogram) follows(shareOfFirst func(k float64) float64) bool {
	tolerance, share := 1.63/math.Sqrt(h.calls), 0.0
	for _, number := range slices.Sorted(maps.Keys(h.counts)) {
		k, before := float64(number-h.low+1), share
		share += float64(h.counts[number]) / h.calls
		if math.Abs(before-shareOfFirst(k-1)) > tolerance || math.Abs(share-shareOfFirst(k)) > tolerance {
			return false
		}
	}
	return true
}
