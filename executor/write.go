package executor

import (
	"context"
	"errors"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor/internal/resume"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/text/quote"
)

var pastTense = map[plan.Verb]string{
	plan.InsertVerb: "inserted", plan.ReplaceVerb: "replaced", plan.UpdateVerb: "updated",
	plan.UpsertVerb: "upserted", plan.DeleteVerb: "deleted",
}

// explainFailure rewords a failed condition that an item not exist, which in SQL only INSERT and NOT EXISTS have.
func explainFailure(err error, writes []backend.Write) error {
	failed, ok := errors.AsType[*backend.ItemError](err)
	if !ok || !fault.Is(err, fault.ConditionFailed) {
		return err
	}
	w := &writes[failed.Position]
	if w.Verb == backend.Check && w.Condition.Op == expr.Not {
		return backend.AboutItem(failed.Position, diag.New(diag.TransactionCancelled,
			"%s has an item %.200s that meets the condition", w.Table.Owner(nil), w.Key()))
	}
	if w.Verb != backend.Put {
		return err
	}
	duplicate := diag.New(diag.DuplicateKey, "%s already has an item with the key %.200s", w.Table.Owner(nil), w.Key()).
		WithHint("INSERT never overwrites; REPLACE INTO %s does", quote.Name(w.Table.Name))
	if refused, ok := errors.AsType[*backend.RefusedError](err); ok {
		duplicate = backend.Refused(duplicate, refused.Answer)
	}
	return backend.AboutItem(failed.Position, duplicate)
}

// write sends the batch.
func (r *run) write(ctx context.Context, verb plan.Verb) ([]backend.Outcome, error) {
	r.summary.Verb = pastTense[verb]
	switch r.batch.Len() {
	case 0:
		return nil, nil
	case 1:
		return r.sendBatch(ctx)
	}
	return r.writeMany(ctx)
}

func (r *run) sendBatch(ctx context.Context) ([]backend.Outcome, error) {
	outcomes, err := r.engine.Write(ctx, &r.batch, r.usage())
	r.batch.Targets, r.batch.Vary = nil, nil // lest an idle session keep the old items alive
	for i := range outcomes {
		if outcomes[i].Status == backend.Made {
			r.summary.Count++
			r.existed = outcomes[i].Old != ""
		}
	}
	if err != nil {
		return outcomes, explainFailure(err, r.batch.Writes)
	}
	return outcomes, nil
}

// writeMany stands apart so that a single write allocates no closure.
func (r *run) writeMany(ctx context.Context) (outcomes []backend.Outcome, err error) {
	err = r.withSpinner("writing "+quote.Count(r.batch.Len(), "item"), func() (err error) {
		outcomes, err = r.sendBatch(ctx)
		return err
	})
	return outcomes, err
}

// batchStopped is partlyWritten for the batch's Writes. A single write that surely failed needs no more words.
func (r *run) batchStopped(
	ctx context.Context, err error, outcomes []backend.Outcome, finish func(resume.Remainder) string,
) error {
	var left resume.Remainder
	for i, outcome := range outcomes {
		left.Add(r.batch.Writes[i].Item, outcome.Status)
	}
	if len(r.batch.Writes) == 1 && len(left.Unknown) == 0 {
		return err
	}
	return r.partlyWritten(ctx, err, r.batch.Writes[0].Table, left.Unknown, func() string { return finish(left) })
}
