package dynamo

import (
	"context"
	"reflect"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

const maxGuarded = 100 // so many tests fit in one expression

// isInsert reports whether a write is a put on condition that its key is free.
func isInsert(w *backend.Write) bool {
	return w.Verb == backend.Put && reflect.DeepEqual(w.Condition, backend.ItemExists(w.Table).Negated())
}

// possibleKeys returns the attributes of a put's item that could be some table's key, the known partition key first.
func possibleKeys(w *backend.Write) []string {
	names := []string{w.Table.Key.Attributes[0].Name}
	for name, v := range w.Item.All() {
		keyKind := v.Kind() == value.KindString || v.Kind() == value.KindNumber || v.Kind() == value.KindBinary
		if keyKind && name != names[0] && len(name) <= schema.MaxKeyNameSize {
			names = append(names, name)
		}
	}
	return names
}

// widenedGuard returns the condition to send. The table may have been replaced since it was described, and an item
// in the way may then lack what we take for the key. But it has the true key, which is among the new item's attributes.
func widenedGuard(w *backend.Write) *expr.Condition {
	if !isInsert(w) {
		return w.Condition
	}
	names := possibleKeys(w)
	var tests []*expr.Condition
	for _, name := range names[:min(len(names), maxGuarded)] {
		tests = append(tests, expr.Has(name).Negated())
	}
	return expr.Join(expr.And, tests)
}

// confirmKey asks for the table's key again before an insert that is too wide for widenedGuard.
func (c *client) confirmKey(ctx context.Context, w *backend.Write) error {
	if !isInsert(w) || len(possibleKeys(w)) <= maxGuarded {
		return nil
	}
	k, err := c.refresh(ctx, w.Table.Name)
	if err != nil || k.table.Key.Equal(w.Table.Key) {
		return err
	}
	return diag.New(diag.Remote, "%s has been replaced by one with another key", w.Table.Owner(nil)).
		WithHint("keyql now knows the new key, which DESCRIBE shows")
}
