package patterns

import (
	"context"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/design/advisor"
	"github.com/keyql/keyql/internal/design/forecast"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// Advise runs ADVISE.
func (s Source) Advise(ctx context.Context) (*report.Listing, error) {
	w, err := s.workloadIfAny(ctx)
	if err != nil {
		return nil, err
	}
	findings, err := s.findings(ctx, w)
	if err != nil {
		return nil, err
	}

	l := report.NewListing(report.Findings, "code", "table", "index", "finding", "fix", "net_month")
	for _, f := range findings {
		cells := []value.Attribute{
			report.Text("code", string(f.Code)), report.Text("table", f.Table), report.Text("index", f.Index),
			report.Text("finding", f.Text), report.Text("fix", f.Fix),
		}
		if w != nil {
			cells = append(cells, report.Rounded("net_month", f.NetMonth))
		}
		l.Add(cells...)
	}
	l.Message = quote.Count(len(findings), "finding")
	if s.Engine.Workload.Partial() {
		l.Warnings = append(l.Warnings,
			"some statements were too long or too many to record, so no index is called unused or never consistent")
	}
	if w == nil && len(s.Set.All()) > 0 {
		l.Warnings = append(l.Warnings, "patterns are not sampled on DynamoDB, so this advice leaves them out")
	}
	return l, nil
}

// findings returns the advice, each fix with the new text of the patterns that it changes.
func (s Source) findings(ctx context.Context, w *forecast.Workload) ([]advisor.Finding, error) {
	progress := func(table string) { s.Progress(report.Progress{Task: "reviewing " + quote.Name(table)}) }
	evidence := advisor.Evidence{Engine: s.Engine, Over: s.period(), Rated: w, Progress: progress}
	findings, err := advisor.Advise(ctx, evidence, s.Usage)
	if err != nil {
		return nil, err
	}
	definitions := s.Set.All()
	for i, f := range findings {
		if f.Edit == nil {
			continue
		}
		statements, err := redefine(w.Table(f.Table), f.Edit, definitions)
		if err != nil {
			return nil, err
		}
		findings[i].Fix = strings.Join(slices.Insert(statements, 0, f.Fix), "\n")
	}
	return findings, nil
}
