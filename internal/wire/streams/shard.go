package streams

import (
	"fmt"
	"hash/crc32"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/wire/api"
)

// shard is one of a stream's runs of shardSize sequence numbers, counted from 0.
// Each is the only child of the one before.
type shard uint64

const shardSize = 10_000

func shardOf(sequence uint64) shard { return shard((sequence - 1) / shardSize) }

func (s shard) first() uint64 { return uint64(s)*shardSize + 1 }

// end returns the sequence number after the last that the shard has so far.
func (s shard) end(stream backend.Stream) uint64 { return min((s + 1).first(), stream.Next) }

// closed reports whether the shard will get no more records.
func (s shard) closed(stream backend.Stream) bool {
	return s < shardOf(stream.Next) || !stream.Closed.IsZero()
}

// id sorts as the shards of a stream do, and fits no other stream.
func (s shard) id(stream backend.Stream) string {
	return fmt.Sprintf("shardId-%020d-%08x", s, crc32.ChecksumIEEE([]byte(stream.Label)))
}

func readShardID(o api.Object, member string) string {
	const shortest, longest = 28, 65
	o.Length(member, shortest, longest)
	return o.Text(member)
}

// findShard undoes id, for a shard that the stream has or has had.
func findShard(stream backend.Stream, id string) (s shard, err error) {
	if _, err := fmt.Sscanf(id, "shardId-%d-", &s); err != nil || s > shardOf(stream.Next) || s.id(stream) != id {
		return 0, api.Errorf(api.ResourceNotFound, "Requested resource not found: Shard does not exist")
	}
	return s, nil
}

// The lengths that clients accept in a sequence number.
const (
	shortestSequence = 21
	longestSequence  = 40
)

func formatSequence(sequence uint64) string { return fmt.Sprintf("%0*d", shortestSequence, sequence) }

type shardDescription struct {
	ShardID             string `json:"ShardId"`
	ParentShardID       string `json:"ParentShardId,omitempty"`
	SequenceNumberRange struct {
		StartingSequenceNumber string
		EndingSequenceNumber   string `json:",omitempty"`
	}
}

func (s shard) describe(stream backend.Stream) shardDescription {
	d := shardDescription{ShardID: s.id(stream)}
	d.SequenceNumberRange.StartingSequenceNumber = formatSequence(s.first())
	if s.closed(stream) {
		d.SequenceNumberRange.EndingSequenceNumber = formatSequence(s.last(stream))
	}
	if s > 0 {
		d.ParentShardID = (s - 1).id(stream)
	}
	return d
}

// last returns the end of the shard's range so far. That of an empty shard is its start.
func (s shard) last(stream backend.Stream) uint64 { return max(s.first(), s.end(stream)-1) }
