package settings

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/text/isotime"
	"github.com/keyql/keyql/internal/text/lazy"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/internal/workload"
	"github.com/keyql/keyql/value"
)

// field reads and writes one setting's value.
type field struct {
	takes string
	get   func() value.Value
	set   func(text string) bool
}

// kind is a type of value that settings have.
type kind[T any] struct {
	takes string
	parse func(string) (T, bool)
	show  func(T) value.Value
}

func (k kind[T]) at(place *T) field {
	return field{
		takes: k.takes,
		get:   func() value.Value { return k.show(*place) },
		set: func(text string) bool {
			parsed, ok := k.parse(strings.TrimSpace(text))
			if ok {
				*place = parsed
			}
			return ok
		},
	}
}

// maxDuration keeps sums of times far from overflowing.
const maxDuration = 365 * 24 * time.Hour

// shortUnits are Go's spellings of the units that people write out.
var shortUnits = map[string]string{
	"millisecond": "ms", "milliseconds": "ms", "msec": "ms", "msecs": "ms", "millis": "ms",
	"second": "s", "seconds": "s", "sec": "s", "secs": "s",
	"minute": "m", "minutes": "m", "min": "m", "mins": "m",
	"hour": "h", "hours": "h", "hr": "h", "hrs": "h",
}

var letters = lazy.Regexp("[a-z]+")

func parseDuration(text string) (time.Duration, bool) {
	shorten := func(unit string) string { return cmp.Or(shortUnits[unit], unit) }
	text = letters().ReplaceAllStringFunc(strings.ToLower(text), shorten)
	d, err := time.ParseDuration(strings.ReplaceAll(text, " ", ""))
	return d, err == nil && d >= 0 && d <= maxDuration
}

var (
	clockKind = kind[bool]{
		"'real' or 'manual'",
		func(text string) (bool, bool) { return choose(text, []string{"manual"}, []string{"real"}) },
		func(manual bool) value.Value {
			if manual {
				return value.String("manual")
			}
			return value.String("real")
		},
	}
	switchKind = kind[bool]{
		"TRUE or FALSE",
		func(text string) (bool, bool) {
			return choose(text, []string{"true", "on", "1"}, []string{"false", "off", "0"})
		},
		value.Bool,
	}
	durationKind = kind[time.Duration]{
		"a time of up to a year, with its unit, such as '250ms', '2s' or '1h30m'",
		parseDuration,
		func(d time.Duration) value.Value { return value.String(d.String()) },
	}
	horizonKind = kind[time.Duration]{
		workload.Horizons + ", such as '365 days'",
		workload.ParseHorizon,
		func(d time.Duration) value.Value { return value.String(workload.FormatHorizon(d)) },
	}
	sizeKind = kind[int64]{
		"a size such as '4KB' or '10GB'",
		capacity.ParseSize,
		func(bytes int64) value.Value { return value.String(capacity.FormatSize(bytes)) },
	}
	countKind = kind[int]{
		"a whole number",
		func(text string) (int, bool) {
			n, err := strconv.Atoi(text)
			return n, err == nil && n >= 0
		},
		func(n int) value.Value { return value.Int(int64(n)) },
	}
	priceKind = kind[float64]{
		"a number of dollars, such as 0.25",
		func(text string) (float64, bool) {
			price, err := strconv.ParseFloat(text, 64)
			return price, err == nil && price >= 0 && price <= 1e9
		},
		showNumber,
	}
	shareKind = kind[float64]{
		"a number from 0 to 1",
		func(text string) (float64, bool) {
			share, err := strconv.ParseFloat(text, 64)
			return share, err == nil && share >= 0 && share <= 1
		},
		showNumber,
	}
	utilizationKind = shareKind.only("a number from 0.01 to 1", func(share float64) bool { return share >= 0.01 })
	samplesKind     = countKind.only("a whole number from 1 to 1000000", func(n int) bool {
		return n >= 1 && n <= 1_000_000
	})
	seedKind = kind[uint64]{
		"a whole number",
		func(text string) (uint64, bool) {
			seed, err := strconv.ParseUint(text, 10, 63)
			return seed, err == nil
		},
		func(seed uint64) value.Value { return value.Int(int64(seed)) },
	}
	dateKind = kind[time.Time]{
		"a time from 1970 on in ISO 8601, such as '2026-03-01T09:30:00Z'",
		func(text string) (time.Time, bool) {
			date, ok := isotime.Parse(text)
			return date, ok && date.Unix() >= 0
		},
		func(date time.Time) value.Value {
			if date.IsZero() {
				return value.Value{}
			}
			return value.String(isotime.Format(date))
		},
	}
	faultKind = kind[backend.Faults]{
		"'none', or a list of any of " + backend.AllFaults.String(),
		backend.ParseFaults,
		func(faults backend.Faults) value.Value { return value.String(faults.String()) },
	}
	faultPaceKind = oneOf(backend.Always, backend.Gentle)
	anyTextKind   = kind[string]{
		"some text, or '' for all",
		func(text string) (string, bool) { return strings.Clone(text), true }, value.String,
	}
	operationKind = kind[string]{
		"one of " + strings.Join(backend.ItemOperations, ", ") + ", or '' for all",
		func(text string) (string, bool) {
			for _, name := range backend.ItemOperations {
				if strings.EqualFold(name, text) {
					return name, true
				}
			}
			return "", text == ""
		},
		value.String,
	}
	faultTargetKind = oneOf(backend.AllRequests, backend.Reads, backend.Writes)
	labelKind       = kind[string]{"some text",
		func(text string) (string, bool) { return strings.Clone(text), text != "" }, value.String}
)

// Duration reads the time that WAIT is given, which is written as a setting's is.
func Duration(given plan.Name) (time.Duration, error) {
	d, ok := durationKind.parse(given.Text)
	if !ok {
		return 0, source.At(given.Span, diag.New(diag.InvalidValue, "WAIT takes %s", durationKind.takes))
	}
	return d, nil
}

func choose(text string, yes, no []string) (chosen, ok bool) {
	text = strings.ToLower(text)
	chosen = slices.Contains(yes, text)
	return chosen, chosen || slices.Contains(no, text)
}

// oneOf is the kind of a setting that takes one of a few words.
func oneOf[Word ~string](words ...Word) kind[Word] {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = quote.String(string(word))
	}
	return kind[Word]{
		"one of " + strings.Join(quoted, ", "),
		func(text string) (Word, bool) {
			at := slices.Index(words, Word(strings.ToLower(text)))
			return words[max(at, 0)], at >= 0
		},
		func(word Word) value.Value { return value.String(string(word)) },
	}
}

// only returns a kind that takes fewer values.
func (k kind[T]) only(takes string, allowed func(T) bool) kind[T] {
	parse := k.parse
	k.takes = takes
	k.parse = func(text string) (T, bool) {
		v, ok := parse(text)
		return v, ok && allowed(v)
	}
	return k
}

func showNumber(n float64) value.Value { return report.Amount("", n).Value }
