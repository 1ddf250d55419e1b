package streams

import (
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/wire/api"
)

const iteratorLife = 15 * time.Minute

// iterator is a position in a shard. Its text is the stream's ARN, a bar, and the rest in base64.
type iterator struct {
	stream streamName
	shard  shard
	next   uint64 // the sequence number to read from
}

const iteratorLayout = "%d %d %d %d"

// issue returns the iterator's text, which is good for iteratorLife from now.
func (it iterator) issue(c *api.Call) string {
	position := fmt.Appendf(nil, iteratorLayout, it.shard, it.next, c.Engine.Now().UnixMilli(), c.Engine.Restores())
	return c.StreamARN(it.stream.table, it.stream.label) + "|" + base64.RawURLEncoding.EncodeToString(position)
}

var (
	errIterator = api.Validation("Invalid ShardIterator")
	errTrimmed  = api.Errorf("TrimmedDataAccessException", "The operation attempted to read past the oldest stream "+
		"record in a shard.")
)

func expired(created string) error {
	return api.Errorf("ExpiredIteratorException", "Iterator expired. It was created %s.", created)
}

// parseIterator undoes issue.
func parseIterator(c *api.Call, text string) (iterator, error) {
	bar := strings.LastIndexByte(text, '|')
	stream, named := parseStreamName(text[:max(bar, 0)])
	position, err := base64.RawURLEncoding.DecodeString(text[bar+1:])
	if !named || err != nil {
		return iterator{}, errIterator
	}
	it := iterator{stream: stream}
	var issued int64
	var restores uint64
	if _, err := fmt.Sscanf(string(position), iteratorLayout, &it.shard, &it.next, &issued, &restores); err != nil {
		return iterator{}, errIterator
	}
	switch {
	case restores != c.Engine.Restores(): // its position would stand for other records
		return iterator{}, expired("before RESET DATABASE")
	case c.Engine.Now().Sub(time.UnixMilli(issued)) > iteratorLife:
		return iterator{}, expired("more than 15 minutes ago")
	}
	return it, nil
}

// check refuses a position that is not in the stream, or no longer.
func (it iterator) check(stream backend.Stream) error {
	switch end := it.shard.end(stream); {
	case it.shard > shardOf(stream.Next) || it.next < it.shard.first() || it.next > end:
		return errIterator
	case it.next < min(stream.Oldest, end):
		return errTrimmed
	}
	return nil
}

// The types of iterator.
const (
	trimHorizon   = "TRIM_HORIZON"
	latest        = "LATEST"
	atSequence    = "AT_SEQUENCE_NUMBER"
	afterSequence = "AFTER_SEQUENCE_NUMBER"
)

// start is where a request wants an iterator to begin.
type start struct {
	kind     string
	sequence string
}

func readStart(request api.Object) start {
	request.Length("SequenceNumber", shortestSequence, longestSequence)
	at := start{
		request.Enum("ShardIteratorType", afterSequence, latest, atSequence, trimHorizon),
		request.Text("SequenceNumber"),
	}
	switch needed := at.kind == atSequence || at.kind == afterSequence; {
	case needed && at.sequence == "":
		request.Refuse(api.Validation("Must specify a SequenceNumber for ShardIteratorType %s", at.kind))
	case !needed && at.sequence != "":
		request.Refuse(api.Validation("Must not specify a SequenceNumber for ShardIteratorType %s", at.kind))
	}
	return at
}

// in returns the sequence number to read a shard from.
func (at start) in(stream backend.Stream, s shard) (uint64, error) {
	end := s.end(stream)
	switch at.kind {
	case trimHorizon:
		return min(max(s.first(), stream.Oldest), end), nil
	case latest:
		return end, nil
	}
	sequence, err := strconv.ParseUint(at.sequence, 10, 64)
	if err != nil || sequence < s.first() || sequence > s.last(stream) {
		return 0, api.Validation("Invalid SequenceNumber: %s is not in shard %s", at.sequence, s.id(stream))
	}
	if at.kind == afterSequence {
		sequence++
	}
	return min(sequence, end), nil
}

func getShardIterator(c *api.Call) (any, error) {
	c.Body.Require("StreamArn", "ShardId", "ShardIteratorType")
	it := iterator{stream: readStreamName(c.Body, "StreamArn")}
	id, at := readShardID(c.Body, "ShardId"), readStart(c.Body)
	stream, err := it.stream.find(c)
	if err != nil {
		return nil, err
	}
	it.shard, err = findShard(stream, id)
	if err != nil {
		return nil, err
	}
	it.next, err = at.in(stream, it.shard)
	if err != nil {
		return nil, err
	}
	return struct{ ShardIterator string }{it.issue(c)}, it.check(stream)
}
