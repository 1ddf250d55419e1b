package executor

import (
	"context"

	"github.com/keyql/keyql/internal/design/advisor"
	"github.com/keyql/keyql/internal/design/forecast"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// findings returns the advisor's findings, in the order in which their fixes are to be run.
func (r *run) findings(ctx context.Context, expected *forecast.Forecast) ([]advisor.Finding, error) {
	return advisor.Advise(ctx, advisor.Evidence{Engine: r.engine, Prices: r.prices, Forecast: expected}, r.usage())
}

// forecastIfAny returns nil unless there are patterns, and they can be sampled.
func (r *run) forecastIfAny(ctx context.Context) (*forecast.Forecast, error) {
	if r.engine.IsRemote() || len(r.db.patterns.All()) == 0 {
		return nil, nil
	}
	return r.forecast(ctx)
}

func (r *run) advise(ctx context.Context) error {
	expected, err := r.forecastIfAny(ctx)
	if err != nil {
		return err
	}
	findings, err := r.findings(ctx, expected)
	if err != nil {
		return err
	}
	priced := expected != nil
	l := newListing(report.Findings, "code", "table", "index", "finding", "fix", "net_month")
	for _, f := range findings {
		cells := []value.Attribute{text("code", string(f.Code)), text("table", f.Table), text("index", f.Index), text("finding", f.Text), text("fix", f.Fix)}
		if priced {
			cells = append(cells, rounded("net_month", f.NetMonth))
		}
		l.add(cells...)
	}
	r.summary.Message = quote.Count(len(findings), "finding")
	if r.engine.Workload.Partial() {
		r.warn("some statements were too long or too many to record, so no index is called unused or never consistent")
	}
	if !priced && len(r.db.patterns.All()) > 0 {
		r.warn("patterns are not sampled on DynamoDB, so this advice leaves them out")
	}
	return r.send(l)
}
