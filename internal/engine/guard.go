package engine

import (
	"context"
	"slices"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/expr"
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

// sendable reports whether the write can be left to the service: whether that can test
// its condition, and the write is not sure to be refused should the condition hold, nor able to break a promise.
func (e *Engine) sendable(w *backend.Write) bool {
	return e.remote.Accepts(w) && checkLiterals(w) == nil && atStake(w) == nil
}

// checkLiterals refuses to set an index's key to a value that it cannot hold.
// A server may refuse that even where the condition is false, and the embedded store does not.
func checkLiterals(w *backend.Write) error {
	for _, action := range w.Update {
		if action.Verb == expr.Set && action.Value.Form == expr.Literal && len(action.Path.Steps) == 0 {
			if err := w.Table.CheckItem(w.Key(), w.Key().With(action.Path.Attribute, w.Args[action.Value.Slot])); err != nil {
				return err
			}
		}
	}
	return nil
}

// pin serves a write that is not sendable. It reads the item and tests the condition here. If
// that holds, it returns the write with another: that the attributes tested have not changed.
func (e *Engine) pin(ctx context.Context, w *backend.Write, usage *capacity.Usage) (backend.Write, error) {
	var page backend.Page
	if err := e.Get(ctx, pinRequest(w), &page, usage); err != nil {
		return backend.Write{}, err
	}
	if !w.Condition.Holds(page.Items[0], w.Args) {
		return backend.Write{}, w.ConditionFailed()
	}
	if err := checkLiterals(w); err != nil {
		return backend.Write{}, err
	}
	pinned, tested := *w, w.Condition.Attributes()
	if promised := atStake(w); promised != nil {
		if err := checkPromises(w, page.Items[0]); err != nil {
			return backend.Write{}, err
		}
		tested = slices.Compact(slices.Sorted(slices.Values(append(tested, promised...))))
	}
	pinned.Condition, pinned.Args = expr.Unchanged(page.Items[0], tested, slices.Clip(w.Args))
	if !e.remote.Accepts(&pinned) {
		return backend.Write{}, diag.New(diag.TooComplex, "the condition tests %d attributes, which is too many for one write in DynamoDB", len(tested))
	}
	return pinned, nil
}

func pinRequest(w *backend.Write) *backend.Get {
	lookup := backend.Lookup{Table: w.Table, Key: w.Table.Key.Values(nil, w.Item), Consistent: true}
	if atStake(w) == nil { // otherwise the update is tried on the whole item
		lookup.Attributes = w.Condition.Attributes()
	}
	return &backend.Get{Lookups: []backend.Lookup{lookup}}
}
