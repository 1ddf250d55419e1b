package model

import (
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/schema/awsform"
)

// createTable is both the input of create-table and the properties of a table in a template.
type createTable struct {
	awsform.Table
	StreamSpecification       streamSpecification `json:",omitzero"`
	Tags                      []tag               `json:",omitempty"`
	DeletionProtectionEnabled bool                `json:",omitempty"`
	TableClass                string              `json:",omitempty"`
	SSESpecification          sseSpecification    `json:",omitzero"`

	// Only a template has these.
	TTL         ttlSpecification       `json:"TimeToLiveSpecification,omitzero"`
	Recovery    recoverySpecification  `json:"PointInTimeRecoverySpecification,omitzero"`
	Consistency string                 `json:"MultiRegionConsistency,omitempty"`
	Replicas    []replicaSpecification `json:",omitempty"`
}

type streamSpecification struct {
	StreamEnabled  bool `json:",omitempty"` // a template does not have it
	StreamViewType schema.StreamView
}

type tag struct{ Key, Value string }

type sseSpecification struct {
	Enabled    bool   `json:",omitempty"`
	SSEEnabled bool   `json:",omitempty"` // a template's name for Enabled
	SSEType    string `json:",omitempty"`
	Key        string `json:"KMSMasterKeyId,omitempty"`
}

type ttlSpecification struct {
	AttributeName string
	Enabled       bool
}

type recoverySpecification struct {
	Enabled bool `json:"PointInTimeRecoveryEnabled"`
}

// newCreateTable returns the input of create-table.
func newCreateTable(table *schema.Definition) createTable {
	options := table.Options
	c := createTable{
		Table:                     awsform.Of(table),
		StreamSpecification:       streamSpecification{options.Stream != "", options.Stream},
		DeletionProtectionEnabled: options.DeletionProtection,
		TableClass:                options.Class,
	}
	if options.Encryption != "" {
		c.SSESpecification = sseSpecification{Enabled: true, SSEType: "KMS", Key: ownKey(options.Encryption)}
	}
	for _, t := range options.Tags {
		c.Tags = append(c.Tags, tag(t))
	}
	return c
}

// ownKey returns a KMS key, or "" for the one that is used if none is named.
func ownKey(key string) string {
	if key == schema.ManagedKey {
		return ""
	}
	return key
}

func writeUpdateTable(part awsform.Table) (string, error) {
	type update struct{ Create awsform.Index }
	return encodeJSON(struct {
		TableName                   string
		AttributeDefinitions        []awsform.AttributeDefinition
		GlobalSecondaryIndexUpdates []update
	}{part.TableName, part.AttributeDefinitions, []update{{part.GlobalSecondaryIndexes[0]}}})
}
