package executor

import (
	"context"
	"time"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor/internal/inspect"
	"github.com/keyql/keyql/executor/internal/resume"
	"github.com/keyql/keyql/internal/background"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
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
	if !r.engine.IsRemote() {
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

// partlyWritten adds to an error how far a statement had come on DynamoDB, where it is not atomic.
func (r *run) partlyWritten(
	ctx context.Context, err error, table *schema.Table, unknown []value.Item, finish func() string,
) error {
	if !r.engine.IsRemote() {
		return err
	}
	stop := resume.Stop{Table: table, Written: r.summary.Count, Verb: r.summary.Verb, Unknown: unknown, Finish: finish}
	return stop.Explain(orStopped(ctx, err))
}

func (r *run) showChanges(ctx context.Context, p *plan.ShowChanges) error {
	var changes *report.Listing
	err := r.withSpinner("reading the stream", func() (err error) {
		changes, err = inspect.Changes(ctx, r.engine, p)
		return err
	})
	return r.send(changes, err)
}
