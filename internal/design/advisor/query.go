package advisor

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/design/cost"
	"github.com/keyql/keyql/internal/design/search"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/internal/workload"
)

// query is a step of a pattern, or a statement that was run, which looks for items.
type query struct {
	*workload.Step
	pattern *workload.Pattern
	record  *workload.Record // nil for a pattern's
	now     route            // on the table as it is
	spread  []workload.Call  // that it might have, for other partitions
}

// route is a way to a query's items, with what one call of it takes on average.
type route struct {
	access.Route
	reading
	pattern *access.Pattern
	args    expr.Args // of one call
	limit   int       // 0 for none
	guesses []cost.Guess
}

// reading is what one call of a query takes.
type reading struct {
	read, returned int
	units          float64
}

func (rt route) keyable() (equalities, ranges []schema.Attribute) {
	return access.Keyable(rt.Where, rt.args.KindOf)
}

// orderedBy returns the first attribute of ORDER BY, or "".
func (rt route) orderedBy() string {
	if len(rt.pattern.Order) == 0 || len(rt.pattern.Order[0].Path.Steps) > 0 {
		return ""
	}
	return rt.pattern.Order[0].Path.Attribute
}

// wasteful reports whether a query reads far more than it returns.
func (r reading) wasteful() bool { return search.IsWasteful(float64(r.read), float64(r.returned)) }

// queriesByTable returns the steps of the patterns and the recorded statements, by their tables' names.
func (e *Evidence) queriesByTable() map[string][]*query {
	byTable := map[string][]*query{}
	add := func(pattern *workload.Pattern, record *workload.Record) {
		for _, step := range pattern.Steps {
			if step.Find != nil {
				byTable[step.Table] = append(byTable[step.Table], &query{Step: step, pattern: pattern, record: record})
			}
		}
	}
	if e.priced() {
		for _, pattern := range e.Rated.Patterns {
			add(pattern, nil)
		}
	}
	for _, record := range e.Workload.Records() {
		record.Verb = workload.Read // a write that has been made would not do the same again, so only its search counts
		add(record.Pattern(), &record)
	}
	return byTable
}

// rate returns the query's calls a second, which only a pattern has.
func (q *query) rate() float64 {
	if q.record != nil {
		return 0
	}
	return q.pattern.RateOf(q.Step)
}

// runs returns how many calls its figures are the mean of.
func (q *query) runs() int {
	if q.record != nil {
		return q.record.Runs
	}
	return q.pattern.Draws
}

// isRequest reports whether it came by DynamoDB's protocol.
func (q *query) isRequest() bool { return q.record != nil && q.record.Source == workload.API }

// settle routes a query through the table as it is. It reports false if that has changed so that it cannot run.
func (r *review) settle(ctx context.Context, q *query, table *schema.Table) (ok bool) {
	q.now, ok = r.route(ctx, q, table)
	return ok
}

// route prices a query on a definition, by a scan if need be. It reports false if that refuses it.
func (r *review) route(ctx context.Context, q *query, table *schema.Table) (route, bool) {
	return r.routeOn(ctx, q, state{table, r.present})
}

// routeOn prices a statement that was run on today's items, and a pattern on those of the mean month.
func (r *review) routeOn(ctx context.Context, q *query, s state) (route, bool) {
	seconds := r.halfway()
	if q.record != nil {
		seconds = 0
	}
	bill, err := r.modelAfter(ctx, s, seconds).Price(ctx, q.pattern.Only(q.Step))
	if err != nil {
		return route{}, false
	}
	rate := q.pattern.RateOf(q.Step)
	mean := func(items float64) int { return int(math.Round(items * q.pattern.Rate / rate)) }
	call := q.Calls[0]
	if q.record != nil {
		call = q.record.Call()
	}
	return route{
		Route: bill.Routes[0], reading: reading{mean(bill.Read), mean(bill.Matched), bill.Units().Read / rate},
		pattern: q.Find, args: call.Args, limit: call.Limit, guesses: bill.Guesses,
	}, true
}

// pinned reports whether the query chooses its own path, with USING.
func (q *query) pinned() bool { return q.Find.Pinned() }

func (q *query) names(index string) bool { return q.Find.Index == index }

// unpinned returns a query without its USING clause.
func (r *review) unpinned(ctx context.Context, q *query, table *schema.Table) (*query, bool) {
	find := *q.Find
	find.Primary, find.Index, find.Fetch, find.Scans = false, "", false, false
	return r.rewritten(ctx, q, table, &find)
}

// using returns a query with a USING clause that names an index, and fetches what that lacks.
func (r *review) using(ctx context.Context, q *query, table *schema.Table, index *schema.Index) (*query, bool) {
	find := *q.Find
	find.Fetch = !find.Covered(table, index)
	find.Index = index.Name
	return r.rewritten(ctx, q, table, &find)
}

func (r *review) rewritten(ctx context.Context, q *query, table *schema.Table, find *access.Pattern) (*query, bool) {
	other := *q
	other.Step = new(*q.Step)
	other.Find = find
	return &other, r.settle(ctx, &other, table)
}

// wasted reports whether the calls, taken together, read far more than they returned.
func (q *query) wasted() bool {
	if q.record == nil {
		return q.now.wasteful()
	}
	returned := q.record.Matched
	if q.record.Limit > 0 {
		returned = min(returned, q.record.Limit*q.record.Runs)
	}
	return reading{read: q.record.Read, returned: returned}.wasteful()
}

// String returns the start of the statement, on one line.
func (q *query) String() string {
	const longest = 160
	return quote.Clip(strings.Join(strings.Fields(q.pattern.Statement), " "), longest)
}

// spares reports whether every query and pattern works on the changed table as it does now:
// none is refused, starts to scan, reads more, or gets other attributes from an index that it names.
func (r *review) spares(ctx context.Context, changed *schema.Table) bool {
	for _, q := range r.queries {
		before, ok := r.route(ctx, q, r.fixed)
		if !ok {
			continue
		}
		after, ok := r.route(ctx, q, changed)
		if !ok || after.Method == access.Scan && before.Method != access.Scan {
			return false
		}
		if q.Find.Index != "" && !q.Find.Fetch && after.Attributes == nil && !after.Index.SameEntries(before.Index) {
			return false
		}
		if before.Method != access.Scan && after.IndexName() != before.IndexName() &&
			r.isLured(ctx, q, before, after, changed) {
			return false
		}
	}
	return !slices.ContainsFunc(r.changes, func(c cost.Change) bool {
		return c.After != "" && changed.CheckItemAndPromises(c.Before, c.After) != nil
	})
}

// detour is a query's change from one index to another.
type detour struct {
	query    *query
	from, to string
}

// isLured reports whether a query that takes another route on a changed table is harmed. A search asks that often.
func (r *review) isLured(ctx context.Context, q *query, before, after route, changed *schema.Table) bool {
	layout := func(rt route) string {
		if rt.Index == nil {
			return ""
		}
		return rt.Index.Kind() + rt.Table.IndexSQL(rt.Index)
	}
	key := detour{q, layout(before), layout(after)}
	if _, known := r.harmed[key]; !known {
		r.harmed[key] = r.harms(ctx, q, q, changed)
	}
	return r.harmed[key]
}

// harms reports whether a query, as rewritten and on a changed table, costs more for a past or likely call.
func (r *review) harms(ctx context.Context, q, rewritten *query, changed *schema.Table) bool {
	const mostCalls = 12
	price := func(q *query, table *schema.Table, call workload.Call) (float64, bool) {
		call.Times = 1
		step := &workload.Step{Action: q.Action, Calls: []workload.Call{call}}
		bill, err := r.model(table).Price(ctx, &workload.Pattern{Rate: 1, Draws: 1, Steps: []*workload.Step{step}})
		if err != nil {
			return 0, false
		}
		return bill.Units().Read, true
	}
	calls := slices.Concat(q.Calls[:min(len(q.Calls), mostCalls)], q.spread)
	if q.record != nil {
		calls = append(calls, q.record.Call())
	}
	return slices.ContainsFunc(calls, func(call workload.Call) bool {
		was, ran := price(q, r.fixed, call)
		is, runs := price(rewritten, changed, call)
		return ran && (!runs || is > was)
	})
}

func message(err error) string { return diag.From(err, diag.IO).Message }
