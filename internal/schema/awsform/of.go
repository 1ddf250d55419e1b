package awsform

import (
	"slices"

	"github.com/keyql/keyql/internal/schema"
)

// Of converts a table. Declared attributes that are in no key are left out.
func Of(table *schema.Definition) Table {
	form := Table{
		TableName:             table.Name,
		AttributeDefinitions:  AttributesOf(table),
		KeySchema:             KeyOf(table.Key),
		BillingMode:           BillingModeOf(table.Throughput),
		ProvisionedThroughput: ThroughputOf(table.Throughput),
		Maximums:              Maximums{OnDemandThroughput: Maximum(table.Options.Limits.Maximum)},
	}
	for _, ix := range table.Indexes {
		if ix.Local {
			form.LocalSecondaryIndexes = append(form.LocalSecondaryIndexes, IndexOf(&ix))
		} else {
			form.GlobalSecondaryIndexes = append(form.GlobalSecondaryIndexes, IndexOf(&ix))
		}
	}
	return form
}

// AttributesOf returns the only attributes that DynamoDB lets a table define,
// those in a key. The declared ones come first, in their order.
func AttributesOf(table *schema.Definition) []AttributeDefinition {
	keys := table.KeyAttributes()
	var definitions []AttributeDefinition
	for _, a := range slices.Concat(table.Attributes, keys) {
		definition := AttributeDefinition{AttributeName: a.Name, AttributeType: a.Kind.Code()}
		if slices.Contains(keys, a) && !slices.Contains(definitions, definition) {
			definitions = append(definitions, definition)
		}
	}
	return definitions
}

// IndexOf converts an index.
func IndexOf(ix *schema.Index) Index {
	return Index{
		IndexName:             ix.Name,
		KeySchema:             KeyOf(ix.Key),
		Projection:            ProjectionOf(ix.Projection),
		ProvisionedThroughput: ThroughputOf(ix.Throughput),
		Maximums:              Maximums{OnDemandThroughput: Maximum(ix.Limits.Maximum)},
	}
}

// KeyOf converts the key of a table or an index.
func KeyOf(key schema.Key) []KeyElement {
	var elements []KeyElement
	for _, a := range key.Partition() {
		elements = append(elements, KeyElement{AttributeName: a.Name, KeyType: HashKey})
	}
	for _, a := range key.Sort() {
		elements = append(elements, KeyElement{AttributeName: a.Name, KeyType: RangeKey})
	}
	return elements
}

// ProjectionOf converts a projection.
func ProjectionOf(projection schema.Projection) Projection {
	return Projection{ProjectionType: projection.Type(), NonKeyAttributes: slices.Clone(projection.Include)}
}

// BillingModeOf returns the billing mode of a table with that throughput.
func BillingModeOf(throughput schema.Throughput) string {
	if throughput.OnDemand() {
		return PayPerRequest
	}
	return Provisioned
}

// ThroughputOf converts a throughput, to nil if it is on demand.
func ThroughputOf(throughput schema.Throughput) *Throughput {
	if throughput.OnDemand() {
		return nil
	}
	return &Throughput{ReadCapacityUnits: throughput.Read, WriteCapacityUnits: throughput.Write}
}
