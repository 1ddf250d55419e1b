package storage

import (
	"testing"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/storage/internal/journal"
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
	t.primary().start([]operation{{key: "k", partitionLen: 2}})
}
