package dynamo

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
)

// SetOptions reads only the options that the change sets, and sends only what differs.
func (c *client) SetOptions(ctx context.Context, name string, change func(*schema.Options)) error {
	return c.setOptions(ctx, name, change, nil)
}

// finishCreating sets what CreateTable cannot, and what a compatible server may have passed over in silence.
func (c *client) finishCreating(ctx context.Context, table *schema.Table) error {
	wanted := table.Options
	if wanted.IsZero() {
		return nil
	}
	return c.setOptions(ctx, table.Name, func(o *schema.Options) {
		o.Stream, o.DeletionProtection = wanted.Stream, wanted.DeletionProtection
		o.Limits.Maximum = wanted.Limits.Maximum
		if wanted.TTL != "" {
			o.TTL = wanted.TTL
		}
		if wanted.PointInTimeRecovery {
			o.PointInTimeRecovery = true
		}
	}, []string{"created " + table.Owner(nil).String()})
}

// optionsNotSet adds to an error that finishCreating did not get its turn.
func optionsNotSet(wanted schema.Options, err error) error {
	if wanted.TTL == "" && !wanted.PointInTimeRecovery {
		return err
	}
	told := *diag.From(err, diag.Remote)
	told.Message += "; the table has no ttl or point_in_time_recovery until ALTER TABLE sets them"
	return &told
}

// setOptions names in its error what the statement has done so far, and what it adds to that.
func (c *client) setOptions(ctx context.Context, name string, change func(*schema.Options), done []string) error {
	steps, err := c.planOptions(ctx, name, change)
	for i := 0; err == nil && i < len(steps); i++ {
		err = refusedSchema(steps[i].send(ctx))
		if err == nil {
			done = append(done, steps[i].done)
		}
	}
	if err == nil {
		c.reviseTable(name, func(table *schema.Table) { change(&table.Options) })
		return nil
	}
	if done == nil {
		return err
	}
	c.reviseTable(name, func(table *schema.Table) { table.PartialOptions = true })
	told := *diag.From(err, diag.Cancelled)
	told.Message += "; before that, keyql " + strings.Join(done, " and ")
	return &told
}

// step is one request that changes an option.
type step struct {
	done string // as in: turned TTL off
	send func(context.Context) error
}

func stepOf[In, Out any](c *client, done string, send operation[In, Out, dynamodb.Options], input *In) step {
	return step{done, func(ctx context.Context) error {
		_, err := call(ctx, c, send, input, account{})
		return err
	}}
}

// updateStep also waits until the table can take the next change.
func (c *client) updateStep(name, done string, input *dynamodb.UpdateTableInput) step {
	return step{done, func(ctx context.Context) error {
		return c.alter(ctx, name, func(*schema.Table) (*dynamodb.UpdateTableInput, error) { return input, nil })
	}}
}

func (c *client) planOptions(ctx context.Context, name string, change func(*schema.Options)) ([]step, error) {
	k, err := c.refresh(ctx, name)
	if err != nil {
		return nil, err
	}
	needed := slices.DeleteFunc(slices.Clone(separateOptions), func(o separateOption) bool {
		return !o.isSetBy(change)
	})
	from, err := c.readOptions(ctx, k.description, needed)
	if err != nil {
		return nil, err
	}
	to := from
	change(&to)
	if _, err := k.table.WithOptions(to); err != nil {
		return nil, err
	}
	if from.TTL != "" && to.TTL != "" && from.TTL != to.TTL {
		return nil, ttlInUse(name, from.TTL, to.TTL)
	}
	steps := slices.Concat(c.streamSteps(name, from.Stream, to.Stream),
		c.tagSteps(k.description.TableArn, from.Tags, to.Tags))
	if from.DeletionProtection != to.DeletionProtection {
		steps = append(steps, c.updateStep(name, "set deletion_protection", &dynamodb.UpdateTableInput{
			DeletionProtectionEnabled: &to.DeletionProtection,
		}))
	}
	if maximum := changeOfMaximum(from.Limits.Maximum, to.Limits.Maximum); maximum != nil {
		steps = append(steps,
			c.updateStep(name, "set the on-demand maximum", &dynamodb.UpdateTableInput{OnDemandThroughput: maximum}))
	}
	if from.Class != to.Class {
		class := types.TableClass(cmp.Or(to.Class, schema.StandardClass))
		steps = append(steps, c.updateStep(name, "set table_class", &dynamodb.UpdateTableInput{TableClass: class}))
	}
	if from.Encryption != to.Encryption {
		input := &dynamodb.UpdateTableInput{SSESpecification: encodeEncryption(to.Encryption)}
		steps = append(steps, c.updateStep(name, "set encryption_key", input))
	}
	if from.PointInTimeRecovery != to.PointInTimeRecovery {
		steps = append(steps, stepOf(c, "set point_in_time_recovery", c.api.UpdateContinuousBackups,
			&dynamodb.UpdateContinuousBackupsInput{
				TableName: &name,
				PointInTimeRecoverySpecification: &types.PointInTimeRecoverySpecification{
					PointInTimeRecoveryEnabled: &to.PointInTimeRecovery,
				},
			}))
	}
	return append(steps, c.ttlSteps(name, from.TTL, to.TTL)...), nil // last, as DynamoDB rations these
}

// ttlInUse refuses a change of the TTL attribute, of whose two requests DynamoDB would take only the first.
func ttlInUse(table, from, to string) error {
	alter := "ALTER TABLE " + quote.Name(table) + " SET (ttl = "
	return diag.New(diag.InvalidSchema, "table %s has its TTL on %s, and DynamoDB cannot move it to %s in one step",
		quote.Name(table), quote.Name(from), quote.Name(to)).
		WithHint("nothing was changed; turn TTL off, so that no item expires:\n%sNULL);\n"+
			"and when DynamoDB takes the next change, up to an hour later:\n%[1]s%s);", alter, quote.String(to))
}

// streamSteps turns a stream off before it turns another on, as a view cannot be changed in place.
func (c *client) streamSteps(name string, from, to schema.StreamView) (steps []step) {
	if from != to && from != "" {
		off := &types.StreamSpecification{StreamEnabled: new(false)}
		steps = append(steps,
			c.updateStep(name, "turned the stream off", &dynamodb.UpdateTableInput{StreamSpecification: off}))
	}
	if from != to && to != "" {
		steps = append(steps, c.updateStep(name, "turned the stream on",
			&dynamodb.UpdateTableInput{StreamSpecification: encodeStream(to)}))
	}
	return steps
}

func (c *client) ttlSteps(name, from, to string) (steps []step) {
	add := func(done string, ttl types.TimeToLiveSpecification) {
		steps = append(steps, stepOf(c, done, c.api.UpdateTimeToLive, &dynamodb.UpdateTimeToLiveInput{
			TableName: &name, TimeToLiveSpecification: &ttl,
		}))
	}
	if from != to && from != "" {
		add("turned TTL off", types.TimeToLiveSpecification{AttributeName: &from, Enabled: new(false)})
	}
	if from != to && to != "" {
		add("turned TTL on", types.TimeToLiveSpecification{AttributeName: &to, Enabled: new(true)})
	}
	return steps
}

// tagSteps removes before it adds, to stay within the quota.
func (c *client) tagSteps(arn *string, from, to []schema.Tag) (steps []step) {
	var removed []string
	for _, tag := range from {
		if !slices.ContainsFunc(to, func(kept schema.Tag) bool { return kept.Key == tag.Key }) {
			removed = append(removed, tag.Key)
		}
	}
	if removed != nil {
		steps = append(steps, stepOf(c, "removed the old tags", c.api.UntagResource,
			&dynamodb.UntagResourceInput{ResourceArn: arn, TagKeys: removed}))
	}
	added := slices.DeleteFunc(slices.Clone(to), func(tag schema.Tag) bool { return slices.Contains(from, tag) })
	if len(added) > 0 {
		steps = append(steps, stepOf(c, "set the new tags", c.api.TagResource,
			&dynamodb.TagResourceInput{ResourceArn: arn, Tags: encodeTags(added)}))
	}
	return steps
}

// addOptions gives a new table the options that its request can hold.
func addOptions(input *dynamodb.CreateTableInput, table *schema.Definition) {
	options := table.Options
	input.TableClass = types.TableClass(options.Class)
	if options.Encryption != "" {
		input.SSESpecification = encodeEncryption(options.Encryption)
	}
	for i, ix := range table.GlobalIndexes() {
		input.GlobalSecondaryIndexes[i].OnDemandThroughput = changeOfMaximum(schema.Throughput{}, ix.Limits.Maximum)
	}
	input.Tags = encodeTags(options.Tags)
	input.OnDemandThroughput = changeOfMaximum(schema.Throughput{}, options.Limits.Maximum)
	if options.Stream != "" {
		input.StreamSpecification = encodeStream(options.Stream)
	}
	if options.DeletionProtection {
		input.DeletionProtectionEnabled = new(true)
	}
}

func encodeEncryption(key string) *types.SSESpecification {
	switch key {
	case "":
		return &types.SSESpecification{Enabled: new(false)}
	case schema.ManagedKey:
		return &types.SSESpecification{Enabled: new(true), SSEType: types.SSETypeKms}
	}
	return &types.SSESpecification{Enabled: new(true), SSEType: types.SSETypeKms, KMSMasterKeyId: &key}
}

func encodeStream(view schema.StreamView) *types.StreamSpecification {
	return &types.StreamSpecification{StreamEnabled: new(true), StreamViewType: types.StreamViewType(view)}
}

func encodeTags(tags []schema.Tag) (encoded []types.Tag) {
	for _, tag := range tags {
		encoded = append(encoded, types.Tag{Key: &tag.Key, Value: &tag.Value})
	}
	return encoded
}
