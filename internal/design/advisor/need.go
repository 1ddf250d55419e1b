package advisor

import (
	"cmp"
	"context"
	"slices"

	"github.com/keyql/keyql/internal/access"
)

// need is a query that scans or wastes.
type need struct {
	*query        // without USING
	asRun  *query // as it was written
	before reading
	served bool
	// misread says why one of its tests can never be true, or is empty.
	misread string
	// objection says which index would serve it and why that is not advised, or is empty.
	objection string
}

func (n *need) code() Code {
	if n.asRun.now.Method == access.Scan {
		return Scan
	}
	return WastefulRead
}

// needs returns the queries that scan or waste, the most frequent first.
func (r *review) needs(ctx context.Context) (needs []*need) {
	for _, q := range r.queries {
		scans := q.now.Method == access.Scan && q.now.Where != nil && (q.now.Index == nil || q.now.Index.Local)
		if q.record != nil && q.record.Exports || !scans && (q.now.Method == access.Get || !q.wasted()) {
			continue
		}
		n := &need{query: q, asRun: q, before: q.now.reading}
		if !scans && !n.before.wasteful() {
			continue // the table or its items have changed since
		}
		if q.pinned() {
			// An index that is named may be meant to leave items out.
			if free, ok := r.unpinned(ctx, q, r.table); ok && free.now.returned == n.before.returned {
				n.query = free
			}
		}
		n.misread = r.misread(n.now)
		needs = append(needs, n)
	}
	slices.SortStableFunc(needs, func(a, b *need) int {
		return cmp.Or(cmp.Compare(b.rate(), a.rate()), cmp.Compare(b.runs(), a.runs()))
	})
	return needs
}

// servedUnpinned reports whether only its USING clause keeps it from a good path.
func (n *need) servedUnpinned() bool {
	return n.query != n.asRun && n.now.Method != access.Scan && !n.now.wasteful()
}

// wantsIndex reports whether an index is what it still lacks.
func (n *need) wantsIndex() bool {
	return !n.served && n.misread == "" && !n.pinned() && !n.servedUnpinned()
}
