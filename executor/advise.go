package executor

import (
	"context"

	"github.com/keyql/keyql/internal/engine/advisor"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/text/quote"
)

// findings returns the advisor's findings, in the order in which their fixes are to be run.
func (r *run) findings(ctx context.Context) ([]advisor.Finding, error) {
	return advisor.Advise(ctx, advisor.Evidence{Engine: r.engine, Prices: r.prices}, r.usage())
}

func (r *run) advise(ctx context.Context) error {
	findings, err := r.findings(ctx)
	if err != nil {
		return err
	}
	l := newListing(report.Findings, "code", "table", "index", "finding", "fix")
	for _, f := range findings {
		l.add(text("code", string(f.Code)), text("table", f.Table), text("index", f.Index), text("finding", f.Text), text("fix", f.Fix))
	}
	r.summary.Message = quote.Count(len(findings), "finding")
	if r.engine.Workload.Partial() {
		r.summary.Warnings = []string{"some statements were too long or too many to record, so no index is called unused or never consistent"}
	}
	return r.send(l)
}
