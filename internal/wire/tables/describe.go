package tables

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/schema/awsform"
	"github.com/keyql/keyql/internal/wire/api"
)

type tableDescription struct {
	TableName            string
	TableStatus          string
	TableArn             string
	TableID              string `json:"TableId"`
	CreationDateTime     float64
	AttributeDefinitions []awsform.AttributeDefinition
	KeySchema            []awsform.KeyElement
	ItemCount            int64
	TableSizeBytes       int64
	BillingModeSummary   struct{ BillingMode string }
	rates
	LocalSecondaryIndexes     []indexDescription  `json:",omitempty"`
	GlobalSecondaryIndexes    []globalDescription `json:",omitempty"`
	StreamSpecification       streamSpecification `json:",omitzero"`
	LatestStreamLabel         string              `json:",omitempty"`
	LatestStreamArn           string              `json:",omitempty"`
	SSEDescription            encryption          `json:",omitzero"`
	TableClassSummary         struct{ TableClass string }
	DeletionProtectionEnabled bool
}

type indexDescription struct {
	IndexName      string
	IndexArn       string
	KeySchema      []awsform.KeyElement
	Projection     awsform.Projection
	ItemCount      int64
	IndexSizeBytes int64
}

type globalDescription struct {
	indexDescription
	IndexStatus string
	Backfilling bool `json:",omitempty"`
	rates
}

// rates are what a table and a global index both have.
type rates struct {
	ProvisionedThroughput struct{ ReadCapacityUnits, WriteCapacityUnits, NumberOfDecreasesToday int64 }
	OnDemandThroughput    maximums `json:",omitzero"`
	WarmThroughput        struct {
		ReadUnitsPerSecond, WriteUnitsPerSecond int64
		Status                                  string
	}
}

type maximums struct {
	MaxReadRequestUnits, MaxWriteRequestUnits int64 `json:",omitempty"`
}

type streamSpecification struct {
	StreamEnabled  bool
	StreamViewType schema.StreamView
}

type encryption struct{ Status, SSEType, KMSMasterKeyArn string }

func (t target) describe(c *api.Call) (*tableDescription, error) {
	table, err := t.find(c)
	if err != nil {
		return nil, err
	}
	description, err := describe(c, table)
	return description, t.explain(err)
}

func describe(c *api.Call, table *schema.Table) (*tableDescription, error) {
	sizes, err := c.Engine.Sizes(c.Context, table.Name)
	if err != nil {
		return nil, err
	}
	options := table.Options
	d := &tableDescription{
		TableName:                 table.Name,
		TableStatus:               active,
		TableArn:                  c.ARN(table.Name, ""),
		TableID:                   tableID(table),
		CreationDateTime:          max(0, api.Seconds(table.Created)),
		AttributeDefinitions:      awsform.AttributesOf(&table.Definition),
		KeySchema:                 awsform.KeyOf(table.Key),
		ItemCount:                 sizes[""].Items,
		TableSizeBytes:            sizes[""].Bytes,
		rates:                     ratesOf(options.Limits, table.Throughput),
		StreamSpecification:       streamSpecification{options.Stream != "", options.Stream},
		SSEDescription:            encryptionOf(c, options.Encryption),
		DeletionProtectionEnabled: options.DeletionProtection,
	}
	slices.SortFunc(
		d.AttributeDefinitions,
		func(a, b awsform.AttributeDefinition) int { return strings.Compare(a.AttributeName, b.AttributeName) },
	)
	d.BillingModeSummary.BillingMode = awsform.BillingModeOf(table.Throughput)
	d.TableClassSummary.TableClass = cmp.Or(options.Class, schema.StandardClass)
	if table.StreamLabel != "" {
		d.LatestStreamLabel, d.LatestStreamArn = table.StreamLabel, c.StreamARN(table.Name, table.StreamLabel)
	}
	for _, ix := range table.LocalIndexes() {
		d.LocalSecondaryIndexes = append(
			d.LocalSecondaryIndexes,
			describeIndex(c.ARNOf(table.Owner(&ix)), &ix, sizes[ix.Name]),
		)
	}
	for _, ix := range table.GlobalIndexes() {
		d.GlobalSecondaryIndexes = append(d.GlobalSecondaryIndexes, globalDescription{
			indexDescription: describeIndex(c.ARNOf(table.Owner(&ix)), &ix, sizes[ix.Name]),
			IndexStatus:      table.StateOf(&ix).Status.String(),
			Backfilling:      table.StateOf(&ix).Status == schema.Creating,
			rates:            ratesOf(ix.Limits, ix.Throughput),
		})
	}
	return d, nil
}

func describeIndex(arn string, ix *schema.Index, size backend.Size) indexDescription {
	return indexDescription{
		ix.Name,
		arn,
		awsform.KeyOf(ix.Key),
		awsform.ProjectionOf(ix.Projection),
		size.Items,
		size.Bytes,
	}
}

func ratesOf(limits schema.Limits, throughput schema.Throughput) (r rates) {
	warm := warmth(limits, throughput)
	r.ProvisionedThroughput.ReadCapacityUnits = throughput.Read
	r.ProvisionedThroughput.WriteCapacityUnits = throughput.Write
	r.OnDemandThroughput = maximums{limits.Maximum.Read, limits.Maximum.Write}
	r.WarmThroughput.ReadUnitsPerSecond, r.WarmThroughput.WriteUnitsPerSecond = warm.Read, warm.Write
	r.WarmThroughput.Status = active
	return r
}

// encryptionOf describes a key that was given as an ARN, an alias or an id.
func encryptionOf(c *api.Call, key string) encryption {
	prefix := "arn:aws:kms:" + c.Region + ":" + api.Account + ":"
	switch {
	case key == "":
		return encryption{}
	case strings.HasPrefix(key, "arn:"):
		prefix = ""
	case !strings.HasPrefix(key, "alias/"):
		prefix += "key/"
	}
	return encryption{Status: enabled, SSEType: "KMS", KMSMasterKeyArn: prefix + key}
}

// tableID has the form of a random UUID. It lasts as long as the table, without being stored.
func tableID(table *schema.Table) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %s", table.Created.UnixMilli(), table.Name))
	sum[6] = sum[6]&0x0f | 0x40 // the version
	sum[8] = sum[8]&0x3f | 0x80 // the variant
	return fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
}

// setStatus gives a status to the table and to all its global indexes.
func (d *tableDescription) setStatus(status string) {
	d.TableStatus = status
	for i := range d.GlobalSecondaryIndexes {
		d.GlobalSecondaryIndexes[i].IndexStatus = status
	}
}
