package cli

import (
	"os"
	"runtime/debug"
)

// ballast is never touched, so it takes no real memory. It only makes the collector start later.
var ballast []byte //nolint:unused // its size is its use

// tuneCollector suits the collector to a database in memory, unless the user has: it runs
// seldom while the heap is small, and more often than usual once that is most of the process.
func tuneCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(-1) // or making the ballast would start a collection
		ballast = make([]byte, 64<<20)
		debug.SetGCPercent(60)
	}
}
