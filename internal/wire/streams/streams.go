// Package streams answers the calls of DynamoDB Streams. It keeps no state:
// shards are ranges of sequence numbers, and an iterator holds its own position.
package streams

import (
	"slices"
	"strings"
	"time"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/schema/awsform"
	"github.com/keyql/keyql/internal/wire/api"
)

// Operations returns the package's operations by name.
func Operations() map[string]api.Operation {
	return map[string]api.Operation{
		"ListStreams":      listStreams,
		"DescribeStream":   describeStream,
		"GetShardIterator": getShardIterator,
		"GetRecords":       getRecords,
	}
}

// maxPage is the most streams or shards that a list has.
const maxPage = 100

// streamName tells a stream from all others.
type streamName struct{ table, label string }

func parseStreamName(arn string) (name streamName, ok bool) {
	table, suffix, _ := api.SplitARN(arn)
	label, ok := strings.CutPrefix(suffix, "/stream/")
	return streamName{table, label}, ok
}

func readStreamName(request api.Object, member string) streamName {
	const shortest, longest = 37, 1024
	request.Length(member, shortest, longest)
	name, ok := parseStreamName(request.Text(member))
	if !ok && request.Has(member) {
		request.Refuse(api.Validation("Invalid StreamArn"))
	}
	return name
}

// read returns the stream and some of its records, unless something is wrong with the members read so far.
func (name streamName) read(c *api.Call, from uint64, most int) (backend.Stream, []backend.Change, error) {
	if err := c.Body.Err(); err != nil {
		return backend.Stream{}, nil, err
	}
	c.Table = name.table
	stream, changes, err := c.Engine.Simulator().ReadStream(c.Context, name.table, name.label, from, most)
	if fault.Is(err, fault.StreamNotFound) {
		err = api.Errorf(api.ResourceNotFound, "Requested resource not found: Stream: %s not found",
			c.StreamARN(name.table, name.label))
	}
	return stream, changes, err
}

func (name streamName) find(c *api.Call) (backend.Stream, error) {
	stream, _, err := name.read(c, 0, 0)
	return stream, err
}

type streamSummary struct{ StreamArn, TableName, StreamLabel string }

func summaryOf(c *api.Call, stream backend.Stream) streamSummary {
	return streamSummary{c.StreamARN(stream.Table, stream.Label), stream.Table, stream.Label}
}

type listReply struct {
	Streams                []streamSummary
	LastEvaluatedStreamArn string `json:",omitempty"`
}

func listStreams(c *api.Call) (any, error) {
	limit, after := c.Body.Limit("Limit", maxPage), readStreamName(c.Body, "ExclusiveStartStreamArn")
	if c.Body.Has("TableName") {
		c.Table = c.Body.TableName()
	}
	if err := c.Body.Err(); err != nil {
		return nil, err
	}
	// No two streams have the same label, so it is a position even when its stream is gone.
	streams := c.Engine.Simulator().Streams()
	slices.SortFunc(streams, func(a, b backend.Stream) int { return strings.Compare(a.Label, b.Label) })
	reply := listReply{Streams: []streamSummary{}}
	for _, stream := range streams {
		if stream.Label <= after.label || c.Table != "" && stream.Table != c.Table {
			continue
		}
		if len(reply.Streams) == limit {
			reply.LastEvaluatedStreamArn = reply.Streams[limit-1].StreamArn
			break
		}
		reply.Streams = append(reply.Streams, summaryOf(c, stream))
	}
	return reply, nil
}

type streamDescription struct {
	streamSummary
	StreamStatus            string
	StreamViewType          schema.StreamView
	CreationRequestDateTime float64
	KeySchema               []awsform.KeyElement
	Shards                  []shardDescription
	LastEvaluatedShardID    string `json:"LastEvaluatedShardId,omitempty"`
}

// readParent returns the shard whose children are asked for, if any.
func readParent(request api.Object) string {
	filter := request.Object("ShardFilter")
	if request.Has("ShardFilter") {
		filter.Require("Type", "ShardId")
	}
	filter.Enum("Type", "CHILD_SHARDS")
	return readShardID(filter, "ShardId")
}

func describeStream(c *api.Call) (any, error) {
	c.Body.Require("StreamArn")
	limit := c.Body.Limit("Limit", maxPage)
	after, parent := readShardID(c.Body, "ExclusiveStartShardId"), readParent(c.Body)
	stream, err := readStreamName(c.Body, "StreamArn").find(c)
	if err != nil {
		return nil, err
	}
	begun, err := time.Parse(backend.LabelLayout, stream.Label)
	d := streamDescription{
		streamSummary:           summaryOf(c, stream),
		StreamStatus:            "ENABLED",
		StreamViewType:          stream.View,
		CreationRequestDateTime: api.Seconds(begun),
		KeySchema:               awsform.KeyOf(stream.Key),
		Shards:                  []shardDescription{},
	}
	if !stream.Closed.IsZero() {
		d.StreamStatus = "DISABLED"
	}
	for s := shardOf(stream.Oldest); s <= shardOf(stream.Next); s++ {
		described := s.describe(stream)
		if described.ShardID <= after || parent != "" && described.ParentShardID != parent {
			continue
		}
		if len(d.Shards) == limit {
			d.LastEvaluatedShardID = d.Shards[limit-1].ShardID
			break
		}
		d.Shards = append(d.Shards, described)
	}
	return struct{ StreamDescription streamDescription }{d}, err
}
