package advisor

import (
	"errors"
	"slices"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/design/forecast"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/keyrange"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/internal/workload"
)

// query is a recorded access pattern, ready to be routed through any schema.
type query struct {
	workload.Record
	estimate *forecast.Estimate // of its pattern, or nil for a statement that was run
	now      route              // on the table as it is
	spread   []workload.Sample  // runs that it might have, for other partitions
}

// route is a way to a query's items, with the values of one run.
type route struct {
	access.Route
	pattern *access.Pattern
	args    expr.Args
	ranges  []keyrange.Range
	limit   int               // 0 for none
	runs    []workload.Sample // a fair sample of all its runs
}

// with returns the route with the values of another run, unless they are refused.
func (rt route) with(run workload.Sample) (route, bool) {
	keys := rt.pattern.Keys(rt.Table)
	for test := range rt.pattern.Where.Tests() {
		if access.CheckKeyTypes(keys, test, run.Args.KindOf) != nil {
			return route{}, false
		}
	}
	ranges, err := rt.Ranges(nil, run.Args)
	rt.args, rt.limit, rt.ranges = run.Args, run.Limit, ranges
	return rt, err == nil
}

// queriesByTable returns the records of the patterns and of the workload, by their tables' names.
func (e *Evidence) queriesByTable() map[string][]*query {
	byTable := map[string][]*query{}
	add := func(records []workload.Record, estimate *forecast.Estimate) {
		for _, record := range records {
			if record.Pattern != nil {
				byTable[record.Table] = append(byTable[record.Table], &query{Record: record, estimate: estimate})
			}
		}
	}
	if e.priced() {
		for i := range e.Forecast.Estimates {
			add(e.Forecast.Estimates[i].Records, &e.Forecast.Estimates[i])
		}
	}
	add(e.Workload.Records(), nil)
	return byTable
}

// rate returns the query's runs a second, which only a pattern has.
func (q *query) rate() float64 {
	if q.estimate == nil {
		return 0
	}
	return q.estimate.Rate * float64(q.Runs) / float64(q.estimate.Calls)
}

// settle routes the query through the table as it is. It reports false if that has changed so that it cannot run.
func (q *query) settle(table *schema.Table) (ok bool) {
	q.now, ok = q.on(table)
	return ok
}

// on routes the query, by a scan if need be.
func (q *query) on(table *schema.Table) (route, bool) {
	chosen, err := access.Choose(table, q.Pattern)
	if err != nil {
		return route{}, false
	}
	return route{Route: chosen, pattern: q.Pattern, runs: q.Samples}.with(q.Sample)
}

// pinned reports whether the query chooses its own path, with USING.
func (q *query) pinned() bool { return q.Pattern.Pinned() }

func (q *query) names(index string) bool { return q.Pattern.Index == index }

// unpinned returns the query without its USING clause.
func (q *query) unpinned(table *schema.Table) (*query, bool) {
	pattern := *q.Pattern
	pattern.Primary, pattern.Index, pattern.Fetch, pattern.Scans = false, "", false, false
	return q.rewritten(table, &pattern)
}

// using returns the query with a USING clause that names an index, and fetches what that lacks.
func (q *query) using(table *schema.Table, index *schema.Index) (*query, bool) {
	pattern := *q.Pattern
	pattern.Fetch = !pattern.Covered(table, index)
	pattern.Index = index.Name
	return q.rewritten(table, &pattern)
}

func (q *query) rewritten(table *schema.Table, pattern *access.Pattern) (*query, bool) {
	other := *q
	other.Pattern = pattern
	return &other, other.settle(table)
}

// wasted reports whether the runs, taken together, read far more than they returned.
func (q *query) wasted() bool {
	returned := q.Matched
	if q.Limit > 0 {
		returned = min(returned, q.Limit*q.Runs)
	}
	return reading{read: q.Read, returned: returned}.wasteful()
}

// String returns the start of the statement, on one line.
func (q *query) String() string {
	const longest = 160
	statement := q.Text
	if q.estimate != nil {
		statement = q.estimate.Statement
	}
	oneLine := strings.Join(strings.Fields(statement), " ")
	return quote.Clip(strings.TrimSuffix(oneLine, ";"), longest)
}

// spares reports whether every query and pattern works on the changed table as it does now:
// none is refused, starts to scan, reads more, or gets other attributes from an index that it names.
func (r *review) spares(changed *schema.Table) bool {
	for _, q := range r.queries {
		before, ok := q.on(r.fixed)
		if !ok {
			continue
		}
		after, ok := q.on(changed)
		if !ok || after.Method == access.Scan && before.Method != access.Scan {
			return false
		}
		if q.Pattern.Index != "" && !q.Pattern.Fetch && after.Attributes == nil && !after.Index.SameEntries(before.Index) {
			return false
		}
		if before.Method != access.Scan && after.IndexName() != before.IndexName() && r.harms(q, before, after) {
			return false
		}
	}
	return !slices.ContainsFunc(r.changes, func(c forecast.Change) bool {
		return c.After != "" && changed.CheckItemAndPromises(c.Before, c.After) != nil
	})
}

// harms reports whether a change of route costs more for any run that a query has had, or might have.
func (r *review) harms(q *query, before, after route) bool {
	return slices.ContainsFunc(slices.Concat([]workload.Sample{q.Sample}, q.Samples, q.spread), func(run workload.Sample) bool {
		was, ran := before.with(run)
		is, runs := after.with(run)
		return ran && (!runs || r.sample.priceRun(is).units > r.sample.priceRun(was).units)
	})
}

func message(err error) string {
	if coded, ok := errors.AsType[*diag.Error](err); ok {
		return coded.Message
	}
	return err.Error()
}

// stopsEarly reports whether the read ends once it has found as many items as its limit.
func (rt route) stopsEarly() bool { return rt.limit > 0 && rt.Sorted }
