package dynamo

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/rules/capacity"
	"github.com/keyql/keyql/value"
)

func (c *client) Write(ctx context.Context, request *backend.Batch, usage *capacity.Usage) ([]backend.Change, error) {
	if request.Transaction {
		return c.transact(ctx, request.Writes, usage)
	}
	if err := checkWrites(request.Writes); err != nil {
		return nil, err
	}
	// Rows of VALUES go one by one, so that a failure leaves exactly those before it.
	made := make([]*backend.Change, len(request.Writes))
	write := func(i int, usage *capacity.Usage) (err error) {
		made[i], err = c.write(ctx, &request.Writes[i], imageOf(request), usage)
		return about(i, err)
	}
	var err error
	if len(made) > 0 && puts(&request.Writes[0]) {
		for i := 0; err == nil && i < len(made); i++ {
			err = write(i, usage)
		}
	} else {
		err = together(len(made), usage, write)
	}
	var changes []backend.Change
	for _, change := range made {
		if change != nil {
			changes = append(changes, *change)
		}
	}
	return changes, err
}

func puts(w *backend.Write) bool { return w.Verb == backend.Insert || w.Verb == backend.Replace }

func about(position int, err error) error {
	if err == nil {
		return nil
	}
	return &backend.ItemError{Position: position, Err: err}
}

// checkWrites refuses, before any is sent, writes of which one is sure to fail.
func checkWrites(writes []backend.Write) error {
	inserted := map[value.Item]bool{}
	for i := range writes {
		w := &writes[i]
		err := w.Table.CheckKey(w.Item)
		if puts(w) {
			err = w.Table.CheckItem("", w.Item)
		}
		if key := w.Table.Key.Of(w.Item); err == nil && w.Verb == backend.Insert {
			if inserted[key] {
				err = backend.Duplicate(w.Table, w.Item)
			}
			inserted[key] = true
		}
		if err != nil {
			return about(i, err)
		}
	}
	return nil
}

// write makes one write. It returns nil for an Update or a Delete that matches nothing.
func (c *client) write(ctx context.Context, w *backend.Write, image types.ReturnValue, usage *capacity.Usage) (*backend.Change, error) {
	if sendable(w) {
		return c.send(ctx, w, image, usage)
	}
	for range refusedAttempts {
		pinned, err := c.pin(ctx, w, usage)
		if pinned == nil {
			return nil, err
		}
		if change, err := c.send(ctx, pinned, image, usage); change != nil || err != nil {
			return change, err
		}
	}
	return nil, diag.New(diag.Remote, "the item %.200s keeps changing while its condition is tested", w.Item)
}

func (c *client) send(ctx context.Context, w *backend.Write, image types.ReturnValue, usage *capacity.Usage) (*backend.Change, error) {
	payer := account{usage: usage, table: w.Table.Name}
	returned, units, err := c.act(ctx, actionOf(w), image, payer)
	switch failed := exception(err) == conditionFailed; {
	case failed && w.Verb == backend.Insert:
		return nil, reworded(backend.Duplicate(w.Table, w.Item), err)
	case failed:
		return nil, nil
	case err != nil:
		return nil, err
	}
	payer.wrote(units)
	item, err := decodeItem(returned)
	if image == types.ReturnValueAllOld {
		return &backend.Change{Old: item}, err
	}
	return &backend.Change{New: item}, err
}

func (c *client) act(ctx context.Context, action types.TransactWriteItem, image types.ReturnValue, payer account) (wireItem, *types.ConsumedCapacity, error) {
	switch {
	case action.Update != nil:
		output, err := call(ctx, c, c.api.UpdateItem, updateInput(action.Update, image), payer)
		if err != nil {
			return nil, nil, err
		}
		return output.Attributes, output.ConsumedCapacity, nil
	case action.Delete != nil:
		output, err := call(ctx, c, c.api.DeleteItem, deleteInput(action.Delete, image), payer)
		if err != nil {
			return nil, nil, err
		}
		return output.Attributes, output.ConsumedCapacity, nil
	}
	output, err := call(ctx, c, c.api.PutItem, putInput(action.Put, image), payer)
	if err != nil {
		return nil, nil, err
	}
	return output.Attributes, output.ConsumedCapacity, nil
}

func (c *client) transact(ctx context.Context, writes []backend.Write, usage *capacity.Usage) ([]backend.Change, error) {
	err := backend.CheckTransaction(writes)
	if err != nil {
		return nil, err
	}
	input := &dynamodb.TransactWriteItemsInput{ClientRequestToken: new(rand.Text()), ReturnConsumedCapacity: byIndex}
	for i := range writes {
		w := &writes[i]
		if !sendable(w) {
			if w, err = c.pin(ctx, w, usage); w == nil {
				return nil, about(i, cmp.Or(err, backend.NoMatch(&writes[i])))
			}
		}
		input.TransactItems = append(input.TransactItems, actionOf(w))
	}
	payer := account{usage: usage, table: writes[0].Table.Name}
	output, err := call(ctx, c, c.api.TransactWriteItems, input, payer)
	if i, why := culprit(err); why != nil && i < len(writes) {
		return nil, about(i, cancelledBy(&writes[i], why))
	}
	if exception(err) == invalid && !errors.Is(err, diag.TransactionInvalid) {
		return nil, diag.New(diag.TransactionCancelled, "nothing was written, because of one write (DynamoDB: %w)", refusalIn(err))
	}
	if err != nil {
		return nil, err
	}
	payer.wrote(pointers(output.ConsumedCapacity)...)
	return make([]backend.Change, len(writes)), nil
}

func cancelledBy(w *backend.Write, why *refusal) error {
	switch {
	case why.name != conditionFailed:
		return why.coded()
	case w.Verb == backend.Insert:
		return reworded(backend.Duplicate(w.Table, w.Item), why)
	}
	return reworded(backend.NoMatch(w), why)
}
