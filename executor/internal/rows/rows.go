// Package rows is the small operators that a SELECT's rows flow through once they have been read.
package rows

import (
	"encoding/binary"
	"errors"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/plan/calc"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/value"
)

// Stage takes rows one at a time, and passes some on to the next.
type Stage interface {
	// Add must copy the row's slices if it keeps them.
	Add(row *calc.Row) error
	// End passes on what has been held back.
	End() error
}

// ErrEnough tells the source that the limit has been reached. It must still call End.
var ErrEnough = errors.New("no more rows are wanted")

// Run is what the stages of one SELECT share.
type Run struct {
	Plan  *plan.Select
	Env   *calc.Env
	Limit int
	Sink  report.Sink
	Warn  func(warning string)
	// SharesItems means that the store holds the rows' items anyway, so keeping one takes no memory.
	SharesItems bool

	Emitted int // the rows that the sink has been given

	heldBytes int
}

// Stages returns the first of the stages that the plan needs. The limit must be above 0.
func (r *Run) Stages() Stage {
	p := r.Plan
	var stage Stage = output{r}
	var sorting *sorter
	if !p.Sorted {
		sorting = &sorter{order: r.totalOrder(), next: stage}
		stage = sorting
	}
	if p.Distinct != nil {
		stage = newDistinct(r, stage)
	}
	if len(p.Columns) > 0 {
		stage = &columns{Run: r, next: stage}
	}
	if sorting != nil && canScreen(p, r.Limit) {
		stage = screen{stage, sorting}
	}
	if g := p.Grouping; g != nil {
		stage = newGrouping(r, r.filtered(g.Having, stage))
	}
	return r.filtered(p.Filter, stage)
}

// passOn gives a stage a row that was held back, unless the statement has been stopped.
func (r *Run) passOn(next Stage, row *calc.Row) error {
	if err := r.Env.Context.Err(); err != nil {
		return err
	}
	return next.Add(row)
}

// maxHeldBytes bounds what one statement's sorts and groupings keep besides the table's own items.
const maxHeldBytes = 1 << 30

// hold counts some values that a stage keeps, or with a negative count lets go.
func (r *Run) hold(bytes int) error {
	r.heldBytes += bytes
	r.Env.HeldBytes += bytes
	if r.Env.HeldBytes <= maxHeldBytes {
		return nil
	}
	return diag.New(diag.TooComplex, "this would hold more than 1 GB of rows to sort or group them").
		WithHint("add a LIMIT, or narrow the condition")
}

// Release stops counting what the stages hold. They must not be used again.
func (r *Run) Release() { _ = r.hold(-r.heldBytes) } // less is never too much

// own gives values memory of their own, and returns how much that is.
func own(values []value.Value) (bytes int) {
	for i, v := range values {
		values[i] = v.Clone()
		bytes += v.Footprint()
	}
	return bytes
}

// appendIdentity appends bytes that are equal exactly for equal lists of values, missing ones included.
func appendIdentity(dst []byte, values []value.Value) []byte {
	for _, v := range values {
		text := v.Text()
		if !v.Kind().Ordered() {
			text = v.String()
		}
		dst = append(binary.AppendUvarint(append(dst, byte(v.Kind())), uint64(len(text))), text...)
	}
	return dst
}
