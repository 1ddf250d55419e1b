package search_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/design/cost"
	"github.com/keyql/keyql/internal/design/forecast"
	"github.com/keyql/keyql/internal/design/search"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/workload"
	"github.com/keyql/keyql/value"
)

var today = forecast.Period{Prices: capacity.ListPrices}

// smallWorkload is a table keyed by id, whose items have a, b and t to look up by, and a note and a body.
type smallWorkload struct {
	*forecast.Table
	random        *rand.Rand
	note, body    string
	reads, writes []*workload.Pattern
	keyIsFixed    bool // whether a write knows only the id
}

const smallItems, smallDraws = 240, 8

func newSmallWorkload(t *testing.T, r *rand.Rand) *smallWorkload {
	d := open(t, "CREATE TABLE things (id NUMBER PARTITION KEY, a NUMBER NOT NULL, b NUMBER NOT NULL, t NUMBER NOT NULL)")
	table, err := d.db.Engine().Describe(t.Context(), "things")
	if err != nil {
		t.Fatal(err)
	}
	w := &smallWorkload{
		random: r, note: strings.Repeat("n", one(r, 5, 400, 1200)), body: strings.Repeat("b", one(r, 50, 900, 6000)),
	}
	items := make([]value.Item, smallItems)
	for i := range items {
		items[i] = w.item(i)
	}
	for range 1 + r.IntN(3) {
		w.addRead()
	}
	w.addWrites()
	w.Table = &forecast.Table{
		Table: table, Sample: cost.NewSample(items), Patterns: slices.Concat(w.reads, w.writes), Effort: cost.FullEffort,
	}
	return w
}

// draw returns a value that an attribute may have.
func (w *smallWorkload) draw(attribute string) value.Value {
	return value.Int(w.random.Int64N(map[string]int64{"id": smallItems, "a": 12, "b": 5, "t": 1000}[attribute]))
}

func (w *smallWorkload) item(id int) value.Item {
	return value.Item("").With("id", value.Int(int64(id))).With("a", w.draw("a")).With("b", w.draw("b")).
		With("t", w.draw("t")).With("note", value.String(w.note)).With("body", value.String(w.body))
}

func (w *smallWorkload) pattern(rate float64, action workload.Action, call func(n int) workload.Call) *workload.Pattern {
	action.Table = "things"
	step := &workload.Step{Action: action}
	for n := range smallDraws {
		step.Calls = append(step.Calls, call(n))
		step.Calls[n].Times = 1
	}
	name := fmt.Sprint("p", len(w.reads)+len(w.writes))
	return &workload.Pattern{Name: name, Rate: rate, Draws: smallDraws, Steps: []*workload.Step{step}}
}

// where tests t for being less than a value, and any other attribute for equality.
func where(attributes ...string) *expr.Condition {
	var tests []*expr.Condition
	for slot, name := range attributes {
		op := expr.Equal
		if name == "t" {
			op = expr.Less
		}
		tests = append(tests, expr.NewTest(op, expr.Attribute(name), expr.Operand{Form: expr.Literal, Slot: slot}))
	}
	return expr.Join(expr.And, tests)
}

func (w *smallWorkload) addRead() {
	r := w.random
	tested := strings.Fields(one(r, "id", "a", "a", "b", "a b", "a t", "b t", "a b t"))
	needs := strings.Fields(one(r, "", "id", "t", "note", "body"))
	find := &access.Pattern{Table: "things", Where: where(tested...), Needs: needs, NeedsAll: len(needs) == 0}
	limit := one(r, 0, 0, 3)
	if limit > 0 {
		find.Limited, find.Needs = true, append(find.Needs, "t")
		find.Order = []access.Ordering{{Path: expr.Path{Attribute: "t"}}}
	}
	action := workload.Action{Verb: workload.Read, Find: find}
	w.reads = append(w.reads, w.pattern(one(r, 0.3, 2, 10), action, func(int) workload.Call {
		call := workload.Call{Limit: limit}
		for _, name := range tested {
			call.Args = append(call.Args, w.draw(name))
		}
		return call
	}))
}

func (w *smallWorkload) addWrites() {
	r := w.random
	w.writes = append(w.writes, w.pattern(one(r, 0.2, 3, 15), workload.Action{Verb: workload.Insert},
		func(n int) workload.Call { return workload.Call{Items: []value.Item{w.item(smallItems + n)}} }))
	if w.keyIsFixed = r.IntN(2) == 0; !w.keyIsFixed {
		return
	}
	set := expr.Action{
		Verb: expr.Set, Path: expr.Path{Attribute: one(r, "t", "hits")}, Value: expr.Operand{Form: expr.Literal, Slot: 1},
	}
	find := &access.Pattern{Table: "things", Where: where("id"), Writes: true}
	update := workload.Action{Verb: workload.Update, Find: find, Update: expr.Update{set}}
	w.writes = append(w.writes, w.pattern(one(r, 1., 10), update,
		func(int) workload.Call { return workload.Call{Args: expr.Args{w.draw("id"), w.draw("t")}} }))
}

func keyOf(partition, sort string) schema.Key {
	key := schema.Key{Partitions: len(strings.Fields(partition))}
	for name := range strings.FieldsSeq(partition + " " + sort) {
		key.Attributes = append(key.Attributes, schema.Attribute{Name: name, Kind: value.KindNumber})
	}
	return key
}

// allIndexes returns each key of one or two sort attributes, with each projection.
func allIndexes() (all []schema.Index) {
	projections := []schema.Projection{{All: true}, {}}
	for _, name := range []string{"a", "b", "t", "note", "body"} {
		for _, p := range projections[1:] {
			projections = append(projections, schema.Projection{Include: append(slices.Clone(p.Include), name)})
		}
	}
	for _, partition := range []string{"id", "a", "b", "a b"} {
		for _, sort := range []string{"", "a", "b", "t", "a t", "b t", "t a", "t b"} {
			for _, p := range projections {
				all = append(all, schema.Index{Name: "tried", Key: keyOf(partition, sort), Projection: p})
			}
		}
	}
	return all
}

// readCost returns the price of a read by a path, which is infinite if that is refused or scans.
func (w *smallWorkload) readCost(ctx context.Context, d schema.Definition, read int, path workload.Path) float64 {
	step := *w.reads[read].Steps[0]
	step.Find = new(*step.Find)
	step.Find.Primary, step.Find.Index, step.Find.Fetch = path.Primary, path.Index, path.Fetch
	if ix := d.Index(path.Index); ix != nil && step.Find.NeedsAll && !path.Fetch && !ix.Projection.All {
		return math.Inf(1) // it would get only what is projected
	}
	if route, err := access.Choose(&schema.Table{Definition: d}, step.Find); err != nil || route.Method == access.Scan {
		return math.Inf(1)
	}
	month, _, err := w.Month(ctx, d, []*workload.Pattern{w.reads[read].Only(&step)}, today)
	if err != nil {
		return math.Inf(1)
	}
	return month.Reads
}

// cheapest tries every way to divide the reads among the table and any indexes.
func (w *smallWorkload) cheapest(t *testing.T, table schema.Definition) float64 {
	upkeep := func(d schema.Definition) float64 {
		month, _, err := w.Month(t.Context(), d, w.writes, today)
		if err != nil {
			t.Fatal(err)
		}
		return month.Total()
	}
	base := upkeep(table)

	// A set of reads is a number with a bit for each. least has what it costs to serve each set.
	least := slices.Repeat([]float64{math.Inf(1)}, 1<<len(w.reads))
	offer := func(upkeep float64, reads []float64) {
		for set := range least {
			total := upkeep
			for i, price := range reads {
				if set>>i&1 == 1 {
					total += price
				}
			}
			least[set] = min(least[set], total)
		}
	}
	prices := make([]float64, len(w.reads))
	for i := range prices {
		prices[i] = w.readCost(t.Context(), table, i, workload.Path{Primary: true})
	}
	offer(0, prices)
	for _, ix := range allIndexes() {
		with, err := table.WithIndex(ix)
		if err != nil {
			continue
		}
		for i := range prices {
			prices[i] = min(w.readCost(t.Context(), with, i, workload.Path{Index: ix.Name}),
				w.readCost(t.Context(), with, i, workload.Path{Index: ix.Name, Fetch: true}))
		}
		offer(upkeep(with)-base, prices)
	}
	for set := range least {
		for part := set; part > 0; part = (part - 1) & set {
			least[set] = min(least[set], least[part]+least[set&^part])
		}
	}
	return base + least[len(least)-1]
}

func (w *smallWorkload) problem() search.Problem {
	return search.Problem{Table: w.Table, Over: today, CollectionLimit: 10 << 30, GlobalQuota: 20}
}

func TestWithinTwoPercentOfAnExhaustiveSearch(t *testing.T) {
	eachSeed(t, func(t *testing.T, r *rand.Rand) {
		w := newSmallWorkload(t, r)
		keys := []schema.Key{keyOf("id", "")}
		if !w.keyIsFixed {
			for _, other := range []string{"a", "b", "t"} {
				keys = append(keys, keyOf(other, "id"), keyOf("id", other))
			}
		}
		want := math.Inf(1)
		for _, key := range keys {
			table := w.Clone()
			table.Key = key
			want = min(want, w.cheapest(t, table))
		}

		result, err := search.Run(t.Context(), w.problem())
		if err != nil {
			t.Fatal(err)
		}
		if got := result.Best.Month.Total(); got > 1.02*want || got < 0.999*want || result.CutShort {
			t.Errorf("the search gives $%.3f, and trying everything $%.3f\n%s\n%s",
				got, want, result.Best.Table.SQL(), strings.Join(result.Reasons(), "\n"))
		}
	})
}

// countdown is a context that is cancelled once it has been asked so many times.
type countdown struct {
	context.Context //nolint:containedctx // it is a context
	left            int
}

func (c *countdown) Err() error {
	if c.left--; c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestCancellingStopsTheSearch(t *testing.T) {
	for checks := 0; ; checks += 1 + checks/2 {
		ctx := &countdown{t.Context(), checks}
		_, err := search.Run(ctx, newSmallWorkload(t, rand.New(rand.NewPCG(1, 0))).problem())
		if ctx.left >= 0 {
			return // it had finished
		}
		if !errors.Is(err, context.Canceled) || ctx.left < -10 {
			t.Fatalf("cancelled at check %d, the search made %d more and returned %v", checks, -ctx.left, err)
		}
	}
}
