package storage

import (
	"math"
	"time"

	"github.com/keyql/keyql/value"
)

// lag is the writes on their way to one tree. While a key has any, it is out of the tree's content,
// and has its image in seen and in present instead. So neither kind of read meets a key that it must skip.
type lag struct {
	queue   []delayedWrite // oldest first
	noticed int            // how many of those a reader would notice
	keys    map[string]*laggingKey
	seen    ordered[value.Item] // what an eventual read finds under those keys
	present ordered[value.Item] // and a consistent one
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
	slot         slot // of the present item, if there is one
	writes       int
	partitionLen uint16
}

func (l *lag) close() {
	l.seen.close()
	l.present.close()
	*l = lag{}
}

// delay keeps a change from eventual reads until the lag, if any, has passed. It alters the change's operation to match.
func (tr *tree) delay(op *operation, change *entryChange, at *moment) {
	if at.lagOf(tr) == 0 || change.old.item == change.new.item {
		return
	}
	l := &tr.lag
	op.action = countOnly
	key := l.keys[op.key]
	if key == nil {
		if l.keys == nil {
			l.keys = map[string]*laggingKey{}
		}
		key = &laggingKey{seen: change.old.item, partitionLen: op.partitionLen}
		l.keys[op.key] = key
		l.seen.setOrDelete(op.key, key.seen)
		op.action, op.lagging = removeKey, 1
	}
	key.writes++
	key.slot = op.slot
	l.present.setOrDelete(op.key, change.new.item)
	noticed := !change.moves && (change.units > 0 || !tr.global())
	l.queue = append(l.queue, delayedWrite{at.time, op.key, change.new.item, noticed})
	if noticed {
		l.noticed++
	}
}

// letArrive shows the writes that are older than the lag to every read, and forgets what they replaced.
func (tr *tree) letArrive(sim *simulation) {
	l := &tr.lag
	if len(l.queue) == 0 {
		return
	}
	latest := sim.now() - sim.lagOf(tr)
	if sim.lagOf(tr) == 0 {
		latest = math.MaxInt64 // a write made while the clock was being stopped is stamped just after it
	}
	for ; len(l.queue) > 0 && l.queue[0].at <= latest; l.queue = l.queue[1:] {
		tr.arrive(l.queue[0])
		l.queue[0] = delayedWrite{}
	}
	if len(l.queue) == 0 {
		l.queue, l.keys = nil, nil
	}
}

func (tr *tree) arrive(write delayedWrite) {
	l, key := &tr.lag, tr.lag.keys[write.key]
	if write.noticed {
		l.noticed--
	}
	key.writes--
	if key.writes > 0 {
		key.seen = write.item
		l.seen.setOrDelete(write.key, write.item)
		return
	}
	delete(l.keys, write.key)
	l.seen.delete(write.key)
	l.present.delete(write.key)
	op := operation{key: write.key, slot: key.slot, partitionLen: key.partitionLen, lagging: -1}
	if write.item == "" {
		op.action = countOnly
	}
	tr.add(op, tr.items.len())
}
