package executor

import (
	"context"
	"errors"
	"time"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/background"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/text/quote"
)

// confirm asks before a change to remote tables that cannot be undone.
func (r *run) confirm(question string) error {
	if location := r.engine.Location(); location == "" || r.client.Confirm(question+" on "+location+"?") {
		return nil
	}
	return declined()
}

func declined() error { return diag.New(diag.Cancelled, "nothing was changed") }

// withSpinner makes a call that reports no progress of its own, and shows that it goes on if it may take minutes.
func (r *run) withSpinner(task string, call func() error) (err error) {
	if r.engine.Can.AnswerAtOnce {
		return call()
	}
	job := background.Start(task, func() { err = call() })
	for tick := time.Tick(100 * time.Millisecond); ; {
		select {
		case <-job.Done():
			job.Wait()
			return err
		case <-tick:
			r.client.Progress(report.Progress{Task: task})
		}
	}
}

// halfDone adds to an error how far a remote statement had come, since there it is not atomic.
func (r *run) halfDone(ctx context.Context, err error) error {
	if r.engine.Can.Undo {
		return err
	}
	err = orStopped(ctx, err)
	told := *diag.From(err, diag.Remote)
	told.Message += "; " + quote.Count(r.summary.Count, "item") + " had been " + r.summary.Verb
	if r.summary.Count > 0 {
		told.Message += ", and DynamoDB does not undo that"
	}
	if failed, ok := errors.AsType[*backend.ItemError](err); ok {
		return &backend.ItemError{Position: failed.Position, Err: &told}
	}
	return &told
}
