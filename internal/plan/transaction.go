package plan

import (
	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
)

// NeedsKey is the refusal, in a transaction, of an access that is not by the table's key.
func (a *Access) NeedsKey() error {
	return diag.New(diag.TransactionInvalid, "in a transaction, WHERE must give the full key of %s: %s",
		a.Table.Owner(nil), quote.Names(schema.Names(a.Table.Key.Attributes))).
		WithHint("find the keys with a SELECT outside the transaction")
}

// CheckInTransaction refuses a change, whose condition gives so many keys, if no transaction can hold it.
func (c *Change) CheckInTransaction(keys int) error {
	switch {
	case c.Method != access.Get:
		return c.NeedsKey()
	case c.ReturnOld || c.ReturnNew:
		return diag.New(diag.TransactionInvalid, "a transaction returns no items, so it takes no RETURNING").
			WithHint("read them with SELECT after COMMIT")
	case keys == 0:
		return diag.New(diag.TransactionCancelled, "no key meets this condition, so the transaction cannot succeed")
	case c.Verb == CheckVerb && keys > 1:
		return diag.New(diag.TransactionInvalid, "EXISTS is about one item, and this gives %d keys", keys).
			WithHint("write an EXISTS for each")
	}
	return nil
}
