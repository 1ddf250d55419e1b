package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor/internal/resume"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// copyRows runs INSERT ... SELECT.
// Like an import it is metered and not throttled, and on the embedded store it stores all or none.
func (r *run) copyRows(ctx context.Context, p *plan.Insert) error {
	if err := r.outsideTransaction("INSERT ... SELECT"); err != nil {
		return err
	}
	if err := r.confirmSlip(p.Warnings, p.Verb); err != nil {
		return err
	}
	offered := 0
	var source iter.Seq2[backend.Row, error] = func(yield func(backend.Row, error) bool) {
		offer := rowFunc(func(item value.Item) error {
			offered++
			if !yield(backend.Row{Item: item, Line: offered}, nil) {
				return errCallerStopped
			}
			return nil
		})
		_, err := r.produce(ctx, p.Select, offer, readOptions{billing: backend.Metered})
		if err != nil && !errors.Is(err, errCallerStopped) {
			yield(backend.Row{}, err)
		}
	}
	from := plan.AccessOf(p)
	var ahead *readAhead
	if r.engine.IsRemote() { // the embedded store keeps all the rows aside anyway
		ahead = &readAhead{table: p.Table, whole: func() bool { return !r.repeatable(p) }}
		source = ahead.of(source)
	}
	load := &backend.Load{
		Table: p.Table, Rows: source, Replace: p.Verb == plan.ReplaceVerb,
		PassOver: p.PassOver, MaxBytes: r.copyLimit(ctx, from),
	}
	r.summary.Verb = pastTense[p.Verb]
	stored, err := r.engine.Load(ctx, load, r.usage())
	r.summary.Count, r.returned = stored, offered
	r.bound = true
	if err != nil {
		left := resume.OfLoad(load.Unfinished)
		return r.partlyWritten(ctx, explainCopyFailure(p, err), p.Table, left.Unknown, func() string {
			return resume.Copy(load, ahead.all, r.statement.Filled(r.statement.Span()))
		})
	}
	r.notePassedOver(p.PassOver, offered)
	return nil
}

// repeatable reports whether a copy's SELECT would give the same rows after some of them have been stored.
func (r *run) repeatable(p *plan.Insert) bool {
	if from := plan.AccessOf(p); from != nil && from.Table.Name == p.Table.Name {
		return false
	}
	return !r.calc.Drew() && !r.calc.ReadClock()
}

// copyLimit bounds what a short statement can make the embedded store hold.
func (r *run) copyLimit(ctx context.Context, from *plan.Access) int64 {
	const least, timesTheSource = 2 << 30, 4
	if from == nil || r.engine.IsRemote() {
		return least
	}
	sizes, _ := r.engine.Sizes(ctx, from.Table.Name) // the read reports a table that has gone
	return max(least, timesTheSource*sizes[""].Stored())
}

// explainCopyFailure speaks of the SELECT's rows, where a load speaks of a file's lines.
func explainCopyFailure(p *plan.Insert, err error) error {
	failed, ok := errors.AsType[*backend.ItemError](err)
	if !ok {
		return err
	}
	told := *diag.From(failed.Err, diag.Remote)
	switch cause := cmp.Or(fault.Of(err), &fault.Cause{}); cause.Reason {
	case fault.ImportTooLarge:
		return diag.New(diag.TooComplex, "the rows take more than %s, which is the most that this statement may store",
			capacity.RoughSize(cause.Limit))
	case fault.KeyTaken:
		if cause.Actual > 0 {
			told.Message = fmt.Sprintf("row %d has the same key, %.200s", cause.Actual, cause.Value)
		}
		told.Hint = "REPLACE INTO " + quote.Name(p.Table.Name) +
			" lets the later item win, and ON CONFLICT DO NOTHING the earlier"
	}
	told.Message = fmt.Sprintf("row %d of the SELECT: %s", failed.Position, told.Message)
	return &told
}

// maxAheadBytes is how much of a repeatable SELECT is read before the first write.
const maxAheadBytes = 32 << 20

// readAhead holds back a copy's rows, so that it does not read its own output, and can tell which are left if it stops.
type readAhead struct {
	table *schema.Table // which must be able to take each row
	whole func() bool   // whether it must hold all the rows, however many
	all   []backend.Row // nil if it did not
}

func (a *readAhead) of(source iter.Seq2[backend.Row, error]) iter.Seq2[backend.Row, error] {
	return func(yield func(backend.Row, error) bool) {
		var held []backend.Row
		release := func() bool {
			return !slices.ContainsFunc(held, func(row backend.Row) bool { return !yield(row, nil) })
		}
		bytes, streaming := 0, false
		for row, err := range source {
			if err == nil {
				err = backend.AboutItem(row.Line, a.table.CheckItemAndPromises("", row.Item))
			}
			if err != nil {
				yield(row, err)
				return
			}
			held, bytes = append(held, row), bytes+len(row.Item)
			streaming = streaming || bytes > maxAheadBytes && !a.whole()
			if !streaming && bytes > maxComputedBytes {
				yield(row, diag.New(diag.TooComplex, "the rows must all be read first, and they take more than 2 GB").
					WithHint("narrow the SELECT, so that each statement copies a part of the rows"))
				return
			}
			if streaming {
				if !release() {
					return
				}
				held = nil
			}
		}
		if !streaming {
			a.all = held
			release()
		}
	}
}
