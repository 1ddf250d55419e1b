package executor

import (
	"context"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/source"
)

func (r *run) wait(ctx context.Context, p *plan.Wait) error {
	d, ok := durationKind.parse(p.Duration.Text)
	if !ok {
		return source.At(p.Duration.Span, diag.New(diag.InvalidValue, "WAIT takes %s", durationKind.takes))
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
