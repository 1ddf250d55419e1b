package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// copyRows runs INSERT ... SELECT. Like an import it is metered and not throttled, and on the embedded store it stores all or none.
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
	load := &backend.Load{Table: p.Table, Rows: source, Replace: p.Verb == plan.ReplaceVerb, PassOver: p.PassOver, MaxBytes: r.copyLimit(ctx, from)}
	r.summary.Verb = pastTense[p.Verb]
	stored, err := r.engine.Load(ctx, load, r.usage())
	r.summary.Count, r.returned = stored, offered
	r.bound = true
	if err != nil {
		left := leftOf(load.Unfinished)
		return r.halfDone(ctx, explainCopyFailure(p, err), p.Table, left.unknown, func() string {
			return r.restOfCopy(load, left, ahead)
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

// restOfCopy gives the rows that are left, if all were read. Else the SELECT is repeatable, and is run once more.
func (r *run) restOfCopy(load *backend.Load, left remainder, ahead *readAhead) string {
	if ahead.all != nil {
		for _, row := range ahead.all[load.Taken:] {
			left.unsent = append(left.unsent, row.Item)
		}
		return toFinish(puttingOf(load).rest(left))
	}
	same := r.statement.Filled(r.statement.Span())
	if load.Replace {
		return "too many rows are left to list; this stores them, and those before them again with the same values:\n" +
			same + ";"
	}
	if !load.PassOver {
		same += onConflict
	}
	return toFinish([]string{same + ";"})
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
		return diag.New(diag.TooComplex, "the rows take more than %s, which is the most that this statement may store", capacity.RoughSize(cause.Limit))
	case fault.KeyTaken:
		if cause.Actual > 0 {
			told.Message = fmt.Sprintf("row %d has the same key, %.200s", cause.Actual, cause.Value)
		}
		told.Hint = "REPLACE INTO " + quote.Name(p.Table.Name) + " lets the later item win, and ON CONFLICT DO NOTHING the earlier"
	}
	told.Message = fmt.Sprintf("row %d of the SELECT: %s", failed.Position, told.Message)
	return &told
}
