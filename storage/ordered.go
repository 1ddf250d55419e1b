package storage

import (
	"errors"

	"github.com/tidwall/buntdb"
)

// ordered is an in-memory buntdb: values by key, in order. The zero ordered is empty, and opens its buntdb at the first set.
//
// The store checks and logs a change before it makes it, so nothing is ever
// rolled back, and the table's lock keeps readers out meanwhile. buntdb's calls then
// fail only if it is closed or misused, which would be a bug, so errors panic.
type ordered[V ~string] struct {
	db *buntdb.DB
	tx *buntdb.Tx // open for as long as db is
}

func must(err error) {
	if err != nil {
		panic("storage: buntdb: " + err.Error())
	}
}

func (o *ordered[V]) isOpen() bool { return o.tx != nil }

func (o *ordered[V]) open() {
	var err error
	o.db, err = buntdb.Open(":memory:")
	must(err)
	o.tx, err = o.db.Begin(true)
	must(err)
	// After DeleteAll a transaction keeps no list of changes to undo, which would hold every key ever set.
	must(o.tx.DeleteAll())
}

// first returns the first key of a span in one direction, or "".
func (o *ordered[V]) first(s span, way direction) (key string, v V) {
	o.each(s, way, func(k string, found V) bool {
		key, v = k, found
		return false
	})
	return key, v
}

func (o *ordered[V]) set(key string, v V) {
	if !o.isOpen() {
		o.open()
	}
	_, _, err := o.tx.Set(key, string(v), nil)
	must(err)
}

// delete does nothing if there is no such key.
func (o *ordered[V]) delete(key string) {
	if !o.isOpen() {
		return
	}
	if _, err := o.tx.Delete(key); !errors.Is(err, buntdb.ErrNotFound) {
		must(err)
	}
}

// setOrDelete takes the empty value to mean none.
func (o *ordered[V]) setOrDelete(key string, v V) {
	if v == "" {
		o.delete(key)
	} else {
		o.set(key, v)
	}
}

// each visits the keys of a span until visit returns false. Visit must change nothing.
func (o *ordered[V]) each(s span, way direction, visit func(key string, v V) bool) {
	switch {
	case !o.isOpen():
	case way == ascending:
		toTheEnd := s.high == allKeys.high // then no key need be fetched from memory
		must(o.tx.AscendGreaterOrEqual("", s.low, func(key, v string) bool {
			return (toTheEnd || key < s.high) && visit(key, V(v))
		}))
	default:
		must(o.tx.DescendLessOrEqual("", s.high, func(key, v string) bool {
			return key == s.high || key >= s.low && visit(key, V(v))
		}))
	}
}

func (o *ordered[V]) close() {
	if o.tx != nil {
		must(o.tx.Rollback()) // lest buntdb's timer keep the values alive
		must(o.db.Close())
		*o = ordered[V]{}
	}
}
