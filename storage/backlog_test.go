package storage

import (
	"strings"
	"testing"
)

func TestLongKeysEndABatchEarly(t *testing.T) {
	b := backlog{content: content{partitions: map[string]*partition{}}}
	defer b.closeBacklog()
	op := operation{key: strings.Repeat("k", 3000), partitionLen: 2000, action: setKey, units: 1}
	const writes, entries = 20_000, 1_000_000
	for range writes {
		b.add(op, entries)
		if held := len(b.waiting) * len(op.key); held > 17<<20 {
			t.Fatalf("%d bytes of keys are waiting", held)
		}
	}
	if got := b.settled().partitions[op.key[:op.partitionLen]].write; got != writes {
		t.Errorf("got %v units, want %d", got, writes)
	}
}

func TestCountsOfOnePartitionAddUpWhenTheyAreMerged(t *testing.T) {
	b := backlog{content: content{partitions: map[string]*partition{}}}
	defer b.closeBacklog()
	const writes, units, growth = 1000, 400, 399 << 10
	for _, key := range []string{"a1", "b1"} {
		b.add(operation{key: key, partitionLen: 1, items: 1}, 2)
	}
	for _, key := range []string{"a1", "b1"} {
		for range writes {
			b.add(operation{key: key, partitionLen: 1, action: countOnly, units: units, bytes: growth}, 2)
		}
	}
	if len(b.waiting) > writes/10 {
		t.Errorf("%d operations are waiting", len(b.waiting))
	}
	for _, key := range []string{"a", "b"} {
		if got := b.settled().partitions[key]; got.write != writes*units || got.size.Bytes != writes*growth || got.size.Items != 1 {
			t.Errorf("partition %s is %+v", key, got)
		}
	}
}
