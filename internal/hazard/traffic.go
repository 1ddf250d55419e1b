package hazard

import (
	"slices"
	"strconv"
	"time"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// Written is a write that has been made.
type Written struct {
	*backend.Write
	Old, New value.Item
	// Accompanied is set if another action of its transaction has a condition, which may well stand for this item too.
	Accompanied bool
}

// Deliver notes that a client is being given an item, and returns it with any marks.
func (l *Log) Deliver(table *schema.Table, item value.Item, now time.Time) value.Item {
	var attributes []string
	l.histories.update(table, item, func(h *history) {
		h.reads, h.readAt = h.reads+1, now.Unix()
		attributes = l.marks.on(*h)
	})
	return withMarks(table, item, attributes)
}

// Judge keeps the bugs that a write shows. It calls the functions only if it has to.
func (l *Log) Judge(w Written, now func() time.Time, request func() Request) {
	if w.Verb == backend.Check {
		return
	}
	var before history
	l.histories.update(w.Table, w.Item, func(h *history) {
		before = *h
		h.noteWrite(w)
	})
	if before.reads > 0 && now().Unix()-before.readAt <= mostSeconds && !w.isGuarded() {
		if shown := l.evidenceOf(w, before); shown.strength() > 0 {
			l.report(LostUpdate, request(), shown)
		}
	}
	if ttl := w.Table.Options.TTL; ttl != "" {
		if v := w.New.Get(ttl); v != w.Old.Get(ttl) && isTimeInOtherUnits(v) {
			l.report(TTLUnit, request(), Evidence{IsSure: true})
		}
	}
}

// isGuarded reports whether a write rests on some value of an item, and not only on there being one.
func (w Written) isGuarded() bool {
	isValue := func(name string) bool { return !w.Table.Key.Has(name) }
	return w.Accompanied || slices.ContainsFunc(w.Condition.Attributes(), isValue)
}

func numberOf(v value.Value) float64 {
	n, _ := strconv.ParseFloat(v.Text(), 64) // every NUMBER is within a float's range
	return n
}

// isTimeInOtherUnits reports whether a value is a time as text, or in milli-, micro- or nanoseconds.
// Other values that never expire, such as 'never' or the largest integer, are taken to be meant.
func isTimeInOtherUnits(v value.Value) bool {
	if v.Kind() == value.KindString {
		return v.Text() != "" && v.Text()[0] >= '1' && v.Text()[0] <= '9'
	}
	if v.Kind() != value.KindNumber {
		return false
	}
	const earliest, latest = 1e9, 7e9 // seconds, in the years 2001 and 2191
	for seconds := numberOf(v) / 1000; seconds >= earliest; seconds /= 1000 {
		if seconds <= latest {
			return true
		}
	}
	return false
}
