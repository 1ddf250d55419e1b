package hazard

import (
	"hash/maphash"
	"slices"
	"strings"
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
	reads  int    // since it was last written
	readAt int64  // of the last of those, in seconds since 1970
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

// ForgetReads is for when all items have been replaced: no later write rests on what was read before.
func (l *Log) ForgetReads() {
	all := &l.histories
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.places == nil {
		return
	}
	for i := range all.places {
		all.places[i].reads = 0
	}
}

func (h *history) noteWrite(w Written) {
	h.reads, h.altered = 0, w.Verb != backend.Put || w.Condition != nil
	if !h.altered && h.firstPut == 0 {
		h.firstPut = hashOf(w.New)
	}
}

func hashOf(item value.Item) uint64 { return maphash.String(seed, string(item)) }

// Evidence is how far the traffic shows a bug. What is not sure names the attributes that would tell; see Mark.
type Evidence struct {
	IsSure bool
	// Likely has numbers that have moved, collections that have gained or lost a member, and values that were kept
	// though no client had put them.
	Likely []string
	// Possible has what a test's set-up could as well have written.
	Possible []string
	// EarlierReads is how many reads of the item came between its last write and the read in question.
	EarlierReads int
}

// add takes in the evidence of another request.
func (e *Evidence) add(more Evidence) {
	union := func(names, others []string) []string {
		for _, name := range others {
			if len(names) < maxAttributes && !slices.Contains(names, name) {
				names = append(slices.Clip(names), strings.Clone(name))
			}
		}
		return names
	}
	if more.strength() > e.strength() {
		e.EarlierReads = more.EarlierReads
	}
	e.IsSure = e.IsSure || more.IsSure
	e.Likely, e.Possible = union(e.Likely, more.Likely), union(e.Possible, more.Possible)
}

// strength orders evidence. It is 0 for none.
func (e *Evidence) strength() int {
	switch {
	case e.IsSure:
		return 3
	case e.Likely != nil:
		return 2
	case e.Possible != nil:
		return 1
	}
	return 0
}

// evidenceOf returns the signs that a write was worked out from the item that it replaces.
func (l *Log) evidenceOf(w Written, h history) (e Evidence) {
	if w.Old == "" || w.New == "" || w.Old == w.New {
		return e
	}
	e.EarlierReads = h.reads - 1
	followsRead := func(attribute string, was, is value.Value) bool {
		return slices.Contains(l.marks.on(h), attribute) && bearsMark(was, is)
	}
	if w.Verb == backend.Update {
		for _, a := range w.Update {
			if was, is := a.Path.Get(w.Old), a.Path.Get(w.New); a.Verb == expr.Set && a.Value.Form == expr.Literal {
				e.IsSure = e.IsSure || followsRead(a.Path.Attribute, was, is)
				e.compare(a.Path.Attribute, was, is)
			}
		}
		return e
	}

	wasPut := h.firstPut != 0
	if wasPut && hashOf(w.New) == h.firstPut {
		return e // the next test's set-up
	}
	for name, was := range w.Old.All() {
		switch is := w.New.Get(name); {
		case is.Missing():
			return Evidence{}
		case w.Table.Key.Has(name):
		case followsRead(name, was, is):
			e.IsSure = true
		case wasPut && (is == was || h.altered && isCount(is)):
			e.Possible = appendMarkable(e.Possible, name, was)
		case is == was:
			e.Likely = appendMarkable(e.Likely, name, was)
		case !wasPut || !h.altered:
			e.compare(name, was, is)
		}
	}
	return e
}

// compare adds what one value's change shows: a count that has moved, or a collection that has gained or lost a member.
func (e *Evidence) compare(attribute string, was, is value.Value) {
	switch kind := is.Kind(); {
	case was == is || was.Kind() != kind:
	case isCount(is), isCollection(is) && (hasOneMore(is, was) || hasOneMore(was, is)):
		e.Likely = append(e.Likely, attribute)
	case kind == value.KindMap:
		for name, member := range was.Item().All() {
			e.compare(attribute, member, is.Item().Get(name))
		}
	}
}

func isCount(v value.Value) bool {
	const earliestTime = 1e9 // a number as large is taken for a time, which owes nothing to the one before
	return v.Kind() == value.KindNumber && numberOf(v) < earliestTime
}

func isCollection(v value.Value) bool {
	return v.Kind() == value.KindList || v.Kind().Member() != value.KindMissing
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
