package streams

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"math"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/wire/api"
)

// The most that one call returns.
const (
	maxRecords = 1000
	maxBytes   = 1 << 20
)

type record struct {
	EventID      string        `json:"eventID"`
	EventName    backend.Event `json:"eventName"`
	EventVersion string        `json:"eventVersion"`
	EventSource  string        `json:"eventSource"`
	Region       string        `json:"awsRegion"`
	Change       change        `json:"dynamodb"`
	UserIdentity identity      `json:"userIdentity,omitzero"`
}

type change struct {
	ApproximateCreationDateTime int64
	Keys                        api.Item
	NewImage, OldImage          api.Item `json:",omitempty"`
	SequenceNumber              string
	SizeBytes                   int
	StreamViewType              schema.StreamView
}

type identity struct {
	Type        string
	PrincipalID string `json:"PrincipalId"`
}

func recordOf(c *api.Call, stream backend.Stream, sequence uint64, changed backend.Change) record {
	id := sha256.Sum256(fmt.Appendf(nil, "%s %d", stream.Label, sequence))
	r := record{
		EventID:   hex.EncodeToString(id[:16]),
		EventName: changed.Event, EventVersion: "1.1", EventSource: "aws:dynamodb", Region: c.Region,
		Change: change{
			ApproximateCreationDateTime: changed.At.Unix(),
			Keys:                        api.Item(changed.Keys),
			NewImage:                    api.Item(changed.New),
			OldImage:                    api.Item(changed.Old),
			SequenceNumber:              formatSequence(sequence),
			SizeBytes:                   changed.Keys.Size() + changed.New.Size() + changed.Old.Size(),
			StreamViewType:              stream.View,
		},
	}
	if changed.ByTTL {
		r.UserIdentity = identity{"Service", "dynamodb.amazonaws.com"}
	}
	return r
}

type recordsReply struct {
	Records           []record
	NextShardIterator string `json:",omitempty"`
}

func getRecords(c *api.Call) (any, error) {
	const longestIterator = 2048
	c.Body.Require("ShardIterator")
	c.Body.Length("ShardIterator", 1, longestIterator)
	text, limit := c.Body.Text("ShardIterator"), cmp.Or(c.Body.IntIn("Limit", 1, math.MaxInt), maxRecords)
	if limit > maxRecords {
		c.Body.Refuse(api.Errorf(api.LimitExceeded, "Limit must be at most %d", maxRecords))
	}
	if err := c.Body.Err(); err != nil {
		return nil, err
	}
	it, err := parseIterator(c, text)
	if err != nil {
		return nil, err
	}
	stream, changes, err := it.stream.read(c, it.next, limit)
	if err != nil {
		return nil, err
	}
	if err := it.check(stream); err != nil {
		return nil, err
	}
	reply, end, size := recordsReply{Records: []record{}}, it.shard.end(stream), 0
	for _, changed := range changes {
		r := recordOf(c, stream, it.next, changed)
		size += r.Change.SizeBytes
		if it.next == end || size > maxBytes { // one record always fits
			break
		}
		reply.Records = append(reply.Records, r)
		it.next++
	}
	if it.next < end || !it.shard.closed(stream) {
		reply.NextShardIterator = it.issue(c)
	}
	return reply, nil
}
