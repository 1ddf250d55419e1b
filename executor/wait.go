package executor

import (
	"context"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/source"
)

func (r *run) wait(ctx context.Context, wait *grammar.Wait) error {
	if wait.Indexes {
		r.summary.Message = "every index is active and has caught up"
		if r.engine.IsRemote() {
			r.summary.Message = "every index is active" // DynamoDB does not say how far one lags
		}
		return r.engine.WaitForIndexes(ctx, r.client.Progress)
	}
	given, err := r.amountText(wait.Amount)
	if err != nil {
		return err
	}
	d, ok := durationKind.parse(given)
	if !ok {
		return source.At(wait.Amount.Span(), diag.New(diag.InvalidValue, "WAIT takes %s", durationKind.takes))
	}
	r.summary.Message = "waited " + d.String()
	return r.engine.Wait(ctx, d)
}
