package dynamo

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/schema/awsform"
)

// describedOptions returns the options that a description tells of.
func describedOptions(d *types.TableDescription) schema.Options {
	options := schema.Options{DeletionProtection: aws.ToBool(d.DeletionProtectionEnabled)}
	options.Limits.Maximum = decodeMaximum(d.OnDemandThroughput)
	if stream := d.StreamSpecification; stream != nil && aws.ToBool(stream.StreamEnabled) {
		options.Stream = schema.StreamView(stream.StreamViewType)
	}
	if class := d.TableClassSummary; class != nil {
		options.Class = schema.ClassOf(string(class.TableClass))
	}
	sse := d.SSEDescription
	if sse != nil && sse.Status != types.SSEStatusDisabled && sse.Status != types.SSEStatusDisabling {
		options.Encryption = cmp.Or(aws.ToString(sse.KMSMasterKeyArn), schema.ManagedKey)
	}
	options.Replicas = decodeReplicas(d)
	return options
}

// decodeReplicas leaves out the table's own Region, which a description may list too.
func decodeReplicas(d *types.TableDescription) (replicas []schema.Replica) {
	own, _ := arn.Parse(aws.ToString(d.TableArn)) // without one, no Region is its own
	for _, replica := range d.Replicas {
		if region := aws.ToString(replica.RegionName); region != own.Region {
			replicas = append(replicas, schema.Replica{
				Region: region, Encryption: aws.ToString(replica.KMSMasterKeyId),
				StronglyConsistent: d.MultiRegionConsistency == types.MultiRegionConsistencyStrong,
			})
		}
	}
	return replicas
}

func decodeMaximum(t *types.OnDemandThroughput) schema.Throughput {
	if t == nil {
		return schema.Throughput{}
	}
	return schema.Throughput{
		Read: max(0, aws.ToInt64(t.MaxReadRequestUnits)), Write: max(0, aws.ToInt64(t.MaxWriteRequestUnits)),
	}
}

// changeOfMaximum holds only the rates that differ, and is nil if none does.
func changeOfMaximum(from, to schema.Throughput) *types.OnDemandThroughput {
	if from == to {
		return nil
	}
	changed := func(from, to int64) *int64 {
		if from == to {
			return nil
		}
		return new(cmp.Or(to, awsform.NoMaximum))
	}
	return &types.OnDemandThroughput{
		MaxReadRequestUnits: changed(from.Read, to.Read), MaxWriteRequestUnits: changed(from.Write, to.Write),
	}
}

// separateOption is one that takes a request of its own to read.
type separateOption struct {
	read func(*client, context.Context, *types.TableDescription, *schema.Options) error
	same func(a, b schema.Options) bool
}

var separateOptions = []separateOption{
	{(*client).readTTL, func(a, b schema.Options) bool { return a.TTL == b.TTL }},
	{(*client).readTags, func(a, b schema.Options) bool { return slices.Equal(a.Tags, b.Tags) }},
	{(*client).readRecovery, func(a, b schema.Options) bool { return a.PointInTimeRecovery == b.PointInTimeRecovery }},
}

// isSetBy reports whether a change sets the option: whether the result is the same whatever it was before.
func (o separateOption) isSetBy(change func(*schema.Options)) bool {
	off, on := schema.Options{}, schema.Options{TTL: "any", Tags: []schema.Tag{{Key: "any"}}, PointInTimeRecovery: true}
	change(&off)
	change(&on)
	return o.same(off, on)
}

// Options returns what it could read together with an error that wraps fault.ErrDenied.
func (c *client) Options(ctx context.Context, name string) (schema.Options, error) {
	k, err := c.refresh(ctx, name)
	if err != nil {
		return c.recall(name).options(), err
	}
	options, err := c.readOptions(ctx, k.description, separateOptions)
	options.Resource = k.options().Resource
	if err == nil {
		c.reviseTable(name, func(table *schema.Table) { table.Options, table.PartialOptions = options, false })
	}
	return options, err
}

func (k known) options() schema.Options { return cmp.Or(k.table, &schema.Table{}).Options }

// reviseTable changes a copy of a table's definition, if that is known.
func (c *client) reviseTable(name string, change func(*schema.Table)) {
	c.revise(name, func(k *known) {
		if k.table != nil {
			k.table = new(*k.table)
			change(k.table)
		}
	})
}

// readOptions takes an option for unset on a server that lacks its call.
func (c *client) readOptions(
	ctx context.Context, d *types.TableDescription, wanted []separateOption,
) (schema.Options, error) {
	options := describedOptions(d)
	var denied error
	for _, option := range wanted {
		switch err := option.read(c, ctx, d, &options); {
		case err == nil, exception(err) == unknownOperation:
		case errors.Is(err, fault.ErrDenied):
			denied = cmp.Or(denied, err)
		default:
			return options, err
		}
	}
	return options, denied
}

func (c *client) readTTL(ctx context.Context, d *types.TableDescription, options *schema.Options) error {
	output, err := call(ctx, c, c.api.DescribeTimeToLive, &dynamodb.DescribeTimeToLiveInput{TableName: d.TableName},
		account{})
	if err != nil || output.TimeToLiveDescription == nil {
		return err
	}
	ttl := output.TimeToLiveDescription
	if ttl.TimeToLiveStatus == types.TimeToLiveStatusEnabled || ttl.TimeToLiveStatus == types.TimeToLiveStatusEnabling {
		options.TTL = aws.ToString(ttl.AttributeName)
	}
	return nil
}

// readTags leaves out the tags that AWS itself gives, as nobody may set or remove those.
func (c *client) readTags(ctx context.Context, d *types.TableDescription, options *schema.Options) error {
	if d.TableArn == nil {
		return nil
	}
	for input := (dynamodb.ListTagsOfResourceInput{ResourceArn: d.TableArn}); ; {
		output, err := call(ctx, c, c.api.ListTagsOfResource, &input, account{})
		if err != nil {
			return err
		}
		for _, tag := range output.Tags {
			if key := aws.ToString(tag.Key); !strings.HasPrefix(key, schema.ReservedTagPrefix) {
				options.Tags = schema.WithTags(options.Tags, schema.Tag{Key: key, Value: aws.ToString(tag.Value)})
			}
		}
		input.NextToken = output.NextToken
		if aws.ToString(input.NextToken) == "" {
			return nil
		}
	}
}

func (c *client) readRecovery(ctx context.Context, d *types.TableDescription, options *schema.Options) error {
	output, err := call(ctx, c, c.api.DescribeContinuousBackups,
		&dynamodb.DescribeContinuousBackupsInput{TableName: d.TableName}, account{})
	if err != nil || output.ContinuousBackupsDescription == nil {
		return err
	}
	recovery := output.ContinuousBackupsDescription.PointInTimeRecoveryDescription
	options.PointInTimeRecovery = recovery != nil &&
		recovery.PointInTimeRecoveryStatus == types.PointInTimeRecoveryStatusEnabled
	return nil
}
