package storage

import (
	"testing"
	"time"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/storage/internal/journal"
	"github.com/keyql/keyql/storage/internal/keys"
)

// UseDisk makes the stores that the test opens use this disk. The test must not be parallel.
func UseDisk(t testing.TB, d journal.Disk) {
	before := disk
	disk = d
	t.Cleanup(func() { disk = before })
}

// BreakBacklog makes the next batch of a table's keys panic on its goroutine.
func BreakBacklog(b backend.Backend, table string) {
	t := b.(*store).find(table)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.primary().keys.Add([]byte("k"), keys.Operation{PartitionLen: 2}, 0)
	t.primary().keys.Flush()
}

// PassRealTime moves the real date ahead for the rest of a test, which must not be parallel.
func PassRealTime(t *testing.T, d time.Duration) {
	before := realTime
	realTime = func() time.Time { return before().Add(d) }
	t.Cleanup(func() { realTime = before })
}
