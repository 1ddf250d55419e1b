package dynamo

import (
	"cmp"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// tableOf reads a description. It checks none of keyql's rules, as the table
// exists, and another tool may have made what keyql would not.
func tableOf(d *types.TableDescription) *schema.Table {
	kinds := map[string]value.Kind{}
	for _, a := range d.AttributeDefinitions {
		kinds[aws.ToString(a.AttributeName)], _ = value.ParseKind(string(a.AttributeType))
	}
	t := &schema.Table{Name: aws.ToString(d.TableName), Key: keyOf(d.KeySchema, kinds)}
	t.Attributes, t.Undeclared = t.Key.Attributes, true
	if d.BillingModeSummary == nil || d.BillingModeSummary.BillingMode != types.BillingModePayPerRequest {
		t.Throughput = throughputOf(d.ProvisionedThroughput)
	}
	for _, ix := range d.LocalSecondaryIndexes {
		t.Indexes = append(t.Indexes, schema.Index{
			Name: aws.ToString(ix.IndexName), Local: true, Key: keyOf(ix.KeySchema, kinds), Projection: projectionOf(ix.Projection),
		})
	}
	for _, ix := range d.GlobalSecondaryIndexes {
		index := schema.Index{
			Name: aws.ToString(ix.IndexName), Key: keyOf(ix.KeySchema, kinds), Projection: projectionOf(ix.Projection), Unchecked: true,
		}
		if ix.IndexStatus == types.IndexStatusCreating || ix.IndexStatus == types.IndexStatusDeleting {
			index.Status = schema.Status(ix.IndexStatus)
		}
		if !t.Throughput.OnDemand() {
			index.Throughput = throughputOf(ix.ProvisionedThroughput)
		}
		t.Indexes = append(t.Indexes, index)
	}
	slices.SortFunc(t.Indexes, func(a, b schema.Index) int {
		return cmp.Or(cmp.Compare(b.Kind(), a.Kind()), cmp.Compare(a.Name, b.Name))
	})
	return t
}

func keyOf(elements []types.KeySchemaElement, kinds map[string]value.Kind) (key schema.Key) {
	for _, e := range elements {
		name := aws.ToString(e.AttributeName)
		a := schema.Attribute{Name: name, Kind: kinds[name]}
		if e.KeyType == types.KeyTypeHash {
			key.Attributes = slices.Insert(key.Attributes, key.Partitions, a)
			key.Partitions++
		} else {
			key.Attributes = append(key.Attributes, a)
		}
	}
	return key
}

func projectionOf(p *types.Projection) schema.Projection {
	if p == nil || len(p.NonKeyAttributes) == 0 {
		return schema.Projection{All: p != nil && p.ProjectionType == types.ProjectionTypeAll}
	}
	return schema.Projection{Include: p.NonKeyAttributes}
}

func throughputOf(t *types.ProvisionedThroughputDescription) schema.Throughput {
	if t == nil {
		return schema.Throughput{}
	}
	return schema.Throughput{Read: aws.ToInt64(t.ReadCapacityUnits), Write: aws.ToInt64(t.WriteCapacityUnits)}
}

func createInput(t *schema.Table) *dynamodb.CreateTableInput {
	input := &dynamodb.CreateTableInput{
		TableName: &t.Name, AttributeDefinitions: encodeAttributes(t.KeyAttributes()), KeySchema: encodeKey(t.Key),
		BillingMode: billingMode(t.Throughput), ProvisionedThroughput: encodeThroughput(t.Throughput),
	}
	for _, ix := range t.LocalIndexes() {
		input.LocalSecondaryIndexes = append(input.LocalSecondaryIndexes, types.LocalSecondaryIndex{
			IndexName: &ix.Name, KeySchema: encodeKey(ix.Key), Projection: encodeProjection(ix.Projection),
		})
	}
	for _, ix := range t.GlobalIndexes() {
		input.GlobalSecondaryIndexes = append(input.GlobalSecondaryIndexes, types.GlobalSecondaryIndex{
			IndexName: &ix.Name, KeySchema: encodeKey(ix.Key), Projection: encodeProjection(ix.Projection),
			ProvisionedThroughput: encodeThroughput(ix.Throughput),
		})
	}
	return input
}

func encodeAttributes(attributes []schema.Attribute) []types.AttributeDefinition {
	definitions := make([]types.AttributeDefinition, len(attributes))
	for i, a := range attributes {
		definitions[i] = types.AttributeDefinition{AttributeName: &a.Name, AttributeType: types.ScalarAttributeType(a.Kind.Code())}
	}
	return definitions
}

func encodeKey(key schema.Key) []types.KeySchemaElement {
	elements := make([]types.KeySchemaElement, len(key.Attributes))
	for i, a := range key.Attributes {
		if elements[i] = (types.KeySchemaElement{AttributeName: &a.Name, KeyType: types.KeyTypeRange}); i < key.Partitions {
			elements[i].KeyType = types.KeyTypeHash
		}
	}
	return elements
}

func encodeProjection(p schema.Projection) *types.Projection {
	return &types.Projection{ProjectionType: types.ProjectionType(p.Type()), NonKeyAttributes: p.Include}
}

func billingMode(t schema.Throughput) types.BillingMode {
	if t.OnDemand() {
		return types.BillingModePayPerRequest
	}
	return types.BillingModeProvisioned
}

func encodeThroughput(t schema.Throughput) *types.ProvisionedThroughput {
	if t.OnDemand() {
		return nil
	}
	return &types.ProvisionedThroughput{ReadCapacityUnits: &t.Read, WriteCapacityUnits: &t.Write}
}
