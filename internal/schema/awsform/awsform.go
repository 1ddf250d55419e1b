// Package awsform holds a table's definition in the shape of DynamoDB's API, and
// converts to and from it. With encoding/json, a Table is a CreateTable request.
package awsform

// Words of DynamoDB's API.
const (
	Provisioned   = "PROVISIONED"
	PayPerRequest = "PAY_PER_REQUEST"

	HashKey  = "HASH"
	RangeKey = "RANGE"

	ProjectAll      = "ALL"
	ProjectKeysOnly = "KEYS_ONLY"
	ProjectInclude  = "INCLUDE"
)

// Table is a table's definition.
type Table struct {
	TableName             string `json:",omitempty"`
	AttributeDefinitions  []AttributeDefinition
	KeySchema             []KeyElement
	BillingMode           string      `json:",omitempty"` // empty means Provisioned
	ProvisionedThroughput *Throughput `json:",omitempty"`
	Maximums
	LocalSecondaryIndexes  []Index `json:",omitempty"`
	GlobalSecondaryIndexes []Index `json:",omitempty"`
}

// Index is a local or a global secondary index.
type Index struct {
	IndexName             string
	KeySchema             []KeyElement
	Projection            Projection
	ProvisionedThroughput *Throughput `json:",omitempty"`
	Maximums
}

// Maximums limit a table or a global index that is on demand.
type Maximums struct {
	OnDemandThroughput Maximum `json:",omitzero"`
	// A global table in CloudFormation has this instead, and limits reads in each replica.
	WriteOnDemandThroughputSettings Maximum `json:",omitzero"`
}

// Maximum is the most units a second, where they are not 0.
type Maximum struct {
	Read  int64 `json:"MaxReadRequestUnits,omitempty"`
	Write int64 `json:"MaxWriteRequestUnits,omitempty"`
}

// AttributeDefinition gives a key attribute its type: S, N or B.
type AttributeDefinition struct {
	AttributeName string
	AttributeType string
}

// KeyElement is one attribute of a key.
type KeyElement struct {
	AttributeName string
	KeyType       string // HashKey or RangeKey
}

// Projection is what an index holds besides keys.
type Projection struct {
	ProjectionType   string
	NonKeyAttributes []string `json:",omitempty"`
}

// Throughput is provisioned units a second. It is held by pointer, so that a
// request which gives zeros differs from one which gives none.
type Throughput struct {
	ReadCapacityUnits  int64
	WriteCapacityUnits int64
}

// NoMaximum is how the API spells the lack of an on-demand maximum.
const NoMaximum = -1
