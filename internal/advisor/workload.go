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

// Record is the first statement of a shape, and what all of that shape have done.
type Record struct {
	text string
	args []value.Value
	Tally
}

// Tally counts the work of statements.
type Tally struct {
	Runs     int
	Read     int // items
	Returned int
}

// Add counts one more run. A nil Record counts nothing.
func (r *Record) Add(read, returned int) {
	if r != nil {
		r.Runs++
		r.Read += read
		r.Returned += returned
	}
}

// Record returns the record of a statement's shape, or nil if there is no room for it.
func (w *Workload) Record(shape []byte, text string, args []value.Value) *Record {
	if record := w.byShape[string(shape)]; record != nil {
		return record
	}
	size := len(text)
	for _, arg := range args {
		size += arg.Size()
	}
	if len(w.records) == maxShapes || size > maxStatementBytes {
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

// Snapshot returns a copy that later statements do not change.
func (w *Workload) Snapshot() Workload {
	snapshot := Workload{partial: w.partial}
	for _, record := range w.records {
		snapshot.records = append(snapshot.records, new(*record))
	}
	return snapshot
}
