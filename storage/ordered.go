package storage

import (
	"github.com/tidwall/buntdb"

	"github.com/keyql/keyql/value"
)

// ordered is an in-memory buntdb: items by key, in order. The zero ordered is empty.
//
// The store checks and logs a change before it makes it, so nothing is ever
// rolled back, and its own lock keeps readers out meanwhile. buntdb's calls then
// fail only if it is closed or misused, which would be a bug, so errors panic.
type ordered struct {
	db *buntdb.DB
	tx *buntdb.Tx // open for as long as db is
}

func must(err error) {
	if err != nil {
		panic("storage: buntdb: " + err.Error())
	}
}

func (o *ordered) transaction() *buntdb.Tx {
	if o.tx == nil {
		var err error
		o.db, err = buntdb.Open(":memory:")
		must(err)
		o.tx, err = o.db.Begin(true)
		must(err)
		must(o.tx.DeleteAll()) // after which a transaction keeps no list of changes to undo
	}
	return o.tx
}

// get returns "" if there is no such key.
func (o *ordered) get(key string) value.Item {
	item, err := o.transaction().Get(key)
	if err != buntdb.ErrNotFound { //nolint:errorlint // buntdb does not wrap
		must(err)
	}
	return value.Item(item)
}

func (o *ordered) has(key string) bool {
	_, err := o.transaction().Get(key)
	return err == nil
}

// first returns the first key of a span in one direction, or "".
func (o *ordered) first(s span, descending bool) (key string, item value.Item) {
	o.each(s, descending, func(k string, found value.Item) bool {
		key, item = k, found
		return false
	})
	return key, item
}

func (o *ordered) set(key string, item value.Item) {
	_, _, err := o.transaction().Set(key, string(item), nil)
	must(err)
}

func (o *ordered) delete(key string) {
	_, err := o.transaction().Delete(key)
	must(err)
}

// each visits the keys of a span until visit returns false. Visit must change nothing.
func (o *ordered) each(s span, descending bool, visit func(key string, item value.Item) bool) {
	if !descending {
		must(o.transaction().AscendGreaterOrEqual("", s.low, func(key, item string) bool {
			return key < s.high && visit(key, value.Item(item))
		}))
		return
	}
	must(o.transaction().DescendLessOrEqual("", s.high, func(key, item string) bool {
		return key == s.high || key >= s.low && visit(key, value.Item(item))
	}))
}

func (o *ordered) close() {
	if o.tx != nil {
		must(o.tx.Rollback()) // lest buntdb's timer keep the items alive
		must(o.db.Close())
		*o = ordered{}
	}
}
