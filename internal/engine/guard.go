package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// withoutSettledTests returns as much of a write's condition as must be sent. If it asks first that the item
// exist, what the key alone settles is left out, such as a long IN that found the item.
func withoutSettledTests(w *backend.Write) *expr.Condition {
	terms, key := w.Condition.Split(expr.And), w.Table.Key
	if len(terms) == 0 || terms[0].Op != expr.Exists {
		return w.Condition
	}
	settled := func(term *expr.Condition) bool {
		beyondKey := slices.ContainsFunc(term.Attributes(), func(name string) bool { return !key.Has(name) })
		return term != terms[0] && !beyondKey && term.Holds(w.Item, w.Args)
	}
	return expr.Join(expr.And, slices.DeleteFunc(slices.Clone(terms), settled))
}

// sendable reports whether DynamoDB can be given the write as it is: it can test the condition,
// the literals fit the index keys, and no promise can be broken.
func (e *Engine) sendable(w *backend.Write) bool {
	return e.remote.Accepts(w) && checkLiterals(w) == nil && promisedAtRisk(w) == nil
}

// checkLiterals refuses to set an index's key to a value that it cannot hold.
// A server may refuse that even where the condition is false, and the embedded store does not.
func checkLiterals(w *backend.Write) error {
	for _, action := range w.Update {
		if action.Verb == expr.Set && action.Value.Form == expr.Literal && len(action.Path.Steps) == 0 {
			updated := w.Key().With(action.Path.Attribute, w.Args[action.Value.Slot])
			if err := w.Table.CheckItem(w.Key(), updated); err != nil {
				return err
			}
		}
	}
	return nil
}

// guard makes a write sendable by optimistic locking. It reads the item and tests the condition here.
// If that holds, it returns the write with a new condition: that the attributes tested have not changed.
func (e *Engine) guard(ctx context.Context, w *backend.Write, usage *capacity.Usage) (backend.Write, error) {
	var page backend.Page
	if err := e.Get(ctx, guardRead(w), &page, usage); err != nil {
		return backend.Write{}, err
	}
	if !w.Condition.Holds(page.Items[0], w.Args) {
		return backend.Write{}, w.ConditionFailed()
	}
	if err := checkLiterals(w); err != nil {
		return backend.Write{}, err
	}
	guarded, tested := *w, w.Condition.Attributes()
	if promised := promisedAtRisk(w); promised != nil {
		if err := checkPromises(w, page.Items[0]); err != nil {
			return backend.Write{}, err
		}
		tested = slices.Compact(slices.Sorted(slices.Values(append(tested, promised...))))
	}
	guarded.Condition, guarded.Args = expr.Unchanged(page.Items[0], tested, slices.Clip(w.Args))
	if !e.remote.Accepts(&guarded) {
		return backend.Write{}, diag.New(diag.TooComplex,
			"the condition tests %d attributes, which is too many for one write in DynamoDB", len(tested))
	}
	return guarded, nil
}

func guardRead(w *backend.Write) *backend.Get {
	lookup := backend.Lookup{Table: w.Table, Key: w.Table.Key.Values(nil, w.Item), Consistent: true}
	if promisedAtRisk(w) == nil { // otherwise the update is tried on the whole item
		lookup.Attributes = w.Condition.Attributes()
	}
	return &backend.Get{Lookups: []backend.Lookup{lookup}}
}

// promisedAtRisk returns the attributes of the promises that an update may break, judging without its item.
// DynamoDB enforces no promise, so if there are any the item must be read first.
func promisedAtRisk(w *backend.Write) (attributes []string) {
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

// surelyKeeps reports whether an update keeps a promise whatever its item holds.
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
