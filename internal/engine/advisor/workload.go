package advisor

import (
	"slices"
	"strings"

	"github.com/keyql/keyql/value"
)

// Bounds on what a Workload keeps.
const (
	maxShapes         = 1000
	maxStatementBytes = 8 << 10
)

// Workload is the statements that have looked for items, one record a shape.
// The zero Workload is empty. It is not safe for concurrent use.
type Workload struct {
	byShape map[string]*Record
	records []*Record // in the order of first use
	partial bool      // whether a statement was left out, for want of room
}

// Record is what the statements of one shape have done, and the one of them that read most.
type Record struct {
	text string
	args []value.Value

	Runs                    int
	read, matched, mostRead int // items
}

// Add counts one more run. A nil Record counts nothing.
func (r *Record) Add(text string, args []value.Value, read, matched int) {
	if r == nil {
		return
	}
	r.Runs++
	r.read += read
	r.matched += matched
	if read > r.mostRead && fits(text, args) {
		r.text, r.args, r.mostRead = strings.Clone(text), slices.Clone(args), read
	}
}

// wasted reports whether the runs, taken together, read far more than they returned.
func (r *Record) wasted(limit int) bool {
	returned := r.matched
	if limit > 0 {
		returned = min(returned, limit*r.Runs)
	}
	return reading{read: r.read, returned: returned}.wasteful()
}

func fits(text string, args []value.Value) bool {
	size := len(text)
	for _, arg := range args {
		size += arg.Size()
	}
	return size <= maxStatementBytes
}

// Record returns the record of a statement's shape, or nil if there is no room for it.
func (w *Workload) Record(shape []byte, text string, args []value.Value) *Record {
	if record := w.byShape[string(shape)]; record != nil {
		return record
	}
	if len(w.records) == maxShapes || !fits(text, args) {
		w.partial = true
		return nil
	}
	if w.byShape == nil {
		w.byShape = map[string]*Record{}
	}
	record := &Record{text: strings.Clone(text), args: slices.Clone(args)}
	w.byShape[string(shape)], w.records = record, append(w.records, record)
	return record
}

// Partial reports whether a statement was left out, for want of room.
func (w *Workload) Partial() bool { return w.partial }

// Snapshot returns a copy that later statements do not change.
func (w *Workload) Snapshot() Workload {
	snapshot := Workload{partial: w.partial}
	for _, record := range w.records {
		snapshot.records = append(snapshot.records, new(*record))
	}
	return snapshot
}
