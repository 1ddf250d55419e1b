package plan

import (
	"slices"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/rules/expr"
	"github.com/keyql/keyql/internal/rules/keyrange"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/value"
)

// maxLookups limits how many gets or queries one statement fans out to.
const maxLookups = 10_000

// maxKeyLength is the most attributes in any key.
const maxKeyLength = 8

// Ranges appends the key ranges to read, in key order and with no key in two.
// For a get, each range is one full key.
func (a *Access) Ranges(dst []keyrange.Range, args expr.Args) ([]keyrange.Range, error) {
	var shared, domains [maxKeyLength]domain
	for i, tests := range a.Shared {
		shared[i] = domainOf(tests, args)
	}
	for _, branch := range a.Branches {
		count := 1
		for i := range branch.Depth {
			if domains[i] = shared[i]; branch.Tests != nil {
				domains[i] = domains[i].intersect(domainOf(branch.Tests[i], args))
			}
			count = min(count*domains[i].count(), maxLookups+1)
		}
		if len(dst)+count > maxLookups {
			return nil, diag.New(diag.TooComplex, "the condition needs more than %d key lookups", maxLookups).
				WithHint("split the statement, or ask for a range of keys")
		}
		for n := range count {
			r := nthRange(domains[:branch.Depth], n)
			if err := a.checkSizes(r, branch); err != nil {
				return nil, err
			}
			dst = append(dst, r)
		}
	}
	return keyrange.Merge(dst), nil
}

// nthRange returns one of the combinations of the domains' points.
func nthRange(domains []domain, n int) keyrange.Range {
	r := keyrange.Range{Equal: make([]value.Value, 0, len(domains)), Interval: keyrange.Everything}
	for i := range domains {
		if d := &domains[i]; d.discrete {
			r.Equal = append(r.Equal, d.points[n%len(d.points)])
			n /= len(d.points)
		} else {
			r.Interval = d.interval
		}
	}
	return r
}

// checkSizes refuses, as DynamoDB does, a lookup by a value that no key can have.
func (a *Access) checkSizes(r keyrange.Range, branch Branch) error {
	values := append(make([]value.Value, 0, maxKeyLength), r.Equal...)
	if longer := slices.MaxFunc([]value.Value{r.Low.Value, r.High.Value}, compareSizes); !longer.Missing() {
		values = append(values, longer)
	}
	at, err := a.Table.CheckSizes(a.Index, values)
	if err == nil {
		return nil
	}
	tests := a.Shared[at]
	if len(tests) == 0 {
		tests = branch.Tests[at]
	}
	return source.At(tests[0].Operands[0].Span, err)
}

func compareSizes(a, b value.Value) int { return a.Size() - b.Size() }

// domain is the values that some tests allow one attribute: an interval or, if
// one of them is an equality, some points in it.
type domain struct {
	discrete bool
	points   []value.Value // sorted and distinct
	interval keyrange.Interval
}

func (d *domain) count() int {
	switch {
	case d.discrete:
		return len(d.points)
	case d.interval.Empty():
		return 0
	}
	return 1
}

func domainOf(tests []*expr.Condition, args expr.Args) domain {
	if len(tests) == 0 {
		return domain{interval: keyrange.Everything}
	}
	d := allowedBy(tests[0], args)
	for _, test := range tests[1:] {
		d = d.intersect(allowedBy(test, args))
	}
	return d
}

func allowedBy(test *expr.Condition, args expr.Args) domain {
	slot := test.Operands[1].Slot
	d, v := domain{interval: keyrange.Everything}, args[slot]
	low, high := &d.interval.Low, &d.interval.High
	switch test.Op {
	case expr.Equal:
		d.discrete, d.points = true, args[slot:slot+1]
	case expr.In:
		for _, o := range test.Operands[1:] {
			d.points = append(d.points, args[o.Slot])
		}
		slices.SortFunc(d.points, value.Compare)
		d.discrete, d.points = true, slices.Compact(d.points)
	case expr.Less:
		*high = keyrange.Cut{Edge: keyrange.Before, Value: v}
	case expr.LessEqual:
		*high = keyrange.Cut{Edge: keyrange.After, Value: v}
	case expr.Greater:
		*low = keyrange.Cut{Edge: keyrange.After, Value: v}
	case expr.GreaterEqual:
		*low = keyrange.Cut{Edge: keyrange.Before, Value: v}
	case expr.Between:
		*low, *high = keyrange.Cut{Edge: keyrange.Before, Value: v}, keyrange.Cut{Edge: keyrange.After, Value: args[test.Operands[2].Slot]}
	case expr.BeginsWith:
		*low, *high = keyrange.Cut{Edge: keyrange.Before, Value: v}, keyrange.Cut{Edge: keyrange.AfterPrefix, Value: v}
	}
	// No key is empty, and DynamoDB refuses an empty bound, so do without it.
	if isEmptyText(low.Value) {
		*low = keyrange.Everything.Low
	}
	if isEmptyText(high.Value) {
		d.discrete, *high = high.Edge != keyrange.AfterPrefix, keyrange.Everything.High
	}
	return d
}

func isEmptyText(v value.Value) bool { return !v.Missing() && v.Text() == "" }

func (d domain) intersect(other domain) domain {
	if !d.discrete || other.discrete && len(other.points) < len(d.points) {
		d, other = other, d
	}
	both := domain{discrete: d.discrete, interval: d.interval.Intersect(other.interval)}
	if both.points = both.interval.Select(d.points); other.discrete {
		both.points = slices.DeleteFunc(slices.Clone(both.points), func(point value.Value) bool {
			_, listed := slices.BinarySearchFunc(other.points, point, value.Compare)
			return !listed
		})
	}
	return both
}
