package costs

import (
	"runtime"
	"runtime/metrics"
	"time"
)

const megabyte = 1 << 20

func metric(name string) float64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return float64(sample[0].Value.Uint64())
}

// liveBytes collects the garbage, and returns what is left.
func liveBytes() float64 {
	runtime.GC()
	return metric("/gc/heap/live:bytes")
}

// allocatedBy returns the bytes that the work allocates, which unlike its time hardly vary.
func allocatedBy(work func()) float64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc - before.TotalAlloc)
}

// peakDuring returns the most bytes that the heap held during the work, garbage included.
func peakDuring(work func()) float64 {
	runtime.GC()
	done, peak := make(chan struct{}), make(chan float64)
	go func() {
		for most := 0.0; ; {
			most = max(most, metric("/memory/classes/heap/objects:bytes"))
			select {
			case <-done:
				peak <- most
				return
			case <-time.After(time.Millisecond):
			}
		}
	}()
	work()
	close(done)
	return <-peak
}
