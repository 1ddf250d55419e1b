package hazard

import (
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// recentReads remembers which items have been read, and not written since. A slot holds part of a key's hash, and
// the second of the read. Keys that share a slot forget each other, which costs a finding and never makes one.
type recentReads [1 << 13]atomic.Uint64

const (
	secondBits = 1<<16 - 1
	// mostSeconds is the longest that an application takes to change an item that it has read.
	mostSeconds = 10
)

func (r *recentReads) slotOf(hash uint64) *atomic.Uint64 { return &r[hash%uint64(len(r))] }

// NoteRead notes that a client has been given an item.
func (l *Log) NoteRead(table *schema.Table, item value.Item, now time.Time) {
	hash := hashOfKey(table, item)
	l.recent.slotOf(hash).Store(hash&^secondBits | uint64(now.Unix())&secondBits)
}

// take reports whether an item has just been read, and forgets that.
func (r *recentReads) take(table *schema.Table, item value.Item, now func() time.Time) bool {
	hash := hashOfKey(table, item)
	slot := r.slotOf(hash)
	read := slot.Load()
	return read&^secondBits == hash&^secondBits && slot.CompareAndSwap(read, 0) &&
		(uint64(now().Unix())-read)&secondBits <= mostSeconds
}

// Judge returns the bugs that a write shows, once it has been made.
func (l *Log) Judge(w *backend.Write, outcome *backend.Outcome, now func() time.Time) (codes []Code) {
	if w.Verb == backend.Check {
		return nil
	}
	if l.recent.take(w.Table, w.Item, now) && writesBack(w, outcome.Old, outcome.New) && !isGuarded(w) {
		codes = append(codes, LostUpdate)
	}
	if ttl := w.Table.Options.TTL; ttl != "" {
		if v := outcome.New.Get(ttl); v != outcome.Old.Get(ttl) && neverExpires(v) {
			codes = append(codes, TTLUnit)
		}
	}
	return codes
}

// isGuarded reports whether a write's condition rests on some value of the item, and not only on there being one.
func isGuarded(w *backend.Write) bool {
	return slices.ContainsFunc(w.Condition.Attributes(), func(name string) bool { return !w.Table.Key.Has(name) })
}

// writesBack reports whether a write stores what looks worked out from the item that it replaces.
// One that merely stores other values may well be meant to win.
func writesBack(w *backend.Write, old, new value.Item) bool {
	if old == "" || new == "" || old == new {
		return false
	}
	if w.Verb == backend.Update {
		return slices.ContainsFunc(w.Update, func(a expr.Action) bool {
			return a.Verb == expr.Set && a.Value.Form == expr.Literal && buildsOn(a.Path.Get(old), a.Path.Get(new))
		})
	}
	carried := false
	for name, was := range old.All() {
		switch is := new.Get(name); {
		case is.Missing():
			return false
		case !w.Table.Key.Has(name) && (is == was || buildsOn(was, is)):
			carried = true
		}
	}
	return carried
}

// buildsOn reports whether a value is a count that has moved, or a collection that has kept some of its members.
func buildsOn(was, is value.Value) bool {
	const earliestTime = 1e9 // a number as large is taken for a time, which owes nothing to the one before
	switch {
	case was == is || was.Kind() != is.Kind():
		return false
	case is.Kind() == value.KindNumber:
		return numberOf(is) < earliestTime
	case is.Kind() == value.KindMap:
		for name, member := range was.Item().All() {
			if now := is.Item().Get(name); now == member || buildsOn(member, now) {
				return true
			}
		}
		return false
	case is.Kind().Ordered() || is.Kind() == value.KindBool:
		return false
	}
	members := map[value.Value]bool{}
	for member := range was.Elements() {
		members[member] = true
	}
	for member := range is.Elements() {
		if members[member] {
			return true
		}
	}
	return len(members) == 0
}

func numberOf(v value.Value) float64 {
	n, _ := strconv.ParseFloat(v.Text(), 64) // every NUMBER is within a float's range
	return n
}

// neverExpires reports whether a time of expiry is text, or a count of something smaller than seconds.
func neverExpires(v value.Value) bool {
	const milliseconds = 1e12 // as seconds, 30,000 years from now; as milliseconds, 2001
	return v.Kind() == value.KindString && v.Text() != "" || v.Kind() == value.KindNumber && numberOf(v) >= milliseconds
}
