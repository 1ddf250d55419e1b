package advisor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/design/forecast"
	"github.com/keyql/keyql/internal/design/search"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/workload"
)

// addIndexes has package search find indexes for the queries that scan or waste.
func (r *review) addIndexes(ctx context.Context) error {
	needs := slices.DeleteFunc(r.needs(ctx), func(n *need) bool { return r.reuse(ctx, n) })
	isRecorded := func(n *need) bool { return n.record != nil }
	rated := slices.DeleteFunc(slices.Clone(needs), isRecorded)
	// What the cheapest design leaves is searched again regardless of price, to say which index was passed over.
	for _, unrated := range []bool{false, true} {
		if err := r.extend(ctx, search.Problem{Table: r.present, Over: r.Over, Unrated: unrated}, rated); err != nil {
			return err
		}
	}

	var recorded []*need
	var statements []*workload.Pattern
	for _, n := range needs {
		if n.wantsIndex() && r.reuseByEarlierFix(ctx, n) {
			n.served = true
		} else if n.wantsIndex() && isRecorded(n) {
			recorded, statements = append(recorded, n), append(statements, n.pattern)
		}
	}
	table := r.present.With(r.present.Sample, statements, r.present.Effort)
	if err := r.extend(ctx, search.Problem{Table: table, Unrated: true}, recorded); err != nil {
		return err
	}

	for _, n := range needs {
		if !n.served {
			r.explainUnserved(ctx, n)
		}
	}
	return nil
}

// extend searches for the indexes that some needs still lack, and reports each.
func (r *review) extend(ctx context.Context, problem search.Problem, needs []*need) error {
	needs = slices.DeleteFunc(slices.Clone(needs), func(n *need) bool { return !n.wantsIndex() })
	if len(needs) == 0 {
		return nil
	}
	start := r.fixed
	problem.Extend = &start.Definition
	problem.CollectionLimit, problem.GlobalQuota = r.limits.CollectionLimit, r.limits.GSIQuota
	if problem.Unrated {
		problem.GlobalQuota += len(needs) // so that a finding can name the index for which there is no room
	}
	for _, n := range needs {
		problem.Serve = append(problem.Serve, n.asRun.Step)
	}
	problem.Allows = func(table *schema.Table) bool {
		// A sample cannot show that every item keeps a promise.
		promises := func(ix schema.Index) bool { return ix.KeysTogether && start.Index(ix.Name) == nil }
		return (!r.partial || !slices.ContainsFunc(table.Indexes, promises)) && r.spares(ctx, table)
	}
	result, err := search.Run(ctx, problem)
	if err != nil {
		return err
	}
	r.cutShort = r.cutShort || result.CutShort

	// The indexes that the patterns must be rewritten for share one finding, as they share the patterns' new text.
	joint := &addition{result: result, rewrites: true}
	for _, ix := range result.Best.Table.Indexes {
		if start.Index(ix.Name) != nil {
			continue
		}
		a := &addition{result: result}
		if !problem.Unrated && slices.ContainsFunc(result.Best.Uses, func(use search.Use) bool {
			return use.Route.IndexName() == ix.Name && use.Rewritten()
		}) {
			a = joint
		}
		if a.add(ix, needs); a != joint {
			r.propose(ctx, a)
		}
	}
	if joint.indexes != nil {
		r.propose(ctx, joint)
	}
	return nil
}

// addition is the new indexes of one finding, and the needs that they serve.
type addition struct {
	result   *search.Result
	indexes  []schema.Index
	needs    []*need
	rewrites bool // whether the patterns change, and perhaps the items
}

func (a *addition) add(index schema.Index, needs []*need) {
	a.indexes = append(a.indexes, index)
	for _, n := range needs {
		if slices.ContainsFunc(a.result.Best.Uses, func(use search.Use) bool {
			return use.Step == n.asRun.Step && use.Route.IndexName() == index.Name
		}) {
			a.needs = append(a.needs, n)
		}
	}
}

func (a *addition) isLocal() bool {
	return slices.ContainsFunc(a.indexes, func(ix schema.Index) bool { return ix.Local })
}

// with returns the table as the fixes so far and an addition leave it. It reports false if that is not allowed.
func (r *review) with(ctx context.Context, a *addition) (after state, ok bool) {
	after = r.on(r.fixed)
	if a.rewrites {
		after.items = a.result.Applied()
	}
	for _, ix := range a.indexes {
		var err error
		if after.Table, err = after.WithIndex(ix); err != nil {
			return state{}, false
		}
		after.SetStateOf(ix.Name, a.result.Best.Table.StateOf(&ix))
	}
	return after, r.spares(ctx, after.Table)
}

// propose reports an addition, unless it would be throttled or cost more than it saves.
func (r *review) propose(ctx context.Context, a *addition) {
	after, ok := r.with(ctx, a)
	if !ok {
		return
	}
	after, objection := r.sustained(ctx, after, a.isLocal())
	if objection != "" {
		r.object(a, after, "be throttled or fill up", objection)
		return
	}
	if r.net(ctx, after) < 0 && !r.cools(ctx, after) {
		r.object(a, after, "cost more than it saves", r.balance(ctx, after).String())
		return
	}

	d := &draft{code: WastefulRead, index: a.indexes[0].Name}
	for _, n := range a.needs {
		r.sayServed(ctx, d, n, a, after)
	}
	if d.lines == nil {
		return
	}
	for _, ix := range a.indexes {
		r.describeCost(ctx, d, after, after.Index(ix.Name))
	}
	r.sayOutlook(ctx, d, after)
	if key, found := r.betterKey(a); found {
		d.say("A table with the key %s would need no such index; DESIGN says whether a new table pays.", key.Spelt())
	}
	r.fixBy(ctx, d, a, after)
	r.report(ctx, d)
}

// object notes why the needs of an addition do not get it.
func (r *review) object(a *addition, after state, harm, detail string) {
	index := after.IndexSQL(&a.indexes[0])
	for _, n := range a.needs {
		n.objection = fmt.Sprintf("No index is advised, as it would %s. The index %s would serve, but %s.",
			harm, index, detail)
		if key, found := r.betterKey(a); found {
			n.objection += fmt.Sprintf(" A table with the key %s would need no index; see DESIGN.", key.Spelt())
		}
	}
}

// betterKey returns a key for the table that would make an addition needless.
// Only patterns tell all that it must serve.
func (r *review) betterKey(a *addition) (key schema.Key, found bool) {
	if len(a.indexes) > 1 || len(a.needs) == 0 || a.needs[0].record != nil {
		return schema.Key{}, false
	}
	return a.result.KeyInPlaceOf(a.indexes[0].Name)
}

// sayServed says what a need gains by an addition, if it takes one of its indexes.
func (r *review) sayServed(ctx context.Context, d *draft, n *need, a *addition, after state) {
	q, on := n.query, state{after.Table, r.present}
	if a.rewrites {
		q, on = n.asRun.in(after.items), after
	}
	rt, ok := r.routeOn(ctx, q, on)
	if !ok || rt.Method == access.Scan || r.fixed.Index(rt.IndexName()) != nil || rt.Index == nil {
		return
	}
	if n.served = true; n.code() == Scan {
		d.code = Scan
	}
	r.complain(d, n)
	r.sayGain(d, n, rt)
	if !a.rewrites {
		d.sayHowToReach(n.asRun, rt)
	}
	d.remark(rt)
}

// in returns a pattern's query as another version of the table's patterns has it.
func (q *query) in(items *forecast.Table) *query {
	at := slices.IndexFunc(items.Patterns, func(p *workload.Pattern) bool { return p.Name == q.pattern.Name })
	pattern := items.Patterns[at]
	return &query{pattern: pattern, Step: pattern.Steps[slices.Index(q.pattern.Steps, q.Step)]}
}

// fixBy gives a draft the fix that makes an addition.
func (r *review) fixBy(ctx context.Context, d *draft, a *addition, after state) {
	f := &fix{rebuilds: a.isLocal()}
	if a.rewrites {
		f.backfill, f.edit = a.result.Backfill(), a.result.Edit
		for _, derived := range a.result.Best.Derived {
			d.say("%s", derived.Duty())
		}
		d.say("The fix gives the patterns' new text. Change the application's writes before you run it, " +
			"and its reads after.")
	}
	switch {
	case !r.withinQuota(after.Table):
		d.say("But the table has all the %d global indexes of its quota; drop one, and then: %s;",
			r.limits.GSIQuota, r.fixed.CreateIndexSQL(after.Index(d.index)))
		return
	case f.rebuilds:
		d.say("It must be local, because only a local index can be read CONSISTENT.")
	default:
		f.sql = func(before *schema.Table) string {
			var statements []string
			for _, ix := range a.indexes {
				statements = append(statements, before.CreateIndexSQL(after.Index(ix.Name)))
			}
			if a.rewrites {
				statements = append(statements, "WAIT FOR INDEXES")
			}
			return strings.Join(statements, ";\n")
		}
	}
	r.fix(ctx, d, after, f)
}
