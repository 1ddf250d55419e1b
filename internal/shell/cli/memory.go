package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// The garbage allowed between two collections is the larger of these.
const (
	garbageBytes   = 48 << 20
	garbagePercent = 30 // of the live heap
)

// tuneCollector suits the collector to a database in memory, unless the user has: it runs
// seldom while the heap is small, and more often than usual once that is most of the process.
func tuneCollector() {
	if !tunedByUser() {
		scheduleCollection(0)
	}
}

func tunedByUser() bool { return os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" }

// holdCollector stops collections until resume is called. It is for reading
// a database file, when nearly all that is allocated stays.
func holdCollector() (resume func()) {
	if tunedByUser() {
		return func() {}
	}
	percent := debug.SetGCPercent(-1)
	return func() { debug.SetGCPercent(percent) }
}

// scheduleCollection sets the next collection, and has itself called again after it.
func scheduleCollection(liveBytes uint64) {
	const smallestHeap = 4 << 20 // as the runtime reckons
	debug.SetGCPercent(int(max(garbagePercent, 100*garbageBytes/max(liveBytes, smallestHeap))))
	runtime.AddCleanup(new(*int), func(struct{}) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		scheduleCollection(live[0].Value.Uint64())
	}, struct{}{})
}
