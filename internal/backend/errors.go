package backend

import (
	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// ItemError is an error about one of many items.
type ItemError struct {
	Position int // the index of a Write in its Batch, or the Line of a Row
	Err      error
}

func (e *ItemError) Error() string { return e.Err.Error() }

func (e *ItemError) Unwrap() error { return e.Err }

// Duplicate is the error for an Insert whose key is taken.
func Duplicate(table *schema.Table, item value.Item) error {
	return diag.New(diag.DuplicateKey, "%s already has an item with the key %.200s", table.Owner(nil), table.Key.Of(item)).
		WithHint("INSERT never overwrites; REPLACE INTO %s does", quote.Name(table.Name))
}

// DuplicateRow is the error for a loaded row whose key is taken: by the row on an
// earlier line or, if that is 0, by an item in the table.
func DuplicateRow(table *schema.Table, item value.Item, earlierLine int) error {
	err := diag.From(Duplicate(table, item), diag.DuplicateKey)
	if earlierLine > 0 {
		err = diag.New(diag.DuplicateKey, "line %d has the same key, %.200s", earlierLine, table.Key.Of(item))
	}
	return err.WithHint("end the statement with REPLACE to let the later item win")
}

// NoMatch is the error for an Update or a Delete, in a transaction, that matches nothing.
func NoMatch(write *Write) error {
	return diag.New(diag.TransactionCancelled, "%s has no item %.200s that meets the condition", write.Table.Owner(nil), write.Item)
}

// DynamoDB's limits on one write transaction.
const (
	maxTransactionWrites = 100
	maxTransactionBytes  = 4 << 20
)

// CheckTransaction refuses writes that cannot be one transaction.
func CheckTransaction(writes []Write) error {
	if len(writes) > maxTransactionWrites {
		return diag.New(diag.TransactionInvalid, "a transaction writes at most %d items", maxTransactionWrites)
	}
	type target struct {
		table string
		key   value.Item
	}
	seen, bytes := map[target]bool{}, 0
	for _, w := range writes {
		item := target{w.Table.Name, w.Table.Key.Of(w.Item)}
		if seen[item] {
			return diag.New(diag.TransactionInvalid, "a transaction can write the item %.200s of %s only once", item.key, w.Table.Owner(nil)).
				WithHint("make both changes in one statement")
		}
		seen[item] = true
		bytes += w.Item.Size()
		for _, arg := range w.Args {
			bytes += arg.Size()
		}
	}
	if bytes > maxTransactionBytes {
		return diag.New(diag.TransactionInvalid, "a transaction sends at most %d MB", maxTransactionBytes>>20)
	}
	return nil
}
