package dynamo

import (
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/keyql/keyql/internal/backend"
)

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
		ExpressionAttributeNames: put.ExpressionAttributeNames, ExpressionAttributeValues: put.ExpressionAttributeValues,
		ReturnValues: image, ReturnConsumedCapacity: byIndex,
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

var returnValues = [...]types.ReturnValue{backend.NoImage: "", backend.OldImage: types.ReturnValueAllOld, backend.NewImage: types.ReturnValueAllNew}

func (*client) Accepts(w *backend.Write) bool {
	return expressible(w.Condition, w.Table) && fits(w.Condition, w.Args)
}
