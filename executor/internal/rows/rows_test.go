package rows

import (
	"errors"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/plan/calc"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/value"
)

func attribute(name string) *calc.Node {
	return &calc.Node{Kind: calc.Attribute, Path: expr.Path{Attribute: name}}
}

// mostHeld runs rows through a plan, and returns the most bytes that its stages held.
// The rows are of one size; n rises, and k takes five values.
func mostHeld(t *testing.T, p *plan.Select, limit, rows int) (most int) {
	r := &Run{Plan: p, Env: &calc.Env{Context: t.Context()}, Limit: limit, Sink: nowhere{}}
	first := r.Stages()
	for i := range int64(rows) {
		item := value.NewItem(value.Attribute{Name: "n", Value: value.Int(10_001 + 10*i)}, value.Attribute{
			Name: "k", Value: value.Int(1 + i%5),
		})
		if err := first.Add(&calc.Row{Item: item}); err != nil {
			t.Fatal(err)
		}
		most = max(most, r.heldBytes)
	}
	return most
}

func TestStagesHoldOnlyWhatTheyNeed(t *testing.T) {
	sum := []*calc.Node{{Kind: calc.Aggregate, Aggregator: calc.LookupAggregator("SUM"),
		Children: []*calc.Node{attribute("n")}}}
	k, n := []*calc.Node{attribute("k")}, []*calc.Node{attribute("n")}
	falling := []plan.Ordering{{Value: attribute("n"), Descending: true}}
	for name, c := range map[string]struct {
		plan        plan.Select
		limit, held int
	}{
		"a sort without a limit": {plan.Select{Order: falling}, plan.NoLimit, 1000},
		"a sort with a limit":    {plan.Select{Order: falling}, 7, 7},
		"a grouping": {plan.Select{Sorted: true, Grouping: &plan.Grouping{Keys: k, Aggregates: sum}},
			plan.NoLimit, 5},
		"a grouping along the key": {plan.Select{
			Sorted: true, Grouping: &plan.Grouping{Keys: n, Aggregates: sum, Adjacent: true},
		}, plan.NoLimit, 1},
		"DISTINCT": {plan.Select{Order: falling, Distinct: &plan.Distinct{Keys: k}}, plan.NoLimit, 5},
		"DISTINCT along the key": {plan.Select{Sorted: true, Distinct: &plan.Distinct{Keys: n, Adjacent: true}},
			plan.NoLimit, 1},
	} {
		if one, all := mostHeld(t, &c.plan, c.limit, 1), mostHeld(t, &c.plan, c.limit, 1000); one == 0 ||
			all != c.held*one {
			t.Errorf("%s held %d bytes of 1000 rows, not %d times the %d of one", name, all, c.held, one)
		}
	}
}

func TestHoldingTooMuchIsRefused(t *testing.T) {
	r := &Run{Plan: &plan.Select{}, Env: &calc.Env{Context: t.Context(), HeldBytes: maxHeldBytes}, Limit: plan.NoLimit}
	if err := r.Stages().Add(&calc.Row{}); !errors.Is(err, diag.TooComplex) {
		t.Errorf("got %v, not too_complex", err)
	}
}

// The count is what stops a statement before the machine's memory does, so it may not be far below the truth.
func TestWhatIsHeldIsCounted(t *testing.T) {
	const rows, longText = 2000, 20_000
	aggregates := func(name, of string, count int) []*calc.Node {
		one := &calc.Node{
			Kind: calc.Aggregate, Aggregator: calc.LookupAggregator(name), Children: []*calc.Node{attribute(of)},
		}
		return slices.Repeat([]*calc.Node{one}, count)
	}
	byRow := func(aggregates []*calc.Node) plan.Select {
		return plan.Select{
			Sorted: true, Grouping: &plan.Grouping{Keys: []*calc.Node{attribute("n")}, Aggregates: aggregates},
		}
	}
	one := &calc.Node{Kind: calc.Fixed, Value: value.Int(1)}
	initial := &calc.Node{
		Kind: calc.Call, Function: calc.Lookup("substr"), Children: []*calc.Node{attribute("text"), one, one},
	}
	distinct := aggregates("COUNT", "n", 1)
	distinct[0].Distinct = true

	for name, p := range map[string]plan.Select{
		"MAX of long strings":      byRow(aggregates("MAX", "text", 1)),
		"MAX of a long item's key": byRow(aggregates("MAX", "n", 100)),
		"many sums":                byRow(aggregates("SUM", "n", 100)),
		"many counts":              byRow(aggregates("COUNT", "n", 100)),
		"COUNT(DISTINCT)":          byRow(distinct),
		"a sort on substr":         {Order: []plan.Ordering{{Value: initial}}},
		"a sort of whole items":    {Star: true, Order: []plan.Ordering{{Value: attribute("n")}}},
		"DISTINCT ON":              {Distinct: &plan.Distinct{Keys: []*calc.Node{attribute("n")}}},
	} {
		r := &Run{Plan: &p, Env: &calc.Env{Context: t.Context()}, Limit: plan.NoLimit, Sink: nowhere{}}
		first, before := r.Stages(), liveBytes()
		for n := range int64(rows) {
			text := value.Attribute{Name: "text", Value: value.String(strings.Repeat("x", longText))}
			if err := first.Add(&calc.Row{
				Item: value.NewItem(value.Attribute{Name: "n", Value: value.Int(n)}, text),
			}); err != nil {
				t.Fatal(err)
			}
		}
		const slack = 200 << 10
		if held := liveBytes() - before; held > r.heldBytes*3/2+slack {
			t.Errorf("%s holds %d bytes, and counts %d", name, held, r.heldBytes)
		}
		runtime.KeepAlive(first)
	}
}

func liveBytes() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

type nowhere struct{}

func (nowhere) Begin(report.Header) error { return nil }
func (nowhere) Row(value.Item) error      { return nil }
