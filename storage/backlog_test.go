package storage

import (
	"strings"
	"testing"
)

func TestLongKeysEndABatchEarly(t *testing.T) {
	b := backlog{content: content{partitions: map[string]*partition{}}}
	defer b.closeBacklog()
	op := operation{key: strings.Repeat("k", 3000), partitionLen: 2000, action: countOnly, units: 1}
	const writes, entries = 20_000, 1_000_000
	for range writes {
		b.add(op, entries)
		if held := len(b.waiting) * len(op.key); held > 16<<20 {
			t.Fatalf("%d bytes of keys are waiting", held)
		}
	}
	if got := b.settled().partitions[op.key[:op.partitionLen]].write; got != writes {
		t.Errorf("got %v units, want %d", got, writes)
	}
}
