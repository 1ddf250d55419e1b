package executor

import (
	"context"
	"strings"

	"github.com/keyql/keyql/executor/internal/settings"
	"github.com/keyql/keyql/internal/plan"
)

func (r *run) set(p *plan.Set) (err error) {
	if r.engine.IsRemote() && strings.EqualFold(p.Setting.Text, "throttle") {
		// EXPORT writes this into a script, which must load on DynamoDB too.
		r.summary.Message = "nothing was set"
		r.warn("DynamoDB keeps its own limits, so throttle has no effect here")
		return nil
	}
	r.summary.Message, err = r.settings.Set(p.Setting, p.Value)
	return err
}

func (r *run) resetCapacity() error {
	r.engine.ResetUnits()
	r.summary.Message = "capacity counters reset"
	return nil
}

func (r *run) resetDatabase(ctx context.Context) error {
	if err := r.mayChangeNow("RESET DATABASE"); err != nil {
		return err
	}
	kept, err := r.db.keptStart()
	if err == nil {
		err = r.checkExported(r.failedExport, "reset")
	}
	if err != nil {
		return err
	}
	r.summary.Message = "the tables are as they were when the server started"
	return r.engine.Restore(ctx, kept.engine)
}

func (r *run) wait(ctx context.Context, p *plan.Wait) error {
	d, err := settings.Duration(p.Duration)
	if err != nil {
		return err
	}
	r.summary.Message = "waited " + d.String()
	return r.engine.Wait(ctx, d)
}

func (r *run) waitForIndexes(ctx context.Context) error {
	r.summary.Message = "every index is active and has caught up"
	if r.engine.IsRemote() {
		r.summary.Message = "every index is active" // DynamoDB does not say how far one lags
	}
	return r.engine.WaitForIndexes(ctx, r.client.Progress)
}
