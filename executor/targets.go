package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor/internal/resume"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/plan/calc"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/value"
)

// remoteWave is how many items are written to DynamoDB between two reports of progress.
const remoteWave = 200

// writeTargets makes the statement's write to each item. The embedded store takes them all as one commit.
func (r *run) writeTargets(
	ctx context.Context, p *plan.Change, targets []value.Item,
) (made []backend.Outcome, err error) {
	total, wave := len(targets), len(targets)
	if r.engine.IsRemote() {
		wave = remoteWave
		if total > resume.MaxListedKeys { // so that a range of keys can say what is left
			slices.SortFunc(targets, resume.ByKey(p.Table))
		}
	}
	for start := 0; start < total; start += wave {
		if total > remoteWave {
			r.client.Progress(report.Progress{
				Task: "writing " + p.Table.Name, Done: int64(r.summary.Count), Total: int64(total),
			})
		}
		end := min(start+wave, total)
		var left resume.Remainder
		made, left, err = r.writeWave(ctx, p, targets[start:end], made)
		if err == nil {
			continue
		}
		if total == 1 && len(left.Unknown) == 0 {
			return nil, err
		}
		left.Unsent = slices.Concat(left.Unsent, targets[end:])
		return nil, r.partlyWritten(ctx, err, p.Table, left.Unknown, func() string {
			return r.finishChange(p, targets, left)
		})
	}
	return made, nil
}

// writeWave appends the outcomes that RETURNING needs, or returns an error with what is left. An item that
// changed after its write was worked out is read, and worked out again, so nobody's write is lost.
func (r *run) writeWave(
	ctx context.Context, p *plan.Change, targets []value.Item, made []backend.Outcome,
) ([]backend.Outcome, resume.Remainder, error) {
	for len(targets) > 0 {
		if err := r.batchTargets(ctx, p, targets); err != nil {
			return nil, resume.Remainder{Unsent: targets}, err
		}
		outcomes, err := r.sendBatch(ctx)
		var left resume.Remainder
		for i := range outcomes {
			status := outcomes[i].Status
			if status == backend.Failed && len(p.Uses) > 0 {
				status = backend.NotMade // it may match yet
			}
			left.Add(targets[i], status)
		}
		if err != nil {
			return nil, left, namingItem(err, p, targets)
		}
		if r.batch.Return != backend.NoImage {
			made = append(made, outcomes...)
		}
		targets, err = r.stillMatching(ctx, p, left.Unsent)
		if err != nil {
			return nil, left, err
		}
	}
	return made, resume.Remainder{}, nil
}

// batchTargets fills the batch with the write for each item, computing what DynamoDB cannot.
func (r *run) batchTargets(ctx context.Context, p *plan.Change, targets []value.Item) error {
	r.batch.Writes = append(r.batch.Writes[:0], r.startBatch(p))
	r.batch.Targets = targets
	if !p.Computes() {
		return nil
	}
	computed := make([]value.Value, 0, len(targets)*len(p.Computed))
	var row calc.Row
	bytes := 0
	for i, item := range targets {
		row.Item = item
		for _, c := range p.Computed {
			v, err := r.compute(c, &row)
			err = cmp.Or(err, ctx.Err())
			if err != nil {
				return namingItem(backend.AboutItem(i, err), p, targets)
			}
			computed = append(computed, v)
			bytes += len(v.Text())
		}
		if bytes > maxComputedBytes {
			return diag.New(diag.TooComplex, "the new values take more than 2 GB, which is the most for one statement").
				WithHint("narrow the condition, so that each statement changes a part of the items")
		}
	}
	r.batch.Vary = func(i int, write *backend.Write) {
		write.Args = append(make(expr.Args, 0, len(write.Args)+len(p.Uses)), write.Args...)
		for j, c := range p.Computed {
			write.Args[c.Action.Value.Slot] = computed[i*len(p.Computed)+j]
		}
		var unchanged *expr.Condition
		unchanged, write.Args = expr.Unchanged(targets[i], p.Uses, write.Args)
		write.Condition = expr.Join(expr.And, []*expr.Condition{write.Condition, unchanged})
	}
	return nil
}

const maxComputedBytes = 2 << 30

func (r *run) compute(c plan.Computed, row *calc.Row) (value.Value, error) {
	v, err := r.calc.Eval(c.Value, row, calc.Strict)
	if err != nil || c.Action.Verb == expr.Set {
		return v, err
	}
	return v, source.At(c.Value.Span, c.Action.Verb.CheckDelta(v.Kind()))
}

// namingItem adds to an error about one of the targets which item that was.
func namingItem(err error, p *plan.Change, targets []value.Item) error {
	failed, aboutItem := errors.AsType[*backend.ItemError](err)
	worded, coded := errors.AsType[*diag.Error](err)
	if aboutItem && coded {
		worded.Message += fmt.Sprintf("; the item is %.200s", p.Table.Key.Of(targets[failed.Position]))
	}
	return err
}

func (r *run) finishChange(p *plan.Change, targets []value.Item, left resume.Remainder) string {
	return resume.Change{Plan: p, Args: r.args, Statement: &r.statement}.Finish(targets, left)
}
