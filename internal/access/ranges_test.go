package access

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/keyrange"
	"github.com/keyql/keyql/value"
)

var (
	attributes = []string{"pk", "sk", "a", "b"}
	words      = []string{"x", "xy", "y"}
)

// everyItem returns each combination of the words, with and without the attributes that are no table key.
func everyItem() []value.Item {
	items := []value.Item{""}
	for i, name := range attributes {
		var longer []value.Item
		for _, item := range items {
			if i >= 2 {
				longer = append(longer, item)
			}
			for _, word := range words {
				longer = append(longer, item.With(name, value.String(word)))
			}
		}
		items = longer
	}
	return items
}

func (l *literals) random(r *rand.Rand, depth int) *expr.Condition {
	if depth > 0 {
		switch r.IntN(8) {
		case 0, 1, 2, 3:
			return and(l.random(r, depth-1), l.random(r, depth-1))
		case 4, 5:
			return or(l.random(r, depth-1), l.random(r, depth-1))
		case 6:
			return l.random(r, depth-1).Negated()
		}
	}
	ops := []expr.Op{
		expr.Equal, expr.Equal, expr.Equal, expr.In, expr.In, expr.NotEqual, expr.Less, expr.LessEqual,
		expr.Greater, expr.GreaterEqual, expr.Between, expr.BeginsWith,
	}
	name, op := attributes[r.IntN(len(attributes))], ops[r.IntN(len(ops))]
	first, second := words[r.IntN(len(words))], words[r.IntN(len(words))]
	switch {
	case op == expr.In || op == expr.Between:
		return l.test(name, op, value.String(min(first, second)), value.String(max(first, second)))
	case op != expr.Equal && r.IntN(8) == 0:
		first = "" // no key is empty, but a bound may be
	}
	return l.test(name, op, value.String(first))
}

func TestARouteFindsExactlyWhatAFilterDoes(t *testing.T) {
	multi := global("multi", "a", "b", "sk")
	multi.Key.Partitions = 2
	table := tableWith(t, global("sparse", "a", "b"), global("deep", "b", "sk", "pk"), multi)
	items, random, used := everyItem(), rand.New(rand.NewPCG(1, 2)), map[string]int{}
	for range 3000 {
		var l literals
		where := l.random(random, 3)
		route := choose(t, table, Pattern{Where: where})
		if route.Method == Scan {
			continue
		}
		used[route.IndexName()]++
		ranges, err := route.Ranges(nil, l.args)
		if err != nil {
			t.Fatalf("%s: %v", where.Format(l.args), err)
		}
		for _, item := range items {
			values, found, want := table.KeyOf(route.Index).Values(nil, item), 0, 0
			for _, r := range ranges {
				indexed := !slices.ContainsFunc(values, value.Value.Missing)
				if indexed && r.Place(values) == 0 && route.Filter.Holds(item, l.args) {
					found++
				}
			}
			if where.Holds(item, l.args) {
				want = 1
			}
			if found != want {
				t.Fatalf("%s by %q finds %s %d times", where.Format(l.args), route.IndexName(), item, found)
			}
		}
	}
	if len(used) != 1+len(table.Indexes) {
		t.Errorf("some path was never tried: %v", used)
	}
}

func TestLimitsOfLookups(t *testing.T) {
	var l literals
	among := func(attribute string, count int) *expr.Condition {
		values := make([]value.Value, count)
		for i := range values {
			values[i] = value.String(strings.Repeat("x", i+1))
		}
		return l.test(attribute, expr.In, values...)
	}
	sized := func(attribute string, op expr.Op, bytes int) *expr.Condition {
		return l.test(attribute, op, value.String(strings.Repeat("x", bytes)))
	}
	ranges := func(where *expr.Condition) ([]keyrange.Range, error) {
		route := choose(t, tableWith(t), Pattern{Where: where})
		return route.Ranges(nil, l.args)
	}
	for want, where := range map[int]*expr.Condition{
		0:      and(sized("pk", expr.Equal, 1), sized("sk", expr.Less, 1), sized("sk", expr.Greater, 2)),
		1:      and(sized("pk", expr.Equal, 2048), sized("sk", expr.Less, 1024)),
		10_000: and(among("pk", 100), among("sk", 100)),
	} {
		if got, err := ranges(where); err != nil || len(got) != want {
			t.Errorf("got %d ranges and %v, want %d", len(got), err, want)
		}
	}
	for want, where := range map[fault.Reason]*expr.Condition{
		fault.TooManyLookups:   and(among("pk", 73), among("sk", 137)),
		fault.KeyEmpty:         sized("pk", expr.Equal, 0),
		fault.PartitionKeySize: sized("pk", expr.Equal, 2049),
		fault.SortKeySize:      and(sized("pk", expr.Equal, 1), sized("sk", expr.Less, 1025)),
	} {
		if _, err := ranges(where); !fault.Is(err, want) {
			t.Errorf("got %v, want reason %d", err, want)
		}
	}
}
