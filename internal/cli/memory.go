package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// tuneCollector suits the collector to a database in memory, unless the user has: it runs
// seldom while the heap is small, and more often than usual once that is most of the process.
func tuneCollector() {
	if !tunedByUser() {
		scheduleCollection(0, 0)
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

// garbageAllowed returns the bytes to allocate before the next collection. They grow with
// what has been allocated so far, so that a short job stays small and a long one collects seldom.
func garbageAllowed(live, allocated uint64) uint64 {
	const (
		fewest, most = 6 << 20, 48 << 20
		smallHeap    = 26 << 20 // is not worth collecting
		shortJob     = 96 << 20
	)
	forLength := fewest + (allocated-min(allocated, shortJob))/3
	return max(live/5, min(forLength, most), smallHeap-min(live, smallHeap))
}

// scheduleCollection sets the next collection, and has itself called again after it.
func scheduleCollection(live, allocated uint64) {
	const smallestHeap = 4 << 20 // as the runtime reckons
	debug.SetGCPercent(int(100 * garbageAllowed(live, allocated) / max(live, smallestHeap)))
	runtime.AddCleanup(new(*int), func(struct{}) {
		heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/heap/allocs:bytes"}}
		metrics.Read(heap)
		scheduleCollection(heap[0].Value.Uint64(), heap[1].Value.Uint64())
	}, struct{}{})
}
