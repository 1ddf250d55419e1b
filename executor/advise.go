package executor

import (
	"context"

	"github.com/keyql/keyql/internal/engine/advisor"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/text/quote"
)

func (r *run) advise(ctx context.Context) error {
	current := r.settings()
	evidence := advisor.Evidence{
		Backend: r.db.backend, Meter: r.readMeter(), Prices: current.prices,
		GSIQuota: current.GSIQuota, CollectionLimit: current.CollectionLimit,
	}
	r.db.withBooks(func() { evidence.Workload = r.db.workload.Snapshot() })
	findings, err := advisor.Advise(ctx, evidence, r.usage())
	if err != nil {
		return err
	}
	l := newListing(report.Findings, "code", "table", "index", "finding", "fix")
	for _, f := range findings {
		l.add(text("code", string(f.Code)), text("table", f.Table), text("index", f.Index), text("finding", f.Text), text("fix", f.Fix))
	}
	r.summary.Message = quote.Count(len(findings), "finding")
	if evidence.Workload.Partial() {
		r.summary.Warnings = []string{"some statements were too long or too many to record, so no index is called unused or never consistent"}
	}
	return r.send(l)
}
