// Package workload records how tables are used: one record for each shape of statement or request.
package workload

import (
	"sync"
	"sync/atomic"

	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/value"
)

// Bounds on what a Workload keeps.
const (
	maxShapes      = 1000 // that look for items, and as many again that only store them
	maxSampleBytes = 8 << 10
	maxSamples     = 12
)

// Workload is the records of a database. It is safe for concurrent use, and the zero Workload is empty.
type Workload struct {
	mu      sync.RWMutex
	byKey   map[string]*Recorder
	all     []*Recorder // in the order of first use
	lookups int
	partial atomic.Bool

	uses, observedBytes atomic.Int64
	unobserved          atomic.Bool // whether a use was left out
}

// Source is the door that a request came by.
type Source string

// The sources.
const (
	SQL Source = "sql"
	API Source = "api"
)

// Shape is what all the runs of a record share.
type Shape struct {
	Source    Source
	Operation string // such as SELECT or PutItem
	Action
	Exports bool // whether it reads everything on purpose
}

// Sample is the values of one run.
type Sample struct {
	Text  string // as SQL, for people
	Args  expr.Args
	Limit int        // the most rows wanted, or 0
	Item  value.Item // that an Insert or a Replace stored, or the first of several
}

// Run is what one run did.
type Run struct {
	Index                   string
	Read, Matched, Returned int // items
	Usage                   capacity.Usage
}

// Record is what the requests of one shape have done.
type Record struct {
	Shape
	Sample           // of the run that read most
	Samples []Sample // of a few runs, each as likely as any other to be among them
	Index   string   // that the last run read

	Runs                    int
	Read, Matched, Returned int
	ReadUnits, WriteUnits   float64
	Throttled               int // runs
}

// Find returns the recorder of the shape with this key, or nil if there is none yet.
func (w *Workload) Find(key []byte) *Recorder {
	w.mu.RLock()
	defer w.mu.RUnlock()
	return w.byKey[string(key)]
}

// Recorder returns the recorder of the shape with this key, or nil if there is no room for it.
func (w *Workload) Recorder(key string, shape Shape) *Recorder {
	w.mu.Lock()
	defer w.mu.Unlock()
	if recorder := w.byKey[key]; recorder != nil {
		return recorder
	}
	alike := w.lookups
	if shape.Find == nil {
		alike = len(w.all) - w.lookups
	}
	if alike == maxShapes || len(key) > maxSampleBytes {
		w.noteLeftOut(shape)
		return nil
	}
	if w.byKey == nil {
		w.byKey = map[string]*Recorder{}
	}
	if shape.Find != nil {
		w.lookups++
	}
	recorder := newRecorder(w, key, shape)
	w.byKey[key] = recorder
	w.all = append(w.all, recorder)
	return recorder
}

func (w *Workload) noteLeftOut(shape Shape) {
	if shape.Find != nil {
		w.partial.Store(true)
	}
}

// Partial reports whether a request that looks for items was left out, for want of room.
func (w *Workload) Partial() bool { return w.partial.Load() }

// Records returns a copy of the records that have a sample.
func (w *Workload) Records() []Record {
	w.mu.RLock()
	defer w.mu.RUnlock()
	var records []Record
	for _, recorder := range w.all {
		if record, ok := recorder.snapshot(); ok {
			records = append(records, record)
		}
	}
	return records
}

// Pattern returns the record as a pattern of one call a second, whose draws are its samples.
func (r *Record) Pattern() *Pattern {
	step, samples := &Step{Action: r.Action}, r.Samples
	if len(samples) == 0 {
		samples = []Sample{r.Sample}
	}
	for _, sample := range samples {
		step.Calls = append(step.Calls, sample.Call())
	}
	return &Pattern{Statement: r.Text, Rate: 1, Draws: len(step.Calls), Steps: []*Step{step}}
}

// Call returns the sample as one draw of a pattern.
func (s Sample) Call() Call {
	call := Call{Args: s.Args, Limit: s.Limit, Times: 1}
	if s.Item != "" {
		call.Items = []value.Item{s.Item}
	}
	return call
}
