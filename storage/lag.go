package storage

import (
	"slices"
	"time"

	"github.com/keyql/keyql/value"
)

// What is stored is always the present. While writes are on their way to a tree,
// its trail holds what an eventual read sees in their place.
type trail struct {
	changes []change // those within the lag, oldest first
	writes  int      // how many of them a reader would notice
	earlier ordered  // what it sees where that is not the present, with "" for no item
}

// change is a write that eventual reads do not see yet.
type change struct {
	at      time.Duration
	key     string
	item    value.Item // empty for a deletion
	noticed bool
}

func (s *store) lagOf(tr *tree) time.Duration {
	if tr.global() {
		return s.settings.GSILag
	}
	return s.settings.ReadLag
}

// delay keeps an edit, about to be made, from eventual reads until the lag has passed.
func (s *store) delay(e *edit) {
	tr, key := e.tree, e.key()
	if s.lagOf(tr) == 0 || e.old.item == e.new.item {
		return
	}
	if !tr.trail.earlier.has(key) {
		tr.trail.earlier.set(key, e.old.item)
	}
	if len(tr.trail.changes) == 0 {
		s.lagging = append(s.lagging, tr)
	}
	noticed := !e.moves && (e.units > 0 || !tr.global())
	tr.trail.changes = append(tr.trail.changes, change{s.now, key, e.new.item, noticed})
	if noticed {
		tr.trail.writes++
	}
}

// catchUp lets the writes that are older than the lag arrive, and forgets what they replaced.
func (s *store) catchUp() {
	if len(s.lagging) == 0 && s.settings.GSILag == 0 && s.settings.ReadLag == 0 {
		return
	}
	s.now = s.clock.now()
	s.lagging = slices.DeleteFunc(s.lagging, func(tr *tree) bool {
		changes, lag := tr.trail.changes, s.lagOf(tr)
		for ; len(changes) > 0 && s.now-changes[0].at >= lag; changes = changes[1:] {
			tr.arrive(changes[0])
			changes[0] = change{}
		}
		if tr.trail.changes = changes; len(changes) == 0 {
			tr.trail.changes = nil
		}
		return len(changes) == 0
	})
}

func (tr *tree) arrive(c change) {
	if c.noticed {
		tr.trail.writes--
	}
	switch earlier := &tr.trail.earlier; {
	case c.item != tr.settled().entries.get(c.key):
		earlier.set(c.key, c.item)
	case earlier.has(c.key):
		earlier.delete(c.key)
	}
}

// view is a tree as one read sees it.
type view struct {
	tree    *tree
	earlier *ordered // nil if the read sees the present
	pending int
}

func (s *store) viewOf(tr *tree, consistent bool) view {
	if s.catchUp(); consistent || len(tr.trail.changes) == 0 {
		return view{tree: tr}
	}
	return view{tr, &tr.trail.earlier, tr.trail.writes}
}

// get is for a table's own tree.
func (v view) get(key string) value.Item {
	if v.earlier != nil && v.earlier.has(key) {
		return v.earlier.get(key)
	}
	return v.tree.table.items[key]
}

// each merges the earlier images into the present ones.
func (v view) each(keys span, descending bool, visit func(key string, item value.Item) bool) {
	present := &v.tree.settled().entries
	if v.earlier == nil {
		present.each(keys, descending, visit)
		return
	}
	for wanted := true; wanted; {
		key, item := v.earlier.first(keys, descending)
		unchanged := keys
		if key != "" {
			unchanged = keys.before(key, descending)
		}
		present.each(unchanged, descending, func(key string, item value.Item) bool {
			wanted = visit(key, item)
			return wanted
		})
		wanted = wanted && key != "" && (item == "" || visit(key, item))
		keys = keys.after(key, descending)
	}
}
