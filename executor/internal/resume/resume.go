// Package resume says how to finish a write that stopped. On DynamoDB a statement is not atomic, so its error
// tells how far it had come, and its hint has the statements that write only the rest.
package resume

import (
	"errors"
	"fmt"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// Remainder is what a write to DynamoDB had not finished when it stopped.
type Remainder struct {
	Unsent  []value.Item // those that it is sure not to have written
	Unknown []value.Item // those whose requests got no answer
}

// Add lists an item by what became of its write.
func (left *Remainder) Add(item value.Item, status backend.Status) {
	switch status {
	case backend.NotMade:
		left.Unsent = append(left.Unsent, item)
	case backend.Unknown:
		left.Unknown = append(left.Unknown, item)
	case backend.Made, backend.Failed:
	}
}

// OfLoad returns what a load that stopped had taken and not stored.
func OfLoad(unfinished []backend.UnfinishedRow) (left Remainder) {
	for _, row := range unfinished {
		left.Add(row.Item, row.Status)
	}
	return left
}

// Stop is how far a statement had come when it stopped.
type Stop struct {
	Table   *schema.Table
	Written int
	Verb    string        // in the past tense
	Unknown []value.Item  // as in a Remainder
	Finish  func() string // says how to do the rest; it is called only if something may have been written
}

// Explain returns the error that stopped the statement, with how far that had come and how to do the rest.
func (s Stop) Explain(err error) error {
	told := *diag.From(err, diag.Remote)
	told.Message += "; " + quote.Count(s.Written, "item") + " had been " + s.Verb
	if s.Written > 0 {
		told.Message += ", and DynamoDB does not undo that"
	}
	if len(s.Unknown) > 0 {
		told.Message += "; the fate of " + nameItems(s.Table, s.Unknown) + " is unknown"
	}
	if s.Written > 0 || len(s.Unknown) > 0 {
		if errors.Is(err, backend.ErrInDoubt) {
			told.Hint = "" // what follows says more
		}
		told.Hint = strings.TrimSpace(told.Hint + "\n" + s.Finish())
	}
	if failed, ok := errors.AsType[*backend.ItemError](err); ok {
		return &backend.ItemError{Position: failed.Position, Err: &told}
	}
	return &told
}

// nameItems names as many as can be in flight singly. The hint has all of a batch.
func nameItems(table *schema.Table, items []value.Item) string {
	var keys []string
	for _, item := range items[:min(len(items), backend.Workers)] {
		keys = append(keys, fmt.Sprintf("%.200s", table.Key.Of(item)))
	}
	if more := len(items) - len(keys); more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(keys, ", "), more)
	}
	return strings.Join(keys, ", ")
}

// toFinish words the statements that do the rest, each on a line of its own.
func toFinish(statements []string) string {
	if len(statements) == 0 {
		return "no other item is left to write"
	}
	return "to write only the rest:\n" + strings.Join(statements, "\n")
}
