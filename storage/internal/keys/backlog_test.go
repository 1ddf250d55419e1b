package keys

import (
	"strings"
	"testing"
)

func TestLongKeysEndABatchEarly(t *testing.T) {
	var b Backlog
	defer b.Close()
	key := strings.Repeat("k", 3000)
	op := Operation{PartitionLen: 2000, Action: Insert, Units: 1}
	const writes, entries = 20_000, 1_000_000
	for range writes {
		b.Add([]byte(key), op, entries)
		if held := len(b.waiting.keys); held > 17<<20 {
			t.Fatalf("%d bytes of keys are waiting", held)
		}
	}
	if got := b.Settled().Partitions[key[:op.PartitionLen]].Write; got != writes {
		t.Errorf("got %v units, want %d", got, writes)
	}
}

func TestCountsOfOnePartitionAddUpWhenTheyAreMerged(t *testing.T) {
	var b Backlog
	defer b.Close()
	const writes, units, growth = 1000, 400, 399 << 10
	for _, key := range []string{"a1", "b1"} {
		b.Add([]byte(key), Operation{PartitionLen: 1, Items: 1}, 2)
	}
	for _, key := range []string{"a1", "b1"} {
		for range writes {
			b.Add([]byte(key), Operation{PartitionLen: 1, Action: CountOnly, Units: units, Bytes: growth}, 2)
		}
	}
	if len(b.waiting.ops) > writes/10 {
		t.Errorf("%d operations are waiting", len(b.waiting.ops))
	}
	for _, key := range []string{"a", "b"} {
		if got := b.Settled().Partitions[key]; got.Write != writes*units || got.Size.Bytes != writes*growth ||
			got.Size.Items != 1 {
			t.Errorf("partition %s is %+v", key, got)
		}
	}
}
