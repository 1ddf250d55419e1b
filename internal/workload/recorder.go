package workload

import (
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"github.com/keyql/keyql/value"
)

// Recorder adds to one record. Each has its own lock, so that different requests do not wait for each other.
type Recorder struct {
	workload *Workload
	id       uint32 // a checksum of its key

	mu       sync.Mutex
	record   Record
	mostRead int      // -1 until there is a sample
	random   rand.PCG // never seeded, so that a script's advice is the same each time

	uses        map[string]*reservoir
	usesInOrder []*reservoir
}

func newRecorder(w *Workload, key string, shape Shape) *Recorder {
	return &Recorder{workload: w, id: crc32.ChecksumIEEE([]byte(key)), record: Record{Shape: shape}, mostRead: -1}
}

// Add counts one more run, and asks for its sample only if it may keep that. A nil Recorder counts nothing.
func (r *Recorder) Add(run Run, sampleOf func() Sample) {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.count(run)
	record, place := &r.record, len(r.record.Samples)
	if place == maxSamples {
		place = int(r.random.Uint64() % uint64(record.Runs))
	}
	readMost := run.Read > r.mostRead
	drawn := place < maxSamples
	if !readMost && !drawn {
		return
	}
	sample, ok := r.keepable(sampleOf())
	if !ok {
		if r.mostRead < 0 {
			r.workload.noteLeftOut(record.Shape)
		}
		return
	}
	if readMost {
		record.Sample, r.mostRead = sample, run.Read
	}
	if drawn {
		record.Samples = slices.Replace(record.Samples, place, min(place+1, len(record.Samples)), sample)
	}
}

func (r *Recorder) count(run Run) {
	record := &r.record
	record.Runs++
	record.Read += run.Read
	record.Matched += run.Matched
	record.Returned += run.Returned
	if record.Index != run.Index {
		record.Index = strings.Clone(run.Index)
	}
	throttled := 0
	for _, units := range run.Usage {
		if units.Table == record.Table {
			record.ReadUnits += units.Read
			record.WriteUnits += units.Write
			throttled += units.Throttled
		}
	}
	record.Throttled += min(1, throttled)
}

// keepable returns a copy of a sample that shares no memory with its request, unless it is too large to advise on.
func (r *Recorder) keepable(sample Sample) (Sample, bool) {
	size := len(sample.Text)
	for _, arg := range sample.Args {
		size += arg.Size()
	}
	switch {
	case size <= maxSampleBytes:
		args := slices.Collect(value.List(sample.Args...).Elements())
		return Sample{
			strings.Clone(sample.Text),
			args,
			sample.Limit,
			value.Item(strings.Clone(string(sample.Item))),
		}, true
	case r.record.Find == nil:
		return Sample{Text: fmt.Sprintf("%.200s…", sample.Text)}, true
	}
	return Sample{}, false
}

func (r *Recorder) snapshot() (Record, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	record := r.record
	record.Samples = slices.Clone(record.Samples)
	return record, r.mostRead >= 0
}
