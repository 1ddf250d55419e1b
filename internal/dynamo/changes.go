package dynamo

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/aws/aws-sdk-go-v2/service/dynamodbstreams"
	streamtypes "github.com/aws/aws-sdk-go-v2/service/dynamodbstreams/types"
	"github.com/aws/smithy-go/middleware"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/value"
)

// quietPages is how many empty pages in a row end the reading of an open shard. That has no last page, and DynamoDB
// sends empty ones for the stretches without writes. This allows more than one a minute of a shard's four hours or so.
const quietPages = 300

// Changes reads every shard from its start, as a stream cannot be read backward.
func (c *client) Changes(ctx context.Context, name string, last int) ([]backend.Change, error) {
	k, err := c.refresh(ctx, name)
	if err != nil {
		return nil, err
	}
	noStream := fault.Cause{Reason: fault.StreamNotFound, Owner: fault.Owner{Table: name}}.Err()
	arn := k.description.LatestStreamArn
	if arn == nil {
		return nil, noStream
	}
	shards, err := c.shards(ctx, arn)
	kept := &tail{most: last}
	if err == nil {
		err = backend.Together(len(shards), &capacity.Usage{}, func(i int, _ *capacity.Usage) error {
			return c.readShard(ctx, arn, shards[i], kept)
		})
	}
	if exception(err) == notFound {
		return nil, reworded(noStream, err)
	}
	if err != nil {
		return nil, err
	}
	kept.trim()
	return kept.changes, nil
}

func (c *client) shards(ctx context.Context, arn *string) ([]streamtypes.Shard, error) {
	var shards []streamtypes.Shard
	for input := (dynamodbstreams.DescribeStreamInput{StreamArn: arn}); ; {
		output, err := call(ctx, c, c.streams.DescribeStream, &input, account{})
		if err != nil || output.StreamDescription == nil {
			return shards, err
		}
		shards = append(shards, output.StreamDescription.Shards...)
		input.ExclusiveStartShardId = output.StreamDescription.LastEvaluatedShardId
		if input.ExclusiveStartShardId == nil {
			return shards, nil
		}
	}
}

func (c *client) readShard(ctx context.Context, arn *string, shard streamtypes.Shard, kept *tail) error {
	start, err := call(ctx, c, c.streams.GetShardIterator, &dynamodbstreams.GetShardIteratorInput{
		StreamArn: arn, ShardId: shard.ShardId, ShardIteratorType: streamtypes.ShardIteratorTypeTrimHorizon,
	}, account{})
	if err != nil {
		return err
	}
	open := shard.SequenceNumberRange == nil || shard.SequenceNumberRange.EndingSequenceNumber == nil
	began := answeredBy(start.ResultMetadata)
	for iterator, empty := start.ShardIterator, 0; iterator != nil; {
		page, err := call(ctx, c, c.streams.GetRecords, &dynamodbstreams.GetRecordsInput{ShardIterator: iterator},
			account{})
		if err != nil {
			return err
		}
		changes, err := decodeRecords(page.Records)
		if err != nil {
			return err
		}
		kept.add(changes)
		empty++
		if len(changes) > 0 {
			empty = 0
		}
		// A busy table may never give an empty page. A time yet to come is a simulated clock's, and tells nothing.
		now := answeredBy(page.ResultMetadata)
		isNew := func(change backend.Change) bool { return !change.At.Before(began) && change.At.Before(now) }
		if open && (empty == quietPages || slices.ContainsFunc(changes, isNew)) {
			break
		}
		iterator = page.NextShardIterator
	}
	return nil
}

// answeredBy returns the end of the second in which an answer was sent, by the clock that also dates the records.
func answeredBy(answer middleware.Metadata) time.Time {
	sent, ok := awsmiddleware.GetServerTime(answer)
	if !ok {
		sent = time.Now()
	}
	return sent.Truncate(time.Second).Add(time.Second)
}

// tail keeps the changes with the highest sequence numbers.
type tail struct {
	mu      sync.Mutex // for add
	changes []backend.Change
	most    int
}

func (t *tail) add(changes []backend.Change) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.changes = append(t.changes, changes...)
	if len(t.changes)/2 > t.most {
		t.trim()
	}
}

func (t *tail) trim() {
	slices.SortStableFunc(t.changes, func(a, b backend.Change) int {
		x, y := a.Sequence.Text(), b.Sequence.Text()
		return cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(x, y))
	})
	t.changes = slices.Delete(t.changes, 0, max(0, len(t.changes)-t.most))
}

func decodeRecords(records []streamtypes.Record) ([]backend.Change, error) {
	var d decoder
	changes := make([]backend.Change, len(records))
	for i, record := range records {
		r := cmp.Or(record.Dynamodb, &streamtypes.StreamRecord{})
		changes[i] = backend.Change{
			Sequence: sequenceOf(aws.ToString(r.SequenceNumber)), At: aws.ToTime(r.ApproximateCreationDateTime),
			Event: backend.Event(record.EventName),
			Keys:  d.item(fromImage(r.Keys)), Old: d.item(fromImage(r.OldImage)), New: d.item(fromImage(r.NewImage)),
			ByTTL: record.UserIdentity != nil && aws.ToString(record.UserIdentity.Type) == "Service",
		}
	}
	if d.err != nil {
		return nil, diag.New(diag.Remote, "the stream has a value that DynamoDB cannot hold: %s",
			diag.From(d.err, diag.Remote).Message)
	}
	return changes, nil
}

// sequenceOf falls back on a string, as a sequence number may have more digits than a number can.
func sequenceOf(digits string) value.Value {
	if number, err := value.ParseNumber(digits); err == nil {
		return number
	}
	return value.String(digits)
}

// fromImage copies between the SDK's two sets of types for the same values.
func fromImage(image map[string]streamtypes.AttributeValue) wireItem {
	item := make(wireItem, len(image))
	for name, v := range image {
		item[name] = fromStream(v)
	}
	return item
}

func fromStream(streamed streamtypes.AttributeValue) types.AttributeValue {
	switch v := streamed.(type) {
	case *streamtypes.AttributeValueMemberS:
		return &types.AttributeValueMemberS{Value: v.Value}
	case *streamtypes.AttributeValueMemberN:
		return &types.AttributeValueMemberN{Value: v.Value}
	case *streamtypes.AttributeValueMemberB:
		return &types.AttributeValueMemberB{Value: v.Value}
	case *streamtypes.AttributeValueMemberBOOL:
		return &types.AttributeValueMemberBOOL{Value: v.Value}
	case *streamtypes.AttributeValueMemberNULL:
		return &types.AttributeValueMemberNULL{Value: v.Value}
	case *streamtypes.AttributeValueMemberSS:
		return &types.AttributeValueMemberSS{Value: v.Value}
	case *streamtypes.AttributeValueMemberNS:
		return &types.AttributeValueMemberNS{Value: v.Value}
	case *streamtypes.AttributeValueMemberBS:
		return &types.AttributeValueMemberBS{Value: v.Value}
	case *streamtypes.AttributeValueMemberM:
		return &types.AttributeValueMemberM{Value: fromImage(v.Value)}
	case *streamtypes.AttributeValueMemberL:
		list := &types.AttributeValueMemberL{}
		for _, element := range v.Value {
			list.Value = append(list.Value, fromStream(element))
		}
		return list
	}
	return nil
}
