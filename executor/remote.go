package executor

import (
	"time"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/background"
	"github.com/keyql/keyql/internal/report"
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
