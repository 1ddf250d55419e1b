package advisor

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/keyql/keyql/internal/engine/workload"
	"github.com/keyql/keyql/internal/rules/access"
	"github.com/keyql/keyql/internal/rules/expr"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
)

// addIndexes proposes indexes for the queries that scan or waste, each time the one that serves most of those left.
func (r *review) addIndexes(ctx context.Context) error {
	needs := r.needs()
	candidates, err := r.candidates(ctx, needs)
	if err != nil {
		return err
	}
	served := map[*need]bool{}
	for {
		for _, c := range candidates {
			c.helps = slices.DeleteFunc(c.helps, func(h help) bool { return served[h.need] || h.after.wasteful() && h.after.read > h.least })
		}
		candidates = slices.DeleteFunc(candidates, func(c *candidate) bool { return len(c.helps) == 0 })
		if len(candidates) == 0 {
			break
		}
		best := slices.MinFunc(candidates, (*candidate).compare)
		if !r.propose(best) {
			best.helps = nil
		}
		for _, h := range best.helps {
			served[h.need] = true
		}
	}
	for _, n := range needs {
		if !served[n] {
			r.explainUnserved(n)
		}
	}
	return nil
}

// needs returns the queries that scan or waste, the most frequent first.
func (r *review) needs() (needs []*need) {
	for _, q := range r.queries {
		scans := q.now.Method == access.Scan && q.now.Where != nil && (q.now.Index == nil || q.now.Index.Local)
		if q.Exports || !scans && (q.now.Method == access.Get || !q.wasted()) {
			continue
		}
		n := &need{query: q, asRun: q, before: r.sample.price(q.now), least: math.MaxInt}
		if !scans && !n.before.wasteful() {
			continue // the table or its items have changed since
		}
		if q.pinned() {
			// An index that is named may be meant to leave items out.
			if free, ok := q.unpinned(r.table); ok && r.sample.price(free.now).returned == n.before.returned {
				n.query = free
			}
		}
		n.misread = r.sample.misread(n.now)
		if n.misread == "" && !n.pinned() && !r.servedUnpinned(n) {
			n.keys = keysFor(n.now)
		}
		needs = append(needs, n)
	}
	slices.SortStableFunc(needs, byRuns)
	return needs
}

// servedUnpinned reports whether only its USING clause keeps a query from a good path.
func (r *review) servedUnpinned(n *need) bool {
	return n.query != n.asRun && n.now.Method != access.Scan && !r.sample.price(n.now).wasteful()
}

func (r *review) candidates(ctx context.Context, needs []*need) (candidates []*candidate, err error) {
	for _, n := range needs {
		for _, key := range n.keys {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			local := n.now.pattern.Consistent
			if !slices.ContainsFunc(candidates, func(c *candidate) bool { return c.index.Local == local && c.index.Key.Equal(key) }) {
				candidates = append(candidates, r.try(schema.Index{Key: key, Local: local, Projection: schema.Projection{All: true}}, needs))
			}
		}
	}
	return candidates, nil
}

// propose narrows the candidate's projection, checks it once more, and reports it.
func (r *review) propose(c *candidate) bool {
	index := c.index
	index.Name = r.fixed.FreeIndexName(index.Key)
	var wanted [][]string
	for _, h := range c.helps {
		wanted = append(wanted, h.now.Attributes)
	}
	index.Projection = narrowest(r.fixed, &index, wanted)
	table := r.with(index)
	if table == nil || !r.spares(table) {
		return false
	}
	d := &draft{code: WastefulRead, index: index.Name}
	for _, h := range c.helps {
		rt, ok := h.on(table)
		if !ok || rt.Method == access.Scan {
			return false
		}
		if h.asRun.now.Method == access.Scan {
			d.code = Scan
		}
		d.say("%s", r.complaint(h.need))
		if after := r.sample.price(rt); after.units < h.before.units {
			d.say("With the index it reads %d (%s RCU), which saves %s RCU a run.", after.read, units(after.units), units(h.before.units-after.units))
		} else if len(r.sample.items) > 0 {
			d.say("With the index it reads %d (%s RCU), which saves nothing until the table grows.", after.read, units(after.units))
		}
		r.remark(d, h.need, rt)
	}
	r.describeCost(d, table, table.Index(index.Name))
	switch {
	case index.Local:
		d.say("It must be local, because only a local index can be read CONSISTENT.")
		r.rebuild(d, table)
	case table.CheckGlobalQuota(r.limits.GSIQuota) != nil:
		d.say("But the table has all the %d global indexes of its quota; drop one, and then: %s;", r.limits.GSIQuota, r.fixed.CreateIndexSQL(&index))
	default:
		d.fix = r.fixed.CreateIndexSQL(&index) + ";"
		r.fixed = table
	}
	r.report(d)
	return true
}

// complaint says what a query costs now.
func (r *review) complaint(n *need) string {
	text := n.String()
	if n.Runs > 1 {
		text += fmt.Sprintf(" (%d runs of this shape)", n.Runs)
	}
	now := n.asRun.now
	verb := "queries"
	if now.Method == access.Scan {
		verb = "scans"
	}
	text += fmt.Sprintf("\nThis %s %s", verb, r.table.Owner(now.Index))
	if len(r.sample.items) == 0 {
		return text + ", which is empty; load items to see what that costs."
	}
	if r.sample.partial {
		text += fmt.Sprintf(". Of a sample of %d items", len(r.sample.items))
	} else {
		text += ":"
	}
	return text + fmt.Sprintf(" it reads %s (%s RCU) to find %d.", quote.Count(n.before.read, "item"), units(n.before.units), n.before.returned)
}

// remark adds what the query itself must or could change.
func (r *review) remark(d *draft, n *need, rt route) {
	d.sayHowToReach(n.asRun, rt)
	if ordered := rt.orderedBy().Name; rt.limit > 0 && !rt.Sorted && ordered != "" && !slices.Contains(rt.Where.Attributes(), ordered) {
		d.say("It still reads every match to sort them. If it also said AND %s IS NOT MISSING, an index sorted by %[1]s could stop at the LIMIT.", quote.Name(ordered))
	}
}

func (r *review) describeCost(d *draft, table *schema.Table, index *schema.Index) {
	held := r.sample.census(table, index)
	d.say("The %s %s adds %s WCU to each write that changes what it holds, and %s for %s.", table.Owner(index), table.IndexSQL(index),
		units(held.unitsPerWrite()), r.upkeep(held.size, index.Throughput), quote.Count(int(held.size.Items), "entry"))
	if leftOut := held.mistyped + held.missized; leftOut > 0 {
		d.say("It leaves out %s whose key would be of another type, empty or too long, and the table will refuse new ones.", quote.Count(leftOut, "item"))
	}
}

// explainUnserved says why no index is proposed for a query.
func (r *review) explainUnserved(n *need) {
	d := &draft{code: WastefulRead, index: n.asRun.now.IndexName()}
	if n.asRun.now.Method == access.Scan {
		d.code = Scan
	}
	d.say("%s", r.complaint(n))
	switch {
	case n.misread != "":
		d.say("It compares %s, so that test is never true. Mend the value and ask again.", n.misread)
	case n.pinned() && n.Source == workload.API:
		d.say("The index that it names decides which items it sees, so no other is sure to give the same items.")
	case r.servedUnpinned(n) && n.Source == workload.API:
		d.say("A %s on %s would serve.", n.now.Method, r.table.Owner(n.now.Index))
		d.sayHowToReach(n.asRun, n.now)
	case n.pinned():
		d.say("Its USING clause decides which items it sees, so no other index is sure to give the same rows.")
	case r.servedUnpinned(n):
		d.say("Without its USING clause it would be a %s on %s.", n.now.Method, r.table.Owner(n.now.Index))
	case n.now.pattern.Consistent && n.now.Method == access.Scan:
		d.code = ConsistentScan
		d.say("A consistent read across partitions cannot be had from any index: a global one is only eventually consistent, and a local one stays within a partition. Add %s = ..., or drop CONSISTENT and ask again.",
			quote.Name(r.table.Key.Attributes[0].Name))
	case n.now.pattern.Consistent && len(r.fixed.LocalIndexes()) == schema.LocalQuota:
		d.say("Only a local index can be read CONSISTENT, and the table has all %d that it may. Drop CONSISTENT and ask again.", schema.LocalQuota)
	case len(n.keys) == 0 && n.now.Where != nil && n.now.Where.Op == expr.Or:
		d.say("No one index can serve it, because the sides of its OR have no = or IN on the same attribute. Run each side as a statement of its own, and ask again.")
	case len(n.keys) == 0:
		d.say("No index can serve it: a lookup needs = or IN on a string, number or binary attribute. Store one to look up by, such as a month, or a flag that only the wanted items have.")
	default:
		d.say("No index would read fewer and be sure to give the same rows. Store what it filters or sorts by in an attribute that a key can test.")
	}
	r.report(d)
}
