package dynamo

import (
	"context"
	"crypto/rand"
	"errors"
	"reflect"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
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
func (c *client) send(
	ctx context.Context, w *backend.Write, image backend.Image, usage *capacity.Usage,
) (backend.Outcome, error) {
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

func (c *client) act(
	ctx context.Context, action types.TransactWriteItem, image types.ReturnValue, payer account,
) (wireItem, *types.ConsumedCapacity, error) {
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

func (c *client) transact(
	ctx context.Context, writes []backend.Write, outcomes []backend.Outcome, usage *capacity.Usage,
) error {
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
		return diag.New(diag.TransactionCancelled, "nothing was written, because of one write (DynamoDB: %w)",
			refusalIn(err))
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

// actionOf returns a write as a part of a transaction. The requests for a single write are made from that.
func actionOf(w *backend.Write) (action types.TransactWriteItem) {
	p := placeholders{args: w.Args}
	table, key, guard := &w.Table.Name, encodeItem(w.Key()), p.optional(widenedGuard(w))
	switch w.Verb {
	case backend.Update:
		update := p.update(w.Update)
		action.Update = &types.Update{
			TableName: table, Key: key, UpdateExpression: &update, ConditionExpression: guard,
			ExpressionAttributeNames: p.names, ExpressionAttributeValues: p.values,
		}
	case backend.Delete:
		action.Delete = &types.Delete{
			TableName: table, Key: key, ConditionExpression: guard,
			ExpressionAttributeNames: p.names, ExpressionAttributeValues: p.values,
		}
	case backend.Check:
		action.ConditionCheck = &types.ConditionCheck{
			TableName: table, Key: key, ConditionExpression: guard,
			ExpressionAttributeNames: p.names, ExpressionAttributeValues: p.values,
		}
	case backend.Put:
		action.Put = &types.Put{
			TableName: table, Item: encodeItem(w.Item), ConditionExpression: guard,
			ExpressionAttributeNames: p.names, ExpressionAttributeValues: p.values,
		}
	}
	return action
}

func putInput(put *types.Put, image types.ReturnValue) *dynamodb.PutItemInput {
	return &dynamodb.PutItemInput{
		TableName: put.TableName, Item: put.Item, ConditionExpression: put.ConditionExpression,
		ExpressionAttributeNames:  put.ExpressionAttributeNames,
		ExpressionAttributeValues: put.ExpressionAttributeValues,
		ReturnValues:              image, ReturnConsumedCapacity: byIndex,
	}
}

func updateInput(u *types.Update, image types.ReturnValue) *dynamodb.UpdateItemInput {
	return &dynamodb.UpdateItemInput{
		TableName: u.TableName, Key: u.Key, UpdateExpression: u.UpdateExpression,
		ConditionExpression:      u.ConditionExpression,
		ExpressionAttributeNames: u.ExpressionAttributeNames, ExpressionAttributeValues: u.ExpressionAttributeValues,
		ReturnValues: image, ReturnConsumedCapacity: byIndex,
	}
}

func deleteInput(d *types.Delete, image types.ReturnValue) *dynamodb.DeleteItemInput {
	return &dynamodb.DeleteItemInput{
		TableName: d.TableName, Key: d.Key, ConditionExpression: d.ConditionExpression,
		ExpressionAttributeNames: d.ExpressionAttributeNames, ExpressionAttributeValues: d.ExpressionAttributeValues,
		ReturnValues: image, ReturnConsumedCapacity: byIndex,
	}
}

var returnValues = [...]types.ReturnValue{
	backend.NoImage: "", backend.OldImage: types.ReturnValueAllOld, backend.NewImage: types.ReturnValueAllNew,
}

func (*client) Accepts(w *backend.Write) bool {
	return expressible(w.Condition, w.Table) && fits(w.Condition, w.Args)
}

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
