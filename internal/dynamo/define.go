package dynamo

import (
	"context"
	"errors"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/schema/awsform"
)

func (c *client) CreateTable(ctx context.Context, definition *schema.Table) error {
	table, err := definition.Checked()
	if err != nil {
		return err
	}
	if err := checkNames(&table.Definition); err != nil {
		return err
	}
	input := createInput(awsform.Of(&table.Definition))
	addOptions(input, &table.Definition)
	_, err = call(ctx, c, c.api.CreateTable, input, account{})
	if exception(err) == inUse && c.outlastDeletion(ctx, table.Name) {
		_, err = call(ctx, c, c.api.CreateTable, input, account{})
	}
	if exception(err) == inUse {
		return reworded(schema.TableExists(table.Name), err)
	}
	if err != nil {
		return refusedSchema(err)
	}
	for _, p := range table.Promises() {
		if !slices.Contains(table.Trusted, p) {
			table = table.Doubting(p) // others may write before the first query
		}
	}
	c.revise(table.Name, func(k *known) { *k = known{table: table} })
	if err := c.awaitCreation(ctx, table.Name); err != nil {
		return optionsNotSet(table.Options, err)
	}
	return c.finishCreating(ctx, table)
}

// outlastDeletion reports whether a table was in the last of its deletion, and has now gone.
func (c *client) outlastDeletion(ctx context.Context, name string) bool {
	_, err := c.fetch(ctx, name)
	return errors.Is(err, errDeleting) && c.await(ctx, name, nil, anyChange) == nil
}

// checkNames refuses the names that only the embedded store takes.
func checkNames(table *schema.Definition) error {
	owner := ""
	for _, ix := range table.Indexes {
		if !schema.Portable(ix.Name) {
			owner = table.Owner(&ix).String()
		}
	}
	if !schema.Portable(shortName(table.Name)) {
		owner = table.Owner(nil).String()
	}
	if owner == "" {
		return nil
	}
	return diag.New(diag.InvalidSchema, "DynamoDB refuses the name of %s", owner).
		WithHint("use %s", schema.PortableNames)
}

// refusedSchema gives a code to a refused definition, where the wording gave none.
func refusedSchema(err error) error {
	if exception(err) == invalid && errors.Is(err, diag.Remote) {
		diag.From(err, diag.Remote).Code = diag.InvalidSchema
	}
	return err
}

func (c *client) DropTable(ctx context.Context, name string) error {
	k, err := c.refresh(ctx, name)
	if err != nil {
		return err
	}
	if err := k.table.CheckDroppable(); err != nil {
		return err
	}
	if _, err := call(ctx, c, c.api.DeleteTable, &dynamodb.DeleteTableInput{TableName: &name}, account{}); err != nil {
		return err
	}
	defer c.revise(name, func(k *known) { k.table = nil })
	return c.await(ctx, name, nil, func(change change) bool { return change.status == deleting })
}

// alter sends the request that a change of the table's present definition calls for, if any.
// It waits for what would hold up the next change, but not for a backfill.
func (c *client) alter(
	ctx context.Context, name string, request func(*schema.Table) (*dynamodb.UpdateTableInput, error),
) error {
	k, err := c.refresh(ctx, name)
	if err != nil {
		return err
	}
	input, err := request(k.table)
	if input == nil {
		return err
	}
	input.TableName = &name
	_, err = call(ctx, c, c.api.UpdateTable, input, account{})
	c.Expire(name)
	if err != nil {
		return refusedSchema(err)
	}
	return c.await(ctx, name, nil, func(change change) bool { return change.status != creating })
}

func indexUpdate(update types.GlobalSecondaryIndexUpdate) *dynamodb.UpdateTableInput {
	return &dynamodb.UpdateTableInput{GlobalSecondaryIndexUpdates: []types.GlobalSecondaryIndexUpdate{update}}
}

// CreateIndex returns while the index is CREATING. It takes a census only of a small table.
func (c *client) CreateIndex(
	ctx context.Context, name string, index schema.Index, usage *capacity.Usage,
) (*backend.Census, error) {
	err := c.alter(ctx, name, func(table *schema.Table) (*dynamodb.UpdateTableInput, error) {
		grown, err := table.AddIndex(index)
		if err == nil {
			err = checkNames(&grown.Definition)
		}
		if err != nil {
			return nil, err
		}
		ix := awsform.IndexOf(grown.Index(index.Name))
		input := indexUpdate(types.GlobalSecondaryIndexUpdate{Create: createIndexAction(ix)})
		input.AttributeDefinitions = encodeAttributes(awsform.AttributesOf(&grown.Definition))
		return input, nil
	})
	if err == nil {
		err = c.awaitIndex(ctx, name, index.Name)
	}
	if err == nil && index.KeysTogether {
		err = c.MakePromise(ctx, name, schema.Promise{KeysTogether: index.Name})
	}
	if err != nil {
		return nil, err
	}
	findings, _ := c.vet(ctx, name, usage) // the index has been made in any case
	if found := findings[index.Name]; found != nil {
		return &found.Census, nil
	}
	return nil, nil
}

func (c *client) DropIndex(ctx context.Context, name, index string) error {
	return c.alter(ctx, name, func(table *schema.Table) (*dynamodb.UpdateTableInput, error) {
		if _, err := table.DropIndex(index); err != nil {
			return nil, err
		}
		return indexUpdate(types.GlobalSecondaryIndexUpdate{
			Delete: &types.DeleteGlobalSecondaryIndexAction{IndexName: &index},
		}), nil
	})
}

// SetThroughput sends only what changes, as DynamoDB refuses to set what is already so.
func (c *client) SetThroughput(ctx context.Context, name, index string, throughput schema.Throughput) error {
	return c.alter(ctx, name, func(table *schema.Table) (*dynamodb.UpdateTableInput, error) {
		changed, err := table.WithThroughput(index, throughput)
		if err != nil {
			return nil, err
		}
		input := &dynamodb.UpdateTableInput{}
		if changed.Throughput != table.Throughput {
			input.ProvisionedThroughput = encodeThroughput(awsform.ThroughputOf(changed.Throughput))
		}
		if changed.Throughput.OnDemand() != table.Throughput.OnDemand() {
			input.BillingMode = types.BillingMode(awsform.BillingModeOf(changed.Throughput))
		}
		for _, ix := range changed.GlobalIndexes() {
			if ix.Throughput != table.Index(ix.Name).Throughput && !ix.Throughput.OnDemand() {
				input.GlobalSecondaryIndexUpdates = append(input.GlobalSecondaryIndexUpdates,
					types.GlobalSecondaryIndexUpdate{
						Update: &types.UpdateGlobalSecondaryIndexAction{
							IndexName:             &ix.Name,
							ProvisionedThroughput: encodeThroughput(awsform.ThroughputOf(ix.Throughput)),
						},
					})
			}
		}
		if changed.Throughput == table.Throughput && input.GlobalSecondaryIndexUpdates == nil {
			return nil, nil
		}
		return input, nil
	})
}
