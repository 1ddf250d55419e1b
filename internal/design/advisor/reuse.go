package advisor

import (
	"context"
	"slices"

	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
)

// reuse reports whether an index that exists can serve a need, and if so says how.
func (r *review) reuse(ctx context.Context, n *need) bool {
	return n.wantsIndex() && (r.reuseByEarlierFix(ctx, n) || r.reuseByPromise(ctx, n) || r.reuseByName(ctx, n))
}

// relieves reports whether a route ends a need's scan or waste, and costs no more for other partitions.
func (r *review) relieves(ctx context.Context, n *need, as *query, table *schema.Table, rt route) bool {
	if rt.Method == access.Scan || rt.Index == nil {
		return false
	}
	after := rt.reading
	if n.now.Method == access.Scan {
		return !rt.Fetch || after.units < n.before.units
	}
	return 2*after.read <= n.before.read && !r.harms(ctx, n.query, as, table)
}

func (r *review) reuseByEarlierFix(ctx context.Context, n *need) bool {
	rt, ok := r.route(ctx, n.query, r.fixed)
	if !ok || !r.relieves(ctx, n, n.query, r.fixed, rt) {
		return false
	}
	i := slices.IndexFunc(r.drafts, func(d *draft) bool { return d.index == rt.Index.Name && d.fix != nil })
	if i < 0 {
		return false
	}
	r.complain(r.drafts[i], n)
	r.sayGain(r.drafts[i], n, rt)
	r.drafts[i].sayHowToReach(n.asRun, rt)
	return true
}

func (r *review) reuseByPromise(ctx context.Context, n *need) bool {
	promise, index := access.PromiseFor(r.fixed, n.Find)
	if index == nil || r.lacking(index) > 0 {
		return false
	}
	table, err := r.fixed.WithPromise(promise)
	if err != nil {
		return false
	}
	rt, ok := r.route(ctx, n.query, table)
	if !ok || !r.relieves(ctx, n, n.query, table, rt) || !r.spares(ctx, table) {
		return false
	}
	if _, objection := r.sustained(ctx, r.on(table), false); objection != "" {
		return false
	}
	d := r.draftReuse(n, rt)
	d.sayHowToReach(n.asRun, rt)
	d.say("The %s has the key that it needs. The planner passes it over only because an item might lack %s.",
		r.table.Owner(index), quote.Names(schema.Names(index.Key.Sort())))
	if r.partial {
		d.say(
			"None in the sample does. If CHECK TABLE finds the promise kept, it will serve: %s;",
			table.PromiseSQL(promise),
		)
	} else {
		d.sayPromise(index)
		r.alter(ctx, d, table, func(t *schema.Table) string { return t.PromiseSQL(promise) })
	}
	r.report(ctx, d)
	return true
}

// reuseByName looks for an index that the planner will not choose, though it holds every match.
func (r *review) reuseByName(ctx context.Context, n *need) bool {
	var best *query
	for i := range r.fixed.Indexes {
		index := &r.fixed.Indexes[i]
		if !n.Find.Binds(index.Key) || r.fixed.StateOf(index).Mistyped || r.fixed.StateOf(index).Missized ||
			r.lacking(index) > 0 {
			continue
		}
		named, ok := r.using(ctx, n.query, r.fixed, index)
		if ok && r.relieves(ctx, n, named, r.fixed, named.now) && (best == nil || named.now.units < best.now.units) &&
			r.bears(ctx, n.asRun, named) {
			best = named
		}
	}
	if best == nil {
		return false
	}
	d := r.draftReuse(n, best.now)
	d.net = r.readSaving(ctx, n.asRun, best)
	clause := "USING INDEX " + quote.Name(d.index)
	if best.Find.Fetch {
		clause += " FETCH"
	}
	if n.isRequest() {
		d.sayHowToReach(n.asRun, best.now)
	} else {
		d.say("No new index is needed: write %s after the table's name.", clause)
	}
	d.say(
		"It then sees only the items that have the whole key of %s, as all that were looked at do.",
		r.table.Owner(best.now.Index),
	)
	r.report(ctx, d)
	return true
}

// bears reports whether the table, with the throughput that it has, could take a query's pattern as rewritten.
func (r *review) bears(ctx context.Context, q, rewritten *query) bool {
	if q.record != nil {
		return true
	}
	pattern := new(*q.pattern)
	pattern.Steps = slices.Clone(pattern.Steps)
	pattern.Steps[slices.Index(pattern.Steps, q.Step)] = rewritten.Step
	patterns := slices.Clone(r.items.Patterns)
	patterns[slices.Index(patterns, q.pattern)] = pattern
	changed := state{r.fixed, r.items.With(r.items.Sample, patterns, r.items.Effort)}
	sustained, objection := r.sustained(ctx, changed, false)
	return objection == "" && sustained == changed
}

// draftReuse starts the finding that sends a need to an index that exists.
func (r *review) draftReuse(n *need, rt route) *draft {
	d := &draft{code: n.code(), index: rt.Index.Name}
	r.wanted[d.index] = true
	r.complain(d, n)
	r.sayGain(d, n, rt)
	d.remark(rt)
	return d
}

// lacking counts the items that have an index's partition key, and not the rest of its key.
func (r *review) lacking(index *schema.Index) int { return r.items.Sample.Census(index.Key).Incomplete }

func (d *draft) sayPromise(index *schema.Index) {
	d.say(
		"Every item with %s has %s. KEYS TOGETHER promises that, and SQL writes that would break it are then refused.",
		quote.Names(schema.Names(index.Key.Partition())),
		quote.Names(schema.Names(index.Key.Sort())),
	)
}
