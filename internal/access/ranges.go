package access

import (
	"slices"

	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/keyrange"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/value"
)

// maxLookups limits how many gets or queries one statement fans out to.
const maxLookups = 10_000

// Ranges appends the key ranges to read, in key order and with no key in two.
// For a get, each range is one full key.
func (r *Route) Ranges(dst []keyrange.Range, args expr.Args) ([]keyrange.Range, error) {
	dst, err := r.Lookups(dst, args)
	return keyrange.Merge(dst), err
}

// Lookups is like Ranges, but leaves the ranges as the condition gives them: in any order, and maybe overlapping.
func (r *Route) Lookups(dst []keyrange.Range, args expr.Args) ([]keyrange.Range, error) {
	const usualKeyLength = 2
	shared, domains := make([]domain, 0, usualKeyLength), make([]domain, 0, usualKeyLength)
	for _, tests := range r.shared {
		shared = append(shared, domainOf(tests, args))
	}
	for _, b := range r.branches {
		count := 1
		domains = append(domains[:0], shared[:b.depth]...)
		for i := range domains {
			if b.tests != nil {
				domains[i] = domains[i].intersect(domainOf(b.tests[i], args))
			}
			count = min(count*domains[i].count(), maxLookups+1)
		}
		if len(dst)+count > maxLookups {
			return nil, fault.Cause{Reason: fault.TooManyLookups, Limit: maxLookups}.Err()
		}
		for n := range count {
			keys := nthRange(domains, n)
			if err := r.checkSizes(keys, b); err != nil {
				return nil, err
			}
			dst = append(dst, keys)
		}
	}
	return dst, nil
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
func (r *Route) checkSizes(keys keyrange.Range, b branch) error {
	values := append(make([]value.Value, 0, schema.MaxKeyLength), keys.Equal...)
	if longer := slices.MaxFunc([]value.Value{keys.Low.Value, keys.High.Value}, compareSizes); !longer.Missing() {
		values = append(values, longer)
	}
	at, err := r.Table.CheckSizes(r.Index, values)
	if err == nil {
		return nil
	}
	tests := r.shared[at]
	if len(tests) == 0 {
		tests = b.tests[at]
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
		*low = keyrange.Cut{Edge: keyrange.Before, Value: v}
		*high = keyrange.Cut{Edge: keyrange.After, Value: args[test.Operands[2].Slot]}
	case expr.BeginsWith:
		*low, *high = keyrange.Cut{Edge: keyrange.Before, Value: v}, keyrange.Cut{Edge: keyrange.AfterPrefix, Value: v}
	}
	// No key is empty, and DynamoDB refuses an empty bound, so do without it.
	if isEmptyText(low.Value) {
		*low = keyrange.Everything.Low
	}
	if isEmptyText(high.Value) {
		d.discrete = high.Edge != keyrange.AfterPrefix
		*high = keyrange.Everything.High
	}
	return d
}

func isEmptyText(v value.Value) bool { return !v.Missing() && v.Text() == "" }

func (d domain) intersect(other domain) domain {
	if !d.discrete || other.discrete && len(other.points) < len(d.points) {
		d, other = other, d
	}
	both := domain{discrete: d.discrete, interval: d.interval.Intersect(other.interval)}
	both.points = both.interval.Select(d.points)
	if other.discrete {
		both.points = slices.DeleteFunc(slices.Clone(both.points), func(point value.Value) bool {
			_, listed := slices.BinarySearchFunc(other.points, point, value.Compare)
			return !listed
		})
	}
	return both
}

// RangeOf returns the keys that one test on each of a key's leading attributes allows. All but the last are equalities.
func RangeOf(
	table *schema.Table, index *schema.Index, tests []*expr.Condition, args expr.Args,
) (keyrange.Range, error) {
	r := Route{Table: table, Index: index, shared: make(keyTests, len(tests))}
	domains := make([]domain, len(tests))
	for i := range tests {
		r.shared[i] = tests[i : i+1]
		domains[i] = allowedBy(tests[i], args)
	}
	keys := nthRange(domains, 0)
	return keys, r.checkSizes(keys, branch{})
}
