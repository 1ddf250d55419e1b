package awsform

import (
	"cmp"
	"slices"

	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// Definition is the reverse of Of. It checks no rules: schema.Build does that, and
// a table which exists may have been made by a tool with other rules than ours.
// It ignores the maximums, and the units given to an on-demand table and to its indexes.
func (t Table) Definition() schema.Definition {
	attributes := Attributes(t.AttributeDefinitions)
	table := schema.Definition{Name: t.TableName, Attributes: attributes, Key: Key(t.KeySchema, attributes)}
	if t.BillingMode != PayPerRequest {
		table.Throughput = t.ProvisionedThroughput.Definition()
	}
	for i, form := range slices.Concat(sortedByName(t.LocalSecondaryIndexes), sortedByName(t.GlobalSecondaryIndexes)) {
		ix := form.Definition(attributes)
		ix.Local = i < len(t.LocalSecondaryIndexes)
		if table.Throughput.OnDemand() {
			ix.Throughput = schema.Throughput{}
		}
		table.Indexes = append(table.Indexes, ix)
	}
	return table
}

func sortedByName(indexes []Index) []Index {
	return slices.SortedStableFunc(slices.Values(indexes), func(a, b Index) int {
		return cmp.Compare(a.IndexName, b.IndexName)
	})
}

// Attributes is the reverse of AttributesOf. An unknown type becomes value.KindMissing.
func Attributes(definitions []AttributeDefinition) []schema.Attribute {
	var attributes []schema.Attribute
	for _, definition := range definitions {
		kind, _ := value.ParseKind(definition.AttributeType)
		attributes = append(attributes, schema.Attribute{Name: definition.AttributeName, Kind: kind})
	}
	return attributes
}

// Key is the reverse of KeyOf. An element that is not among the attributes gets value.KindMissing.
func Key(elements []KeyElement, attributes []schema.Attribute) schema.Key {
	var partition, sort []schema.Attribute
	for _, element := range elements {
		a := schema.Attribute{Name: element.AttributeName, Kind: schema.KindOf(attributes, element.AttributeName)}
		if element.KeyType == HashKey {
			partition = append(partition, a)
		} else {
			sort = append(sort, a)
		}
	}
	return schema.Key{Attributes: slices.Concat(partition, sort), Partitions: len(partition)}
}

// Definition is the reverse of IndexOf. The form does not say whether an index is local, so the result is global.
func (ix Index) Definition(attributes []schema.Attribute) schema.Index {
	return schema.Index{
		Name:       ix.IndexName,
		Key:        Key(ix.KeySchema, attributes),
		Projection: ix.Projection.Definition(),
		Throughput: ix.ProvisionedThroughput.Definition(),
	}
}

// Definition is the reverse of ProjectionOf. Listed attributes win over the type.
func (p Projection) Definition() schema.Projection {
	if len(p.NonKeyAttributes) > 0 {
		return schema.Projection{Include: slices.Clone(p.NonKeyAttributes)}
	}
	return schema.Projection{All: p.ProjectionType == ProjectAll}
}

// Definition is the reverse of ThroughputOf. A nil Throughput is on demand.
func (t *Throughput) Definition() schema.Throughput {
	if t == nil {
		return schema.Throughput{}
	}
	return schema.Throughput{Read: t.ReadCapacityUnits, Write: t.WriteCapacityUnits}
}
