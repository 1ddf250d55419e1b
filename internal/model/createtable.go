package model

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/keyql/keyql/internal/itemjson"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/schema/awsform"
)

// createTable is both the input of create-table and the properties of a table in a template.
// It is awsform.Table with YAML's tags, and with names that stay text.
type createTable struct {
	TableName              text                  `yaml:"TableName,omitempty"`
	AttributeDefinitions   []attributeDefinition `yaml:"AttributeDefinitions"`
	KeySchema              []keyElement          `yaml:"KeySchema"`
	BillingMode            string                `yaml:"BillingMode"`
	ProvisionedThroughput  *capacity             `yaml:"ProvisionedThroughput,omitempty" json:",omitempty"`
	maximums               `yaml:",inline"`
	LocalSecondaryIndexes  []secondaryIndex `yaml:"LocalSecondaryIndexes,omitempty" json:",omitempty"`
	GlobalSecondaryIndexes []secondaryIndex `yaml:"GlobalSecondaryIndexes,omitempty" json:",omitempty"`

	StreamSpecification       *streamSpecification `yaml:"StreamSpecification,omitempty" json:",omitempty"`
	Tags                      []tag                `yaml:"Tags,omitempty" json:",omitempty"`
	DeletionProtectionEnabled bool                 `yaml:"DeletionProtectionEnabled,omitempty" json:",omitempty"`
	TableClass                string               `yaml:"TableClass,omitempty" json:",omitempty"`
	SSESpecification          *sseSpecification    `yaml:"SSESpecification,omitempty" json:",omitempty"`
	// Only a template has these.
	TTL         *ttlSpecification      `yaml:"TimeToLiveSpecification,omitempty" json:"-"`
	Recovery    *recoverySpecification `yaml:"PointInTimeRecoverySpecification,omitempty" json:"-"`
	Consistency string                 `yaml:"MultiRegionConsistency,omitempty" json:"-"`
	Replicas    []replicaSpecification `yaml:"Replicas,omitempty" json:"-"`
}

// maximums are those of a table or an index. A global table has only the second.
type maximums struct {
	OnDemandThroughput maximum `yaml:"OnDemandThroughput,omitempty" json:",omitzero"`
	WriteMaximum       maximum `yaml:"WriteOnDemandThroughputSettings,omitempty" json:"-"`
}

type maximum struct {
	Read  int64 `yaml:"MaxReadRequestUnits,omitempty" json:"MaxReadRequestUnits,omitempty"`
	Write int64 `yaml:"MaxWriteRequestUnits,omitempty" json:"MaxWriteRequestUnits,omitempty"`
}

type sseSpecification struct {
	Enabled bool   `yaml:"SSEEnabled,omitempty"`
	SSEType string `yaml:"SSEType,omitempty"`
	Key     text   `yaml:"KMSMasterKeyId,omitempty" json:"KMSMasterKeyId,omitempty"`
}

// ownKey returns a KMS key, or "" for the one that is used if none is named.
func ownKey(key string) string {
	if key == schema.ManagedKey {
		return ""
	}
	return key
}

type streamSpecification struct {
	StreamEnabled  bool `yaml:"-"`
	StreamViewType text `yaml:"StreamViewType"`
}

type tag struct {
	Key   text `yaml:"Key"`
	Value text `yaml:"Value"`
}

type ttlSpecification struct {
	AttributeName text `yaml:"AttributeName"`
	Enabled       bool `yaml:"Enabled"`
}

type recoverySpecification struct {
	Enabled bool `yaml:"PointInTimeRecoveryEnabled"`
}

type attributeDefinition struct {
	AttributeName text `yaml:"AttributeName"`
	AttributeType text `yaml:"AttributeType"`
}

type keyElement struct {
	AttributeName text   `yaml:"AttributeName"`
	KeyType       string `yaml:"KeyType"`
}

type capacity struct {
	ReadCapacityUnits  int64 `yaml:"ReadCapacityUnits"`
	WriteCapacityUnits int64 `yaml:"WriteCapacityUnits"`
}

type secondaryIndex struct {
	IndexName             text         `yaml:"IndexName"`
	KeySchema             []keyElement `yaml:"KeySchema"`
	Projection            projection   `yaml:"Projection"`
	ProvisionedThroughput *capacity    `yaml:"ProvisionedThroughput,omitempty" json:",omitempty"`
	maximums              `yaml:",inline"`
}

type projection struct {
	ProjectionType   string `yaml:"ProjectionType"`
	NonKeyAttributes []text `yaml:"NonKeyAttributes,omitempty" json:",omitempty"`
}

// text is a string that no reader of JSON or YAML can take for anything else.
type text string

func (t text) MarshalJSON() ([]byte, error) { return itemjson.AppendString(nil, string(t)), nil }

// MarshalYAML quotes all but plain words, since YAML's versions disagree on what else is a string.
func (t text) MarshalYAML() (any, error) {
	n := &yaml.Node{Kind: yaml.ScalarNode, Value: string(t), Style: yaml.DoubleQuotedStyle}
	special := []string{"y", "n", "yes", "no", "on", "off", "true", "false", "null"}
	if isWord(n.Value) && !slices.Contains(special, strings.ToLower(n.Value)) {
		n.Style = 0
	}
	return n, nil
}

func newCreateTable(table *schema.Table) createTable {
	form := awsform.Of(table)
	input := createTable{
		TableName:              text(form.TableName),
		KeySchema:              keyElements(form.KeySchema),
		BillingMode:            form.BillingMode,
		ProvisionedThroughput:  (*capacity)(form.ProvisionedThroughput),
		LocalSecondaryIndexes:  secondaryIndexes(table, form.LocalSecondaryIndexes),
		GlobalSecondaryIndexes: secondaryIndexes(table, form.GlobalSecondaryIndexes),
	}
	for _, a := range form.AttributeDefinitions {
		input.AttributeDefinitions = append(input.AttributeDefinitions, attributeDefinition{text(a.AttributeName), text(a.AttributeType)})
	}
	input.setOptions(table.Options)
	return input
}

func (c *createTable) setOptions(options schema.Options) {
	c.DeletionProtectionEnabled = options.DeletionProtection
	c.OnDemandThroughput, c.TableClass = maximum(options.Limits.Maximum), options.Class
	if options.Encryption != "" {
		c.SSESpecification = &sseSpecification{Enabled: true, SSEType: "KMS", Key: text(ownKey(options.Encryption))}
	}
	if options.Stream != "" {
		c.StreamSpecification = &streamSpecification{StreamEnabled: true, StreamViewType: text(options.Stream)}
	}
	for _, t := range options.Tags {
		c.Tags = append(c.Tags, tag{text(t.Key), text(t.Value)})
	}
	if options.TTL != "" {
		c.TTL = &ttlSpecification{AttributeName: text(options.TTL), Enabled: true}
	}
	if options.PointInTimeRecovery {
		c.Recovery = &recoverySpecification{Enabled: true}
	}
}

func secondaryIndexes(table *schema.Table, forms []awsform.Index) []secondaryIndex {
	var indexes []secondaryIndex
	for _, form := range forms {
		index := secondaryIndex{
			IndexName:             text(form.IndexName),
			KeySchema:             keyElements(form.KeySchema),
			Projection:            projection{ProjectionType: form.Projection.ProjectionType},
			ProvisionedThroughput: (*capacity)(form.ProvisionedThroughput),
		}
		index.OnDemandThroughput = maximum(table.Index(form.IndexName).Limits.Maximum)
		for _, name := range form.Projection.NonKeyAttributes {
			index.Projection.NonKeyAttributes = append(index.Projection.NonKeyAttributes, text(name))
		}
		indexes = append(indexes, index)
	}
	return indexes
}

func keyElements(key []awsform.KeyElement) []keyElement {
	elements := make([]keyElement, len(key))
	for i, element := range key {
		elements[i] = keyElement{text(element.AttributeName), element.KeyType}
	}
	return elements
}
