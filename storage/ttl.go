package storage

import (
	"context"
	"encoding/binary"
	"math"
	"time"

	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/storage/internal/format"
	"github.com/keyql/keyql/storage/internal/keys"
)

const (
	never     = math.MaxInt64
	expiryLen = 8
)

// expiryOf returns when an entry expires, in milliseconds, and its key among the table's expiries.
// That is empty if it never does.
func (t *table) expiryOf(e entry) (at int64, key string) {
	seconds, ok := t.def.Options.ExpiryOf(e.item)
	if !ok {
		return never, ""
	}
	at = int64(seconds * 1000)
	return at, expiryKey(at) + e.key
}

func expiryKey(at int64) string { return string(binary.BigEndian.AppendUint64(nil, uint64(at))) }

func (t *table) addExpiry(e entry, now time.Time) {
	at, key := t.expiryOf(e)
	if key == "" || at < now.Add(-schema.OldestExpiry).UnixMilli() {
		return
	}
	t.expiries.Set(key, "")
	t.nextExpiry.Store(min(t.nextExpiry.Load(), at))
}

func (t *table) removeExpiry(e entry) {
	if _, key := t.expiryOf(e); key != "" {
		t.expiries.Delete(key)
	}
}

// rebuildExpiries starts afresh, for another TTL attribute.
func (t *table) rebuildExpiries(now time.Time) {
	t.expiries.Close()
	t.nextExpiry.Store(never)
	if t.def.Options.TTL == "" {
		return
	}
	for _, stored := range t.items.All() {
		t.addExpiry(entry{key: t.primary().keyOf(stored.Item), item: stored.Item}, now)
	}
}

// expireAll comes before a change of the simulation that must not bring back what has expired.
func (s *store) expireAll() {
	for _, t := range s.sortedTables() {
		s.expire(context.Background(), t.name)
	}
}

// expire deletes a table's items whose time has passed. Each use of a table calls it first, so no goroutine
// has to watch the clock. If the deletion cannot be made, the items stay for now, as they may on DynamoDB.
func (s *store) expire(ctx context.Context, name string) {
	t := s.find(name)
	if t == nil || t.nextExpiry.Load() == never || s.readOnly {
		return
	}
	sim := s.simulation.Load()
	cutoff := sim.agingDate().Add(-sim.Lingering()).UnixMilli()
	if t.nextExpiry.Load() >= cutoff {
		return
	}
	c, t, err := s.beginExclusive(ctx, name)
	if err != nil {
		return
	}
	defer c.end()
	next := int64(never)
	t.expiries.Each(keys.All, keys.Ascending, func(key, _ string) bool {
		if at := int64(binary.BigEndian.Uint64([]byte(key[:expiryLen]))); at >= cutoff {
			next = at
			return false
		}
		stored, _ := t.items.LookUp(key[expiryLen:], "")
		old, _ := t.primary().entryFor(stored.Item, stored.Size)
		c.changes = append(c.changes, itemChange{table: t, old: old, expired: true})
		return true
	})
	_ = c.logAndApply(func(p *format.Payload) { recordChanges(p, c.changes) }, func(at *commitTime) {
		c.applyChanges(at, &capacity.Usage{})
		t.nextExpiry.Store(next)
	})
}
