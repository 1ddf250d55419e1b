package storage

import (
	"math"
	"time"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/storage/internal/keys"
	"github.com/keyql/keyql/value"
)

// lag is the writes on their way to one tree. While a key has any, it is out of the tree's content,
// and has its image in seen and in present instead. So neither kind of read meets a key that it must skip.
type lag struct {
	queue   []delayedWrite // oldest first
	noticed int            // how many of those a reader would notice
	keys    map[string]*laggingKey
	seen    keys.Map[value.Item] // what an eventual read finds under those keys
	present keys.Map[value.Item] // and a consistent one
}

// delayedWrite is a write that eventual reads do not see yet.
type delayedWrite struct {
	at      time.Duration
	key     string
	item    value.Item // empty for a deletion
	noticed bool
}

// laggingKey is a key with writes on their way.
type laggingKey struct {
	seen         value.Item
	slot         keys.Slot // of the present item, if there is one
	writes       int
	partitionLen uint16
}

func (l *lag) close() {
	l.seen.Close()
	l.present.Close()
	*l = lag{}
}

// delay keeps a change from eventual reads until the lag, if any, has passed.
// It alters the change's operation to match.
func (tr *tree) delay(op *keys.Operation, change *entryChange, at *commitTime) {
	if at.lagOf(tr) == 0 || change.old.item == change.new.item {
		return
	}
	l, encoded := &tr.lag, change.entry().key
	op.Action = keys.CountOnly
	key := l.keys[encoded]
	if key == nil {
		if l.keys == nil {
			l.keys = map[string]*laggingKey{}
		}
		key = &laggingKey{seen: change.old.item, partitionLen: op.PartitionLen}
		l.keys[encoded] = key
		l.seen.SetOrDelete(encoded, key.seen)
		op.Action, op.Lagging = keys.Remove, 1
	}
	key.writes++
	key.slot = op.Slot
	l.present.SetOrDelete(encoded, change.new.item)
	noticed := !change.moves && (change.units > 0 || !tr.global())
	l.queue = append(l.queue, delayedWrite{at.time, encoded, change.new.item, noticed})
	if noticed {
		l.noticed++
	}
}

// deliverDue shows the writes that are older than the lag to every read, and forgets what they replaced.
func (tr *tree) deliverDue(sim *simulation) {
	l := &tr.lag
	if len(l.queue) == 0 {
		return
	}
	latest := sim.now() - sim.lagOf(tr)
	if sim.lagOf(tr) == 0 {
		latest = math.MaxInt64 // a write made while the clock was being stopped is stamped just after it
	}
	for ; len(l.queue) > 0 && l.queue[0].at <= latest; l.queue = l.queue[1:] {
		tr.deliver(l.queue[0])
		l.queue[0] = delayedWrite{}
	}
	if len(l.queue) == 0 {
		l.queue, l.keys = nil, nil
	}
}

func (tr *tree) deliver(write delayedWrite) {
	l, key := &tr.lag, tr.lag.keys[write.key]
	if write.noticed {
		l.noticed--
	}
	key.writes--
	if key.writes > 0 {
		key.seen = write.item
		l.seen.SetOrDelete(write.key, write.item)
		return
	}
	delete(l.keys, write.key)
	l.seen.Delete(write.key)
	l.present.Delete(write.key)
	tr.keys.Add([]byte(write.key), key.arrival(write.item), tr.items.Len())
}

// arrival returns the operation that ends a key's lag, given the item of its last write.
func (k *laggingKey) arrival(item value.Item) keys.Operation {
	op := keys.Operation{Slot: k.slot, PartitionLen: k.partitionLen, Lagging: -1}
	if item == "" {
		op.Action = keys.CountOnly
	}
	return op
}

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
	return v.tree.items.Get(key)
}

// each visits the entries of a span until visit returns false. It merges the lagging keys into the others.
func (v view) each(span keys.Span, dir keys.Direction, visit func(value.Item) bool) {
	lagging := &v.tree.lag.present
	if len(v.tree.lag.keys) == 0 {
		v.tree.eachSettled(span, dir, visit)
		return
	}
	if v.eventual {
		lagging = &v.tree.lag.seen
	}
	for wanted := true; wanted; {
		key, item := lagging.First(span, dir)
		between := span
		if key != "" {
			between = span.Before(key, dir)
		}
		v.tree.eachSettled(between, dir, func(item value.Item) bool {
			wanted = visit(item)
			return wanted
		})
		wanted = wanted && key != "" && visit(item)
		span = span.After(key, dir)
	}
}

// eachInSegment is each for one segment of a scan, after an entry unless that is zero.
func (v view) eachInSegment(segment backend.Segment, after entry, visit func(value.Item) bool) {
	wanted := true
	visitAll := func(span keys.Span) bool {
		v.each(span, keys.Ascending, func(item value.Item) bool {
			wanted = visit(item)
			return wanted
		})
		return wanted
	}
	if after.key != "" && !visitAll(keys.OfPartition(after.partition()).After(after.key, keys.Ascending)) {
		return
	}
	v.tree.keys.Settled().EachPartition(segment, after.partition(), func(partition string) bool {
		return visitAll(keys.OfPartition(partition))
	})
}
