package dynamo

import (
	"context"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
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

// flag leaves a false flag out of its request.
func flag(set bool) *bool {
	if !set {
		return nil
	}
	return &set
}

// keysAndAttributes is for lookups in one table.
func keysAndAttributes(lookups ...backend.Lookup) types.KeysAndAttributes {
	var p placeholders
	first := lookups[0]
	wanted := types.KeysAndAttributes{
		ProjectionExpression: p.projection(withNames(first.Attributes, schema.Names(first.Table.Key.Attributes)...)),
		ConsistentRead:       flag(first.Consistent),
	}
	wanted.ExpressionAttributeNames = p.names
	for _, lookup := range lookups {
		wanted.Keys = append(wanted.Keys, encodeItem(lookup.Table.Key.Item(lookup.Key)))
	}
	return wanted
}

func getInput(lookup backend.Lookup) *dynamodb.GetItemInput {
	wanted := keysAndAttributes(lookup)
	return &dynamodb.GetItemInput{
		TableName: &lookup.Table.Name, Key: wanted.Keys[0], ConsistentRead: wanted.ConsistentRead,
		ReturnConsumedCapacity: byIndex,
		ProjectionExpression:   wanted.ProjectionExpression, ExpressionAttributeNames: wanted.ExpressionAttributeNames,
	}
}

func (c *client) Get(ctx context.Context, request *backend.Get, page *backend.Page, usage *capacity.Usage) error {
	page.Reset()
	get := c.getBatch
	switch {
	case request.Transaction:
		get = c.getAtOnce
	case len(request.Lookups) == 1:
		get = c.getOne
	}
	items, err := get(ctx, request.Lookups, account{usage: usage, table: request.Lookups[0].Table.Name})
	for _, item := range items {
		page.Items = append(page.Items, item)
		if item != "" {
			page.Read++
		}
	}
	return err
}

func (c *client) getOne(ctx context.Context, lookups []backend.Lookup, payer account) ([]value.Item, error) {
	output, err := call(ctx, c, c.api.GetItem, getInput(lookups[0]), payer)
	if err != nil {
		return nil, err
	}
	payer.read(output.ConsumedCapacity)
	item, err := decodeItem(output.Item)
	return []value.Item{item}, err
}

func (c *client) getAtOnce(ctx context.Context, lookups []backend.Lookup, payer account) ([]value.Item, error) {
	input := &dynamodb.TransactGetItemsInput{ReturnConsumedCapacity: byIndex}
	for _, lookup := range lookups {
		get := getInput(lookup)
		input.TransactItems = append(input.TransactItems, types.TransactGetItem{Get: &types.Get{
			TableName: get.TableName, Key: get.Key, ProjectionExpression: get.ProjectionExpression,
			ExpressionAttributeNames: get.ExpressionAttributeNames,
		}})
	}
	output, err := call(ctx, c, c.api.TransactGetItems, input, payer)
	if err != nil {
		return nil, err
	}
	payer.read(pointers(output.ConsumedCapacity)...)
	items := make([]value.Item, len(lookups))
	for i := 0; err == nil && i < min(len(items), len(output.Responses)); i++ {
		items[i], err = decodeItem(output.Responses[i].Item)
	}
	return items, err
}

func (c *client) getBatch(ctx context.Context, lookups []backend.Lookup, payer account) ([]value.Item, error) {
	byTable := map[string][]backend.Lookup{}
	for _, lookup := range lookups {
		byTable[lookup.Table.Name] = append(byTable[lookup.Table.Name], lookup)
	}
	wanted, answers := map[string]types.KeysAndAttributes{}, map[string][]wireItem{}
	for table, own := range byTable {
		wanted[table] = keysAndAttributes(own...)
	}
	err := drain(ctx, len(lookups), payer, func() (left int, err error) {
		output, err := call(ctx, c, c.api.BatchGetItem, &dynamodb.BatchGetItemInput{
			RequestItems: wanted, ReturnConsumedCapacity: byIndex,
		}, payer)
		if err != nil {
			return 0, err
		}
		payer.read(pointers(output.ConsumedCapacity)...)
		for table, request := range wanted {
			answers[table] = append(answers[table], entryFor(output.Responses, table, wanted)...)
			request.Keys = entryFor(output.UnprocessedKeys, table, wanted).Keys
			wanted[table] = request
			left += len(request.Keys)
		}
		maps.DeleteFunc(wanted, func(_ string, request types.KeysAndAttributes) bool { return len(request.Keys) == 0 })
		return left, nil
	})
	if err != nil {
		return nil, err
	}
	return inOrderOf(lookups, answers)
}

// inOrderOf matches a batch's answers, which come in any order, with its lookups.
func inOrderOf(lookups []backend.Lookup, answers map[string][]wireItem) ([]value.Item, error) {
	found := map[string]map[value.Item]value.Item{} // by table and key
	items := make([]value.Item, len(lookups))
	for i, lookup := range lookups {
		table := lookup.Table
		if found[table.Name] == nil {
			found[table.Name] = map[value.Item]value.Item{}
			for _, answer := range answers[table.Name] {
				item, err := decodeItem(answer)
				if err != nil {
					return nil, err
				}
				found[table.Name][table.Key.Of(item)] = item
			}
		}
		items[i] = found[table.Name][table.Key.Item(lookup.Key)]
	}
	return items, nil
}
