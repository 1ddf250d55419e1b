package executor

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/rules/capacity"
	"github.com/keyql/keyql/internal/text/quote"
)

// confirm asks before a change to remote tables that cannot be undone.
func (r *run) confirm(question string) error {
	if r.db.remote == nil || r.client.Confirm(question+" on "+r.db.remote.Location()+"?") {
		return nil
	}
	return declined()
}

func declined() error { return diag.New(diag.Cancelled, "nothing was changed") }

// patiently makes a call that reports no progress of its own. A remote one may take minutes, so it gets a spinner.
func (r *run) patiently(task string, call func() error) error {
	if r.db.remote == nil {
		return call()
	}
	done := make(chan error, 1)
	go func() { done <- call() }()
	for tick := time.Tick(100 * time.Millisecond); ; {
		select {
		case err := <-done:
			return err
		case <-tick:
			r.client.Progress(report.Progress{Task: task})
		}
	}
}

// halfDone adds to an error how far a remote statement had come, since there it is not atomic.
func (r *run) halfDone(ctx context.Context, err error) error {
	if r.db.remote == nil {
		return err
	}
	if _, coded := errors.AsType[*diag.Error](err); !coded && ctx.Err() != nil {
		err = stopped(ctx)
	}
	told := *diag.From(err, diag.Remote)
	if told.Message += "; " + quote.Count(r.summary.Count, "item") + " had been " + r.summary.Verb; r.summary.Count > 0 {
		told.Message += ", and DynamoDB does not undo that"
	}
	if failed, ok := errors.AsType[*backend.ItemError](err); ok {
		return &backend.ItemError{Position: failed.Position, Err: &told}
	}
	return &told
}

// vet has a remote table checked for items that its indexes left out.
// The units are not the statement's own, so they get a note.
func (r *run) vet(ctx context.Context, table string) error {
	var usage capacity.Usage
	err := r.db.remote.Vet(ctx, table, &usage)
	r.db.withBooks(func() { r.db.meter.Add(usage) })
	if read, _ := usage.Total(); read > 0 {
		r.summary.Notes = append(r.summary.Notes, fmt.Sprintf("%s RCU more, once, to check the indexes of %s", capacity.Decimal(read), quote.Name(table)))
	}
	return err
}
