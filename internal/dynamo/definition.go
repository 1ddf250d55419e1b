package dynamo

import (
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/schema/awsform"
)

// tableOf reads a description. It checks none of keyql's rules, as the table
// exists, and another tool may have made what keyql would not.
func tableOf(d *types.TableDescription) *schema.Table {
	table := &schema.Table{Definition: decodeTable(d).Definition()}
	table.Attributes = table.Key.Attributes
	table.Undeclared = true
	table.Options, table.PartialOptions = describedOptions(d), true
	table.Live, table.StreamLabel = true, aws.ToString(d.LatestStreamLabel)
	table.Warmth = map[string]schema.Throughput{}
	if warm := d.WarmThroughput; warm != nil {
		table.Warmth[""] = decodeRates(warm.ReadUnitsPerSecond, warm.WriteUnitsPerSecond)
	}
	described := map[string]types.GlobalSecondaryIndexDescription{}
	for _, ix := range d.GlobalSecondaryIndexes {
		described[aws.ToString(ix.IndexName)] = ix
		if warm := ix.WarmThroughput; warm != nil {
			table.Warmth[aws.ToString(ix.IndexName)] = decodeRates(warm.ReadUnitsPerSecond, warm.WriteUnitsPerSecond)
		}
	}
	globals := table.GlobalIndexes()
	for i := range globals {
		ix := &globals[i]
		state := schema.IndexState{Unchecked: true}
		ix.Limits.Maximum = decodeMaximum(described[ix.Name].OnDemandThroughput)
		if status := described[ix.Name].IndexStatus; status == types.IndexStatusCreating ||
			status == types.IndexStatusDeleting {
			state.Status = schema.Status(status)
		}
		table.SetStateOf(ix.Name, state)
	}
	return table
}

// The rest of this file only copies between the SDK's types and awsform's.

func decodeTable(d *types.TableDescription) awsform.Table {
	form := awsform.Table{
		TableName:             aws.ToString(d.TableName),
		KeySchema:             decodeKey(d.KeySchema),
		ProvisionedThroughput: decodeThroughput(d.ProvisionedThroughput),
	}
	if d.BillingModeSummary != nil {
		form.BillingMode = string(d.BillingModeSummary.BillingMode)
	}
	for _, a := range d.AttributeDefinitions {
		form.AttributeDefinitions = append(form.AttributeDefinitions, awsform.AttributeDefinition{
			AttributeName: aws.ToString(a.AttributeName), AttributeType: string(a.AttributeType),
		})
	}
	for _, ix := range d.LocalSecondaryIndexes {
		form.LocalSecondaryIndexes = append(form.LocalSecondaryIndexes, awsform.Index{
			IndexName: aws.ToString(ix.IndexName), KeySchema: decodeKey(ix.KeySchema),
			Projection: decodeProjection(ix.Projection),
		})
	}
	for _, ix := range d.GlobalSecondaryIndexes {
		form.GlobalSecondaryIndexes = append(form.GlobalSecondaryIndexes, awsform.Index{
			IndexName: aws.ToString(ix.IndexName), KeySchema: decodeKey(ix.KeySchema),
			Projection:            decodeProjection(ix.Projection),
			ProvisionedThroughput: decodeThroughput(ix.ProvisionedThroughput),
		})
	}
	return form
}

func decodeKey(elements []types.KeySchemaElement) []awsform.KeyElement {
	key := make([]awsform.KeyElement, len(elements))
	for i, e := range elements {
		key[i] = awsform.KeyElement{AttributeName: aws.ToString(e.AttributeName), KeyType: string(e.KeyType)}
	}
	return key
}

func decodeProjection(p *types.Projection) awsform.Projection {
	if p == nil {
		return awsform.Projection{}
	}
	return awsform.Projection{ProjectionType: string(p.ProjectionType), NonKeyAttributes: p.NonKeyAttributes}
}

func decodeRates(read, write *int64) schema.Throughput {
	return schema.Throughput{Read: aws.ToInt64(read), Write: aws.ToInt64(write)}
}

func decodeThroughput(t *types.ProvisionedThroughputDescription) *awsform.Throughput {
	if t == nil {
		return nil
	}
	return &awsform.Throughput{
		ReadCapacityUnits: aws.ToInt64(t.ReadCapacityUnits), WriteCapacityUnits: aws.ToInt64(t.WriteCapacityUnits),
	}
}

func createInput(form awsform.Table) *dynamodb.CreateTableInput {
	input := &dynamodb.CreateTableInput{
		TableName: &form.TableName, AttributeDefinitions: encodeAttributes(form.AttributeDefinitions),
		KeySchema:             encodeKey(form.KeySchema),
		BillingMode:           types.BillingMode(form.BillingMode),
		ProvisionedThroughput: encodeThroughput(form.ProvisionedThroughput),
	}
	for _, ix := range form.LocalSecondaryIndexes {
		input.LocalSecondaryIndexes = append(input.LocalSecondaryIndexes, types.LocalSecondaryIndex{
			IndexName: &ix.IndexName, KeySchema: encodeKey(ix.KeySchema), Projection: encodeProjection(ix.Projection),
		})
	}
	for _, ix := range form.GlobalSecondaryIndexes {
		input.GlobalSecondaryIndexes = append(input.GlobalSecondaryIndexes, types.GlobalSecondaryIndex{
			IndexName: &ix.IndexName, KeySchema: encodeKey(ix.KeySchema), Projection: encodeProjection(ix.Projection),
			ProvisionedThroughput: encodeThroughput(ix.ProvisionedThroughput),
		})
	}
	return input
}

func createIndexAction(ix awsform.Index) *types.CreateGlobalSecondaryIndexAction {
	return &types.CreateGlobalSecondaryIndexAction{
		IndexName: &ix.IndexName, KeySchema: encodeKey(ix.KeySchema), Projection: encodeProjection(ix.Projection),
		ProvisionedThroughput: encodeThroughput(ix.ProvisionedThroughput),
	}
}

func encodeAttributes(attributes []awsform.AttributeDefinition) []types.AttributeDefinition {
	definitions := make([]types.AttributeDefinition, len(attributes))
	for i, a := range attributes {
		definitions[i] = types.AttributeDefinition{
			AttributeName: &a.AttributeName, AttributeType: types.ScalarAttributeType(a.AttributeType),
		}
	}
	return definitions
}

func encodeKey(key []awsform.KeyElement) []types.KeySchemaElement {
	elements := make([]types.KeySchemaElement, len(key))
	for i, e := range key {
		elements[i] = types.KeySchemaElement{AttributeName: &e.AttributeName, KeyType: types.KeyType(e.KeyType)}
	}
	return elements
}

func encodeProjection(p awsform.Projection) *types.Projection {
	return &types.Projection{
		ProjectionType: types.ProjectionType(p.ProjectionType), NonKeyAttributes: p.NonKeyAttributes,
	}
}

func encodeThroughput(t *awsform.Throughput) *types.ProvisionedThroughput {
	if t == nil {
		return nil
	}
	return &types.ProvisionedThroughput{
		ReadCapacityUnits: &t.ReadCapacityUnits, WriteCapacityUnits: &t.WriteCapacityUnits,
	}
}
