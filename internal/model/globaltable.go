package model

import (
	"cmp"

	"github.com/keyql/keyql/internal/schema"
)

// replicaSpecification is an entry of a global table's Replicas.
type replicaSpecification struct {
	Region             region                `yaml:"Region"`
	ReadMaximum        maximum               `yaml:"ReadOnDemandThroughputSettings,omitempty"`
	Indexes            []replicaIndex        `yaml:"GlobalSecondaryIndexes,omitempty"`
	Tags               []tag                 `yaml:"Tags,omitempty"`
	DeletionProtection bool                  `yaml:"DeletionProtectionEnabled,omitempty"`
	TableClass         string                `yaml:"TableClass,omitempty"`
	SSESpecification   sseSpecification      `yaml:"SSESpecification,omitempty"`
	Recovery           recoverySpecification `yaml:"PointInTimeRecoverySpecification,omitempty"`
}

type replicaIndex struct {
	IndexName   text    `yaml:"IndexName"`
	ReadMaximum maximum `yaml:"ReadOnDemandThroughputSettings"`
}

// region is the name of a Region, or ownRegion.
type region string

func (r region) MarshalYAML() (any, error) {
	if r == ownRegion {
		return map[string]string{"Ref": ownRegion}, nil
	}
	return text(r).MarshalYAML()
}

// isGlobal reports whether a template holds the table as an AWS::DynamoDB::GlobalTable.
func isGlobal(table *schema.Table) bool {
	return table.Options.Resource.Type == globalTable || len(table.Options.Replicas) > 0
}

// makeGlobal moves into Replicas the properties that a global table has for each Region.
func (c *createTable) makeGlobal(table *schema.Table) {
	options := table.Options
	shared := replicaSpecification{ReadMaximum: c.takeReads(), TableClass: c.TableClass}
	for i := range c.GlobalSecondaryIndexes {
		index := &c.GlobalSecondaryIndexes[i]
		if reads := index.takeReads(); reads.Read > 0 {
			shared.Indexes = append(shared.Indexes, replicaIndex{index.IndexName, reads})
		}
	}
	first := schema.Replica{
		Region: cmp.Or(options.Resource.Region, ownRegion), Encryption: options.Encryption, SharesTags: true,
		DeletionProtection: options.DeletionProtection, PointInTimeRecovery: options.PointInTimeRecovery,
	}
	for _, replica := range append([]schema.Replica{first}, options.Replicas...) {
		written := shared
		written.Region, written.SSESpecification.Key = region(replica.Region), text(ownKey(replica.Encryption))
		written.DeletionProtection, written.Recovery.Enabled = replica.DeletionProtection, replica.PointInTimeRecovery
		if replica.SharesTags {
			written.Tags = c.Tags
		}
		if replica.StronglyConsistent {
			c.Consistency = strong
		}
		c.Replicas = append(c.Replicas, written)
	}
	c.Tags, c.DeletionProtectionEnabled, c.TableClass, c.Recovery = nil, false, "", nil
	if c.SSESpecification != nil {
		c.SSESpecification.Key = ""
	}
}

// takeReads leaves the maximum of writes as a global table has it, and returns that of reads.
func (m *maximums) takeReads() maximum {
	both := m.OnDemandThroughput
	*m = maximums{WriteMaximum: maximum{Write: both.Write}}
	return maximum{Read: both.Read}
}
