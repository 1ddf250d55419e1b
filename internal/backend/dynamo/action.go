package dynamo

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/rules/capacity"
	"github.com/keyql/keyql/internal/rules/expr"
	"github.com/keyql/keyql/value"
)

func stored(attribute string) expr.Operand {
	return expr.Operand{Form: expr.Stored, Path: expr.Path{Attribute: attribute}}
}

func exists(attribute string) *expr.Condition {
	return &expr.Condition{Op: expr.Exists, Operands: []expr.Operand{stored(attribute)}}
}

func lacks(attribute string) *expr.Condition {
	return &expr.Condition{Op: expr.Not, Terms: []*expr.Condition{exists(attribute)}}
}

// guardOf returns the condition under which the server is to make a write, which is
// what keeps an Insert from overwriting and an Update from creating.
func guardOf(w *backend.Write) *expr.Condition {
	key := w.Table.Key
	switch w.Verb {
	case backend.Insert:
		return lacks(key.Attributes[0].Name)
	case backend.Replace:
		return nil
	}
	terms := []*expr.Condition{exists(key.Attributes[0].Name)}
	for _, term := range w.Condition.Split(expr.And) {
		// What the key alone settles need not be sent, such as a long IN that found the item.
		beyondKey := slices.ContainsFunc(term.Attributes(), func(name string) bool { return !key.Has(name) })
		if beyondKey || !term.Holds(w.Item, w.Args) {
			terms = append(terms, term)
		}
	}
	return expr.Join(expr.And, terms)
}

// sendable reports whether the write can be left to the server: whether that can test
// its condition, and the write is not sure to be refused should the condition hold.
func sendable(w *backend.Write) bool {
	guard := guardOf(w)
	return expressible(guard, w.Table) && fits(guard, w.Args) && checkLiterals(w) == nil
}

// checkLiterals refuses to set an index's key to a value that it cannot hold. A server may refuse
// that before it tests the condition, but a write that matches nothing must not fail.
func checkLiterals(w *backend.Write) error {
	for _, action := range w.Update {
		if action.Verb == expr.Set && action.Value.Form == expr.Literal && len(action.Path.Steps) == 0 {
			if err := w.Table.CheckItem(w.Item, w.Item.With(action.Path.Attribute, w.Args[action.Value.Slot])); err != nil {
				return err
			}
		}
	}
	return nil
}

// pin serves a write that is not sendable. It reads the item and tests the condition here. If
// that holds, it returns the write with another: that the attributes tested have not changed.
func (c *client) pin(ctx context.Context, w *backend.Write, usage *capacity.Usage) (*backend.Write, error) {
	var page backend.Page
	if err := c.Get(ctx, pinRequest(w), &page, usage); err != nil || len(page.Items) == 0 || !w.Condition.Holds(page.Items[0], w.Args) {
		return nil, err
	}
	if err := checkLiterals(w); err != nil {
		return nil, err
	}
	pinned := *w
	pinned.Args = slices.Clone(w.Args)
	var terms []*expr.Condition
	for _, name := range w.Condition.Attributes() {
		term := lacks(name)
		if v := page.Items[0].Get(name); !v.Missing() {
			term = &expr.Condition{Op: expr.Equal, Operands: []expr.Operand{stored(name), {Form: expr.Literal, Slot: len(pinned.Args)}}}
			pinned.Args = append(pinned.Args, v)
		}
		terms = append(terms, term)
	}
	if pinned.Condition = expr.Join(expr.And, terms); !sendable(&pinned) {
		return nil, diag.New(diag.TooComplex, "the condition tests %d attributes, which is too many for one write in DynamoDB", len(terms))
	}
	return &pinned, nil
}

func pinRequest(w *backend.Write) *backend.Get {
	return &backend.Get{
		Table: w.Table, Keys: [][]value.Value{w.Table.Key.Values(nil, w.Item)}, Consistent: true,
		Attributes: append(w.Condition.Attributes(), w.Table.Key.Attributes[0].Name),
	}
}

// actionOf returns a write as a part of a transaction. The requests for a single write are made from that.
func actionOf(w *backend.Write) (action types.TransactWriteItem) {
	p := placeholders{args: w.Args}
	table, item, guard := &w.Table.Name, encodeItem(w.Item), p.optional(guardOf(w))
	switch w.Verb {
	case backend.Update:
		update := p.update(w.Update)
		action.Update = &types.Update{
			TableName: table, Key: item, UpdateExpression: &update, ConditionExpression: guard,
			ExpressionAttributeNames: p.names, ExpressionAttributeValues: p.values,
		}
	case backend.Delete:
		action.Delete = &types.Delete{
			TableName: table, Key: item, ConditionExpression: guard,
			ExpressionAttributeNames: p.names, ExpressionAttributeValues: p.values,
		}
	default:
		action.Put = &types.Put{TableName: table, Item: item, ConditionExpression: guard, ExpressionAttributeNames: p.names}
	}
	return action
}

func putInput(put *types.Put, image types.ReturnValue) *dynamodb.PutItemInput {
	return &dynamodb.PutItemInput{
		TableName: put.TableName, Item: put.Item, ConditionExpression: put.ConditionExpression,
		ExpressionAttributeNames: put.ExpressionAttributeNames, ReturnValues: image, ReturnConsumedCapacity: byIndex,
	}
}

func updateInput(u *types.Update, image types.ReturnValue) *dynamodb.UpdateItemInput {
	return &dynamodb.UpdateItemInput{
		TableName: u.TableName, Key: u.Key, UpdateExpression: u.UpdateExpression, ConditionExpression: u.ConditionExpression,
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

// imageOf says which form of the item a write is to return. DynamoDB returns only one.
func imageOf(batch *backend.Batch) types.ReturnValue {
	switch {
	case batch.WantOld:
		return types.ReturnValueAllOld
	case batch.WantNew:
		return types.ReturnValueAllNew
	}
	return ""
}
