package executor

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// remainder is what a write to DynamoDB had not finished when it stopped.
type remainder struct {
	unsent  []value.Item // those that it is sure not to have written
	unknown []value.Item // those whose requests got no answer
}

// add files an item under what became of its write.
func (left *remainder) add(item value.Item, status backend.Status) {
	switch status {
	case backend.NotMade:
		left.unsent = append(left.unsent, item)
	case backend.Unknown:
		left.unknown = append(left.unknown, item)
	case backend.Made, backend.Failed:
	}
}

// halfDone adds to an error how far a remote statement had come, since there it is not atomic.
// If anything may have been written, the hint ends with what finish returns: how to do the rest.
func (r *run) halfDone(
	ctx context.Context, err error, table *schema.Table, unknown []value.Item, finish func() string,
) error {
	if !r.engine.IsRemote() {
		return err
	}
	err = orStopped(ctx, err)
	told := *diag.From(err, diag.Remote)
	told.Message += "; " + quote.Count(r.summary.Count, "item") + " had been " + r.summary.Verb
	if r.summary.Count > 0 {
		told.Message += ", and DynamoDB does not undo that"
	}
	if len(unknown) > 0 {
		told.Message += "; the fate of " + nameItems(table, unknown) + " is unknown"
	}
	if r.summary.Count > 0 || len(unknown) > 0 {
		if errors.Is(err, backend.ErrInDoubt) {
			told.Hint = "" // what follows says more
		}
		told.Hint = strings.TrimSpace(told.Hint + "\n" + finish())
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
