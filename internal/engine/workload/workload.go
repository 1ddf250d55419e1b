// Package workload records how tables are asked for items: one record for each shape of request.
package workload

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/keyql/keyql/internal/rules/access"
	"github.com/keyql/keyql/internal/rules/expr"
)

// Bounds on what a Workload keeps.
const (
	maxShapes      = 1000
	maxSampleBytes = 8 << 10
)

// Workload is the records of a database. It is safe for concurrent use, and the zero Workload is empty.
type Workload struct {
	mu      sync.Mutex
	byKey   map[string]*Recorder
	all     []*Recorder // in the order of first use
	partial atomic.Bool
}

// Shape is what all the runs of a record share.
type Shape struct {
	Pattern *access.Pattern
	Exports bool // whether it reads everything on purpose
}

// Sample is the values of one run.
type Sample struct {
	Text  string // as SQL, for people
	Args  expr.Args
	Limit int // the most rows wanted, or 0
}

func (s *Sample) fits() bool {
	size := len(s.Text)
	for _, arg := range s.Args {
		size += arg.Size()
	}
	return size <= maxSampleBytes
}

// Record is what the requests of one shape have done.
type Record struct {
	Shape
	Sample        // of the run that read most
	Runs          int
	Read, Matched int // items, in all the runs
}

// Recorder adds to one record. Each has its own lock, so that different requests do not wait for each other.
type Recorder struct {
	workload *Workload
	mu       sync.Mutex
	record   Record
	mostRead int // -1 until there is a sample
}

// Recorder returns the recorder of the shape with this key, or nil if there is no room for it.
func (w *Workload) Recorder(key string, shape Shape) *Recorder {
	w.mu.Lock()
	defer w.mu.Unlock()
	if recorder := w.byKey[key]; recorder != nil {
		return recorder
	}
	if len(w.all) == maxShapes || len(key) > maxSampleBytes {
		w.partial.Store(true)
		return nil
	}
	if w.byKey == nil {
		w.byKey = map[string]*Recorder{}
	}
	recorder := &Recorder{workload: w, record: Record{Shape: shape}, mostRead: -1}
	w.byKey[key] = recorder
	w.all = append(w.all, recorder)
	return recorder
}

// Add counts one more run. It copies the sample if it keeps it. A nil Recorder counts nothing.
func (r *Recorder) Add(sample Sample, read, matched int) {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.record.Runs++
	r.record.Read += read
	r.record.Matched += matched
	switch {
	case read <= r.mostRead:
	case sample.fits():
		r.record.Sample = Sample{strings.Clone(sample.Text), slices.Clone(sample.Args), sample.Limit}
		r.mostRead = read
	case r.mostRead < 0:
		r.workload.partial.Store(true)
	}
}

// Partial reports whether a request was left out, for want of room.
func (w *Workload) Partial() bool { return w.partial.Load() }

// Records returns a copy of the records that have a sample.
func (w *Workload) Records() []Record {
	w.mu.Lock()
	defer w.mu.Unlock()
	var records []Record
	for _, recorder := range w.all {
		recorder.mu.Lock()
		if recorder.mostRead >= 0 {
			records = append(records, recorder.record)
		}
		recorder.mu.Unlock()
	}
	return records
}
