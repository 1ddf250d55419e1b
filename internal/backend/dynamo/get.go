package dynamo

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/rules/capacity"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// withNames returns a list of attributes with more in it. Nil, which stands for all, stays nil.
func withNames(attributes []string, more ...string) []string {
	if attributes == nil {
		return nil
	}
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(attributes, more))))
}

func keysAndAttributes(request *backend.Get) types.KeysAndAttributes {
	var p placeholders
	wanted := types.KeysAndAttributes{
		ProjectionExpression: p.projection(withNames(request.Attributes, schema.Names(request.Table.Key.Attributes)...)),
		ConsistentRead:       flag(request.Consistent),
	}
	wanted.ExpressionAttributeNames = p.names
	for _, key := range request.Keys {
		wanted.Keys = append(wanted.Keys, encodeItem(request.Table.Key.Item(key)))
	}
	return wanted
}

// flag leaves a false flag out of its request.
func flag(set bool) *bool {
	if !set {
		return nil
	}
	return &set
}

func getInput(request *backend.Get) *dynamodb.GetItemInput {
	wanted := keysAndAttributes(request)
	return &dynamodb.GetItemInput{
		TableName: &request.Table.Name, Key: wanted.Keys[0], ConsistentRead: wanted.ConsistentRead, ReturnConsumedCapacity: byIndex,
		ProjectionExpression: wanted.ProjectionExpression, ExpressionAttributeNames: wanted.ExpressionAttributeNames,
	}
}

func (c *client) Get(ctx context.Context, request *backend.Get, page *backend.Page, usage *capacity.Usage) error {
	page.Reset()
	answers, err := c.getAll(ctx, request, account{usage: usage, table: request.Table.Name})
	if err != nil {
		return err
	}
	// A batch comes back in any order.
	found := map[value.Item]value.Item{}
	for _, answer := range answers {
		item, err := decodeItem(answer)
		if err != nil {
			return err
		}
		found[request.Table.Key.Of(item)] = item
	}
	for _, key := range request.Keys {
		if item, ok := found[request.Table.Key.Item(key)]; ok {
			page.Items = append(page.Items, item)
		}
	}
	page.Read = len(page.Items)
	return nil
}

func (c *client) getAll(ctx context.Context, request *backend.Get, payer account) (answers []wireItem, err error) {
	if len(request.Keys) == 1 {
		output, err := call(ctx, c, c.api.GetItem, getInput(request), payer)
		if err != nil {
			return nil, err
		}
		payer.read(output.ConsumedCapacity)
		return []wireItem{output.Item}, nil
	}
	table, wanted := request.Table.Name, keysAndAttributes(request)
	err = drain(ctx, len(wanted.Keys), payer, func() (int, error) {
		input := &dynamodb.BatchGetItemInput{RequestItems: map[string]types.KeysAndAttributes{table: wanted}, ReturnConsumedCapacity: byIndex}
		output, err := call(ctx, c, c.api.BatchGetItem, input, payer)
		if err != nil {
			return 0, err
		}
		payer.read(pointers(output.ConsumedCapacity)...)
		answers, wanted.Keys = append(answers, output.Responses[table]...), output.UnprocessedKeys[table].Keys
		return len(wanted.Keys), nil
	})
	return answers, err
}
