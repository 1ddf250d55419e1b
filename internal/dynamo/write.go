package dynamo

import (
	"context"
	"crypto/rand"
	"errors"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
)

// Write sends a transaction as one request, and other writes one after another.
func (c *client) Write(ctx context.Context, batch *backend.Batch, usage *capacity.Usage) ([]backend.Outcome, error) {
	outcomes := make([]backend.Outcome, batch.Len())
	if batch.Mode == backend.Transaction {
		return outcomes, c.transact(ctx, batch.Writes, outcomes, usage)
	}
	for i := range outcomes {
		var err error
		outcomes[i], err = c.send(ctx, new(batch.At(i)), batch.Return, usage)
		if err != nil && (outcomes[i].Status != backend.Failed || batch.Mode == backend.StopAtFailure) {
			return outcomes, backend.AboutItem(i, err)
		}
	}
	return outcomes, nil
}

// send makes one write. A condition that fails is both an outcome and an error.
func (c *client) send(ctx context.Context, w *backend.Write, image backend.Image, usage *capacity.Usage) (backend.Outcome, error) {
	if err := c.confirmKey(ctx, w); err != nil {
		return backend.Outcome{}, err
	}
	payer := account{usage: usage, table: w.Table.Name}
	returned, units, err := c.act(ctx, actionOf(w), returnValues[image], payer)
	c.noteWrite(w, err)
	if errors.Is(err, backend.ErrInDoubt) {
		return backend.Outcome{Status: backend.Unknown}, err
	}
	if exception(err) == conditionFailed {
		return backend.Outcome{Status: backend.Failed}, reworded(w.ConditionFailed(), err)
	}
	if err != nil {
		return backend.Outcome{}, err
	}
	payer.wrote(units)
	item, err := decodeItem(returned)
	if image == backend.OldImage {
		return backend.Outcome{Status: backend.Made, Old: item}, err
	}
	return backend.Outcome{Status: backend.Made, New: item}, err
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

func (c *client) transact(ctx context.Context, writes []backend.Write, outcomes []backend.Outcome, usage *capacity.Usage) error {
	if err := backend.CheckTransaction(writes); err != nil {
		return err
	}
	input := &dynamodb.TransactWriteItemsInput{ClientRequestToken: new(rand.Text()), ReturnConsumedCapacity: byIndex}
	for i := range writes {
		if err := c.confirmKey(ctx, &writes[i]); err != nil {
			return backend.AboutItem(i, err)
		}
		input.TransactItems = append(input.TransactItems, actionOf(&writes[i]))
	}
	payer := account{usage: usage, table: writes[0].Table.Name}
	output, err := call(ctx, c, c.api.TransactWriteItems, input, payer)
	for i := range writes {
		c.noteWrite(&writes[i], err)
	}
	if i, why := culprit(err); why != nil && i < len(writes) {
		outcomes[i].Status = backend.Failed
		if why.name == conditionFailed {
			return backend.AboutItem(i, reworded(writes[i].ConditionFailed(), why))
		}
		outcomes[i].Err = why.coded()
		return backend.AboutItem(i, outcomes[i].Err)
	}
	if exception(err) == invalid && !errors.Is(err, diag.TransactionInvalid) {
		return diag.New(diag.TransactionCancelled, "nothing was written, because of one write (DynamoDB: %w)", refusalIn(err))
	}
	if err != nil {
		return err
	}
	payer.wrote(pointers(output.ConsumedCapacity)...)
	for i := range outcomes {
		outcomes[i].Status = backend.Made
	}
	return nil
}
