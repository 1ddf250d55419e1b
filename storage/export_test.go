package storage

import (
	"testing"

	"github.com/keyql/keyql/internal/journal"
)

// UseDisk makes the stores that the test opens use this disk. The test must not be parallel.
func UseDisk(t testing.TB, d journal.Disk) {
	before := disk
	disk = d
	t.Cleanup(func() { disk = before })
}
