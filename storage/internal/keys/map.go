package keys

import (
	"errors"

	"github.com/tidwall/buntdb"
)

// Map is an in-memory buntdb: values by key, in order. The zero Map is empty, and opens its buntdb at the first Set.
//
// The store checks and logs a change before it makes it, so nothing is ever
// rolled back, and the table's lock keeps readers out meanwhile. buntdb's calls then
// fail only if it is closed or misused, which would be a bug, so errors panic.
type Map[V ~string] struct {
	db *buntdb.DB
	tx *buntdb.Tx // open for as long as db is
}

func must(err error) {
	if err != nil {
		panic("storage: buntdb: " + err.Error())
	}
}

func (m *Map[V]) isOpen() bool { return m.tx != nil }

func (m *Map[V]) open() {
	var err error
	m.db, err = buntdb.Open(":memory:")
	must(err)
	m.tx, err = m.db.Begin(true)
	must(err)
	// After DeleteAll a transaction keeps no list of changes to undo, which would hold every key ever set.
	must(m.tx.DeleteAll())
}

// First returns the first key of a span in one direction, or "".
func (m *Map[V]) First(s Span, dir Direction) (key string, v V) {
	m.Each(s, dir, func(k string, found V) bool {
		key, v = k, found
		return false
	})
	return key, v
}

// Set stores a value, in place of any with the same key.
func (m *Map[V]) Set(key string, v V) {
	if !m.isOpen() {
		m.open()
	}
	_, _, err := m.tx.Set(key, string(v), nil)
	must(err)
}

// Delete does nothing if there is no such key.
func (m *Map[V]) Delete(key string) {
	if !m.isOpen() {
		return
	}
	if _, err := m.tx.Delete(key); !errors.Is(err, buntdb.ErrNotFound) {
		must(err)
	}
}

// SetOrDelete takes the empty value to mean none.
func (m *Map[V]) SetOrDelete(key string, v V) {
	if v == "" {
		m.Delete(key)
	} else {
		m.Set(key, v)
	}
}

// Each visits the keys of a span until visit returns false. Visit must change nothing.
func (m *Map[V]) Each(s Span, dir Direction, visit func(key string, v V) bool) {
	switch {
	case !m.isOpen():
	case dir == Ascending:
		toTheEnd := s.High == All.High // then no key need be fetched from memory
		must(m.tx.AscendGreaterOrEqual("", s.Low, func(key, v string) bool {
			return (toTheEnd || key < s.High) && visit(key, V(v))
		}))
	default:
		must(m.tx.DescendLessOrEqual("", s.High, func(key, v string) bool {
			return key == s.High || key >= s.Low && visit(key, V(v))
		}))
	}
}

// Clone returns a map of its own, which shares the bytes of the keys and values.
func (m *Map[V]) Clone() (clone Map[V]) {
	m.Each(All, Ascending, func(key string, v V) bool {
		clone.Set(key, v)
		return true
	})
	return clone
}

// Close empties the map, and releases its buntdb.
func (m *Map[V]) Close() {
	if m.tx != nil {
		must(m.tx.Rollback()) // or buntdb's timer would keep the values alive
		must(m.db.Close())
		*m = Map[V]{}
	}
}
