package storage

import (
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/value"
)

// view is a tree as reads of one consistency see it. It lasts while the table's data is locked.
type view struct {
	tree     *tree
	eventual bool
}

func (tr *tree) view(consistency capacity.Consistency) view {
	return view{tr, consistency == capacity.Eventual}
}

// pending returns how many writes the view does not show yet.
func (v view) pending() int {
	if v.eventual {
		return v.tree.lag.noticed
	}
	return 0
}

// get is for a table's own tree.
func (v view) get(key string) value.Item {
	if lagging := v.tree.lag.keys[key]; lagging != nil && v.eventual {
		return lagging.seen
	}
	return v.tree.items.get(key)
}

// each visits the entries of a span until visit returns false. It merges the lagging keys into the others.
func (v view) each(keys span, way direction, visit func(value.Item) bool) {
	lagging := &v.tree.lag.present
	if len(v.tree.lag.keys) == 0 {
		v.tree.eachSettled(keys, way, visit)
		return
	}
	if v.eventual {
		lagging = &v.tree.lag.seen
	}
	for wanted := true; wanted; {
		key, item := lagging.first(keys, way)
		between := keys
		if key != "" {
			between = keys.before(key, way)
		}
		v.tree.eachSettled(between, way, func(item value.Item) bool {
			wanted = visit(item)
			return wanted
		})
		wanted = wanted && key != "" && visit(item)
		keys = keys.after(key, way)
	}
}

// eachInSegment is each for one segment of a scan, after an entry unless that is zero.
func (v view) eachInSegment(segment backend.Segment, after entry, visit func(value.Item) bool) {
	wanted := true
	visitAll := func(keys span) bool {
		v.each(keys, ascending, func(item value.Item) bool {
			wanted = visit(item)
			return wanted
		})
		return wanted
	}
	hashes := hashesOf(segment)
	if after.key != "" {
		if !visitAll(keysOf(after.partition()).after(after.key, ascending)) {
			return
		}
		hashes = hashes.after(hashed(after.partition()), ascending)
	}
	v.tree.settled().partitionsByHash().each(hashes, ascending, func(key, _ string) bool {
		return visitAll(keysOf(key[hashLen:]))
	})
}
