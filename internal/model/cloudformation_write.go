package model

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/schema/awsform"
)

func writeCloudFormation(table *schema.Definition) (string, error) {
	type resource struct {
		Type                string
		DeletionPolicy      string `json:",omitempty"`
		UpdateReplacePolicy string `json:",omitempty"`
		Properties          createTable
	}
	from := table.Options.Resource
	written := resource{plainTable, from.DeletionPolicy, from.UpdateReplacePolicy, newProperties(table)}
	if isGlobal(table) {
		if !table.Throughput.OnDemand() {
			return "", notTheSame(table, "cloudformation", "a provisioned "+globalTable+" needs auto scaling")
		}
		written.Type = globalTable
		written.Properties.makeGlobal(table.Options)
	}
	return encodeYAML(struct {
		AWSTemplateFormatVersion string
		Resources                map[string]resource
	}{"2010-09-09", map[string]resource{cmp.Or(from.ID, logicalID(table.Name)): written}})
}

// newProperties returns the properties of an AWS::DynamoDB::Table.
func newProperties(table *schema.Definition) createTable {
	c, options := newCreateTable(table), table.Options
	if options.Resource.GeneratedName { // to give it a name would replace the table
		c.TableName = ""
	}
	c.StreamSpecification.StreamEnabled = false
	c.SSESpecification.Enabled, c.SSESpecification.SSEEnabled = false, options.Encryption != ""
	c.TTL = ttlSpecification{AttributeName: options.TTL, Enabled: options.TTL != ""}
	c.Recovery.Enabled = options.PointInTimeRecovery
	return c
}

// logicalID turns order_lines into OrderLinesTable: an id has only ASCII letters and digits.
func logicalID(name string) string {
	const longest = 100
	var id string
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return !isAlphanumeric(r) }) {
		id += strings.ToUpper(word[:1]) + word[1:]
	}
	return strings.TrimSuffix(id[:min(len(id), longest)], "Table") + "Table"
}

func writeIndexProperties(part awsform.Table, global bool) (string, error) {
	if global && part.GlobalSecondaryIndexes != nil {
		index := &part.GlobalSecondaryIndexes[0]
		takeReads(&index.Maximums)
		index.ProvisionedThroughput = nil
	}
	return encodeYAML(struct {
		AttributeDefinitions   []awsform.AttributeDefinition
		LocalSecondaryIndexes  []awsform.Index `json:",omitempty"`
		GlobalSecondaryIndexes []awsform.Index `json:",omitempty"`
	}{part.AttributeDefinitions, part.LocalSecondaryIndexes, part.GlobalSecondaryIndexes})
}

// replicaSpecification is an entry of a global table's Replicas.
type replicaSpecification struct {
	Region             region
	ReadMaximum        awsform.Maximum       `json:"ReadOnDemandThroughputSettings,omitzero"`
	Indexes            []replicaIndex        `json:"GlobalSecondaryIndexes,omitempty"`
	Tags               []tag                 `json:",omitempty"`
	DeletionProtection bool                  `json:"DeletionProtectionEnabled,omitempty"`
	TableClass         string                `json:",omitempty"`
	SSESpecification   sseSpecification      `json:",omitzero"`
	Recovery           recoverySpecification `json:"PointInTimeRecoverySpecification,omitzero"`
}

type replicaIndex struct {
	IndexName   string
	ReadMaximum awsform.Maximum `json:"ReadOnDemandThroughputSettings"`
}

// region is the name of a Region, or ownRegion.
type region string

func (r region) MarshalJSON() ([]byte, error) {
	if r == ownRegion {
		return json.Marshal(struct{ Ref string }{ownRegion})
	}
	return json.Marshal(string(r))
}

// isGlobal reports whether a template holds the table as an AWS::DynamoDB::GlobalTable.
func isGlobal(table *schema.Definition) bool {
	return table.Options.Resource.Type == globalTable || len(table.Options.Replicas) > 0
}

// makeGlobal moves into Replicas the properties that a global table has for each Region.
func (c *createTable) makeGlobal(options schema.Options) {
	shared := replicaSpecification{ReadMaximum: takeReads(&c.Maximums), TableClass: c.TableClass}
	for i := range c.GlobalSecondaryIndexes {
		index := &c.GlobalSecondaryIndexes[i]
		if reads := takeReads(&index.Maximums); reads.Read > 0 {
			shared.Indexes = append(shared.Indexes, replicaIndex{index.IndexName, reads})
		}
	}
	first := schema.Replica{
		Region: cmp.Or(options.Resource.Region, ownRegion), Encryption: options.Encryption, SharesTags: true,
		DeletionProtection: options.DeletionProtection, PointInTimeRecovery: options.PointInTimeRecovery,
	}
	for _, replica := range append([]schema.Replica{first}, options.Replicas...) {
		written := shared
		written.Region, written.SSESpecification.Key = region(replica.Region), ownKey(replica.Encryption)
		written.DeletionProtection, written.Recovery.Enabled = replica.DeletionProtection, replica.PointInTimeRecovery
		if replica.SharesTags {
			written.Tags = c.Tags
		}
		if replica.StronglyConsistent {
			c.Consistency = strong
		}
		c.Replicas = append(c.Replicas, written)
	}
	c.Tags, c.DeletionProtectionEnabled, c.TableClass = nil, false, ""
	c.Recovery.Enabled, c.SSESpecification.Key = false, ""
}

// takeReads leaves the maximum of writes as a global table has it, and returns that of reads.
func takeReads(m *awsform.Maximums) awsform.Maximum {
	both := m.OnDemandThroughput
	*m = awsform.Maximums{WriteOnDemandThroughputSettings: awsform.Maximum{Write: both.Write}}
	return awsform.Maximum{Read: both.Read}
}
