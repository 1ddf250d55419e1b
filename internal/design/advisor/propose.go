package advisor

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/schema"
)

// addIndexes proposes indexes for the queries that scan or waste, each time the one that serves most of those left.
func (r *review) addIndexes(ctx context.Context) error {
	needs := slices.DeleteFunc(r.needs(), r.reuse)
	candidates, err := r.candidates(ctx, needs)
	if err != nil {
		return err
	}
	served := map[*need]bool{}
	for {
		for _, c := range candidates {
			c.helps = slices.DeleteFunc(
				c.helps,
				func(h help) bool { return served[h.need] || h.after.wasteful() && h.after.read > h.least },
			)
		}
		candidates = slices.DeleteFunc(candidates, func(c *candidate) bool { return len(c.helps) == 0 })
		if len(candidates) == 0 {
			break
		}
		best := slices.MinFunc(candidates, (*candidate).compare)
		// The rarest query may be the one that makes the projection too dear.
		for len(best.helps) > 0 && !r.propose(best) {
			best.helps = best.helps[:len(best.helps)-1]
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
		if q.record != nil && q.record.Exports || !scans && (q.now.Method == access.Get || !q.wasted()) {
			continue
		}
		n := &need{query: q, asRun: q, before: q.now.reading, least: math.MaxInt}
		if !scans && !n.before.wasteful() {
			continue // the table or its items have changed since
		}
		if q.pinned() {
			// An index that is named may be meant to leave items out.
			if free, ok := r.unpinned(q, r.table); ok && free.now.returned == n.before.returned {
				n.query = free
			}
		}
		n.misread = r.misread(n.now)
		if n.misread == "" && !n.pinned() && !r.servedUnpinned(n) {
			n.keys = r.keysFor(n.now)
		}
		needs = append(needs, n)
	}
	slices.SortStableFunc(needs, byFrequency)
	return needs
}

// servedUnpinned reports whether only its USING clause keeps a query from a good path.
func (r *review) servedUnpinned(n *need) bool {
	return n.query != n.asRun && n.now.Method != access.Scan && !n.now.wasteful()
}

func (r *review) candidates(ctx context.Context, needs []*need) (candidates []*candidate, err error) {
	for _, n := range needs {
		for _, key := range n.keys {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			index := schema.Index{Key: key, Local: n.now.pattern.Consistent, Projection: schema.Projection{All: true}}
			index.KeysTogether = r.needsPromise(n, index)
			if !slices.ContainsFunc(candidates, func(c *candidate) bool {
				return c.index.Local == index.Local && c.index.KeysTogether == index.KeysTogether &&
					c.index.Key.Equal(key)
			}) {
				candidates = append(candidates, r.try(index, needs))
			}
		}
	}
	return candidates, nil
}

// needsPromise reports whether a query would take a new index only with KEYS TOGETHER, and every item keeps that.
func (r *review) needsPromise(n *need, index schema.Index) bool {
	table := r.with(index)
	if table == nil || r.partial {
		return false
	}
	_, served := access.PromiseFor(table, n.Find)
	return served != nil && r.fixed.Index(served.Name) == nil && r.lacking(served) == 0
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
	if r.net(table) < 0 {
		for _, h := range c.helps {
			h.tooDear = cmp.Or(
				h.tooDear,
				fmt.Sprintf("%s would serve, but %s", table.IndexSQL(&index), r.balance(table)),
			)
		}
		return false
	}
	d := &draft{code: WastefulRead, index: index.Name}
	for _, h := range c.helps {
		rt, ok := r.route(h.query, table)
		if !ok || rt.Method == access.Scan {
			return false
		}
		if h.asRun.now.Method == access.Scan {
			d.code = Scan
		}
		d.say("%s", r.complaint(h.need))
		r.sayGain(d, h.need, rt)
		d.sayHowToReach(h.asRun, rt)
		d.remark(rt)
	}
	r.describeCost(d, table, table.Index(index.Name))
	r.sayOutlook(d, table)
	switch {
	case index.Local:
		d.say("It must be local, because only a local index can be read CONSISTENT.")
		r.rebuild(d, table)
	case table.CheckGlobalQuota(r.limits.GSIQuota) != nil:
		d.say(
			"But the table has all the %d global indexes of its quota; drop one, and then: %s;",
			r.limits.GSIQuota,
			r.fixed.CreateIndexSQL(&index),
		)
	default:
		r.fix(d, table, func(t *schema.Table) string { return t.CreateIndexSQL(&index) })
	}
	r.report(d)
	return true
}
