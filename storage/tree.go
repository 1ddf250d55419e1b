package storage

import (
	"time"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// tree is a table's items, or one index's entries, in key order.
type tree struct {
	layout
	backlog
	items *shelf // the table's
	size  backend.Size
	// How many items have the index's attributes, but were left out for their values.
	mistyped, missized int

	backfill backfill
	lag      lag
	reads    buckets // guarded by the table's mu
	writes   buckets // guarded by the table's turn
}

func newTree(l layout, items *shelf) *tree {
	return &tree{layout: l, items: items, backlog: backlog{content: content{partitions: map[string]*partition{}}}}
}

// free releases the memory of a tree that will not be used again.
func (tr *tree) free() {
	tr.closeBacklog()
	tr.lag.close()
}

// countLeftOut keeps count of the items that are left out for their values.
func (tr *tree) countLeftOut(fit schema.Fit, delta int) {
	switch fit {
	case schema.Mistyped:
		tr.mistyped += delta
	case schema.Missized:
		tr.missized += delta
	case schema.Fits, schema.Lacking:
	}
}

// backfill is the time that a global index added later spends CREATING. Its entries are there from the start.
type backfill struct{ began, takes time.Duration }

func (b backfill) left(now time.Duration) time.Duration { return b.takes - (now - b.began) }

func (tr *tree) status(sim *simulation) schema.Status {
	if tr.backfill.takes > 0 && tr.backfill.left(sim.now()) > 0 {
		return schema.Creating
	}
	return schema.Active
}

// eachSettled visits the items of a span that have no writes on their way, until visit returns false.
func (tr *tree) eachSettled(keys span, way direction, visit func(value.Item) bool) {
	tr.settled().entries.each(keys, way, func(place slot) bool { return visit(tr.items.at(place)) })
}

func (tr *tree) state(sim *simulation) schema.IndexState {
	return schema.IndexState{Status: tr.status(sim), Mistyped: tr.mistyped > 0, Missized: tr.missized > 0}
}
