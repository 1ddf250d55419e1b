package hazard

import (
	"hash/maphash"
	"slices"
	"strconv"
	"sync"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// This file tells a write that was worked out from a read, from one that only follows it, as a test's set-up may.

// mostSeconds is the longest that an application takes to change an item that it has read.
const mostSeconds = 10

// history is what clients have done to an item.
type history struct {
	key    uint64 // a hash
	readAt int64  // in seconds since 1970, or 0 if it has been written since
	// firstPut is a hash of the item as it was first put with no condition, or 0. Whoever did that can do so again
	// without a read.
	firstPut uint64
	altered  bool // whether its last write was of another kind
}

// histories has room for so many items, and those that share a place forget each other.
type histories struct {
	mu     sync.Mutex
	places *[1 << 13]history
}

func (all *histories) update(table *schema.Table, item value.Item, change func(*history)) {
	key := hashOfKey(table, item)
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.places == nil {
		all.places = new([len(all.places)]history)
	}
	h := &all.places[key%uint64(len(all.places))]
	if h.key != key {
		*h = history{key: key, firstPut: h.key} // an item that may have been forgotten may have been put
	}
	change(h)
}

func (h *history) noteWrite(w Written) {
	h.readAt, h.altered = 0, w.Verb != backend.Put || w.Condition != nil
	if !h.altered && h.firstPut == 0 {
		h.firstPut = hashOf(w.New)
	}
}

func hashOf(item value.Item) uint64 { return maphash.String(seed, string(item)) }

// evidence is what shows a bug.
type evidence struct {
	isSure  bool
	numbers []string // attributes whose number has moved; the new one may or may not come from the old
}

// evidenceOf returns the signs that a write was worked out from the item that it replaces.
func (l *Log) evidenceOf(w Written, h history) (shown evidence) {
	if w.Old == "" || w.New == "" || w.Old == w.New {
		return shown
	}
	if w.Verb == backend.Update {
		for _, a := range w.Update {
			if a.Verb == expr.Set && a.Value.Form == expr.Literal {
				l.compare(&shown, a.Path.Attribute, a.Path.Get(w.Old), a.Path.Get(w.New))
			}
		}
		return shown
	}

	wasPut := h.firstPut != 0
	if wasPut && (h.altered || hashOf(w.New) == h.firstPut) {
		return shown // the next test's set-up
	}
	for name, was := range w.Old.All() {
		switch is := w.New.Get(name); {
		case is.Missing():
			return evidence{}
		case w.Table.Key.Has(name):
		case is == was:
			shown.isSure = shown.isSure || !wasPut
		default:
			l.compare(&shown, name, was, is)
		}
	}
	return shown
}

// compare adds what one value's change shows: a count that has moved, or a collection that has gained or lost a member.
func (l *Log) compare(shown *evidence, attribute string, was, is value.Value) {
	switch kind := is.Kind(); {
	case was == is || was.Kind() != kind:
	case isCount(is):
		if slices.Contains(l.inflated, attribute) && numberOf(is)-numberOf(was) > inflation/10 {
			shown.isSure = true
		}
		shown.numbers = append(shown.numbers, attribute)
	case kind == value.KindMap:
		for name, member := range was.Item().All() {
			l.compare(shown, attribute, member, is.Item().Get(name))
		}
	case !kind.Ordered() && kind != value.KindBool:
		shown.isSure = shown.isSure || hasOneMore(is, was) || hasOneMore(was, is)
	}
}

func isCount(v value.Value) bool {
	const earliestTime = 1e9 // a number as large is taken for a time, which owes nothing to the one before
	return v.Kind() == value.KindNumber && numberOf(v) < earliestTime
}

// hasOneMore reports whether a list or a set has the members of another, and one besides.
func hasOneMore(longer, shorter value.Value) bool {
	spare, count := map[value.Value]int{}, 0
	for member := range longer.Elements() {
		spare[member]++
		count++
	}
	for member := range shorter.Elements() {
		if spare[member]--; spare[member] < 0 {
			return false
		}
		count--
	}
	return count == 1
}

const inflation = 1_000_000

// Inflate makes reads of single items overstate the numbers in some attributes. A write that then follows suit is surely
// worked out from the read, and one that does not is surely not. It must be called before any request.
func (l *Log) Inflate(attributes []string) { l.inflated = attributes }

func inflate(v value.Value) value.Value {
	switch {
	case isCount(v):
		if more, err := value.ParseNumber(strconv.FormatFloat(numberOf(v)+inflation, 'f', -1, 64)); err == nil {
			return more
		}
	case v.Kind() == value.KindMap:
		var members []value.Attribute
		for name, member := range v.Item().All() {
			members = append(members, value.Attribute{Name: name, Value: inflate(member)})
		}
		return value.Map(value.NewItem(members...))
	}
	return v
}
