package engine

import (
	"cmp"
	"slices"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// Trust spares a promise its test on a remote table. The embedded store always knows whether one holds.
func (e *Engine) Trust(table string, p schema.Promise) {
	if e.remote != nil {
		e.remote.Trust(table, p)
	}
}

// atStake returns the attributes of the promises that an update could break, for all
// that can be told without its item. DynamoDB knows no promise, so that item must be read first.
func atStake(w *backend.Write) (attributes []string) {
	if !w.KeepPromises || w.Verb != backend.Update {
		return nil
	}
	for _, p := range w.Table.Promises() {
		if !surelyKeeps(w, p) {
			attributes = append(attributes, w.Table.Promised(p)...)
		}
	}
	return attributes
}

func surelyKeeps(w *backend.Write, p schema.Promise) bool {
	promised := w.Table.Promised(p)
	given, touched := w.Key(), false
	for _, action := range w.Update {
		name := action.Path.Attribute
		if len(action.Path.Steps) > 0 || !slices.Contains(promised, name) {
			continue
		}
		touched = true
		if action.Verb == expr.Set && action.Value.Form == expr.Literal {
			given = given.With(name, w.Args[action.Value.Slot])
		}
	}
	if w.Table.Breaks(given, p) {
		mayCreate := w.Condition.Holds("", w.Args)
		return !touched && !mayCreate
	}
	return !touched || !slices.ContainsFunc(promised, func(name string) bool { return given.Get(name).Missing() })
}

// checkPromises refuses an update that would make the stored item break a promise.
func checkPromises(w *backend.Write, stored value.Item) error {
	updated, err := w.Update.Apply(cmp.Or(stored, w.Key()), w.Args)
	if err != nil {
		return err
	}
	return w.Table.CheckPromises(stored, updated)
}
