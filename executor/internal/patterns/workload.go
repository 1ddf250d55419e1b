package patterns

import (
	"context"
	"fmt"
	"math"

	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/design/forecast"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// ShowWorkload runs SHOW WORKLOAD.
func (s Source) ShowWorkload(ctx context.Context, p *plan.ShowWorkload) (*report.Listing, error) {
	w, err := s.workload(ctx)
	if err != nil {
		return nil, err
	}
	expected, err := w.After(ctx, p.After.Seconds())
	if err != nil {
		return nil, err
	}

	l := s.listEstimates(expected.Estimates)
	if p.ByIndex {
		warnings := l.Warnings
		l = s.listLoads(expected.Loads)
		l.Warnings = append(warnings, l.Warnings...)
	}
	l.Warnings = append(l.Warnings, expected.Guesses...)
	l.Message = "0 patterns; CREATE PATTERN makes one"
	if units := expected.Units(); len(expected.Estimates) > 0 {
		provisioned := 0.0
		for _, load := range expected.Loads {
			provisioned += s.Prices.ProvisionedMonth(load.Units)
		}
		l.Message = fmt.Sprintf("%s · their requests cost %s a month on demand, or %s provisioned",
			quote.Count(len(expected.Estimates), "pattern"),
			capacity.Dollars(s.Prices.OnDemandMonth(units)), capacity.Dollars(provisioned))
	}
	return l, nil
}

func (s Source) listEstimates(estimates []forecast.Estimate) *report.Listing {
	l := report.NewListing(report.Grid,
		"pattern", "access", "table", "index", "rate", "read", "returned", "rcu", "wcu", "on_demand_month")
	for _, e := range estimates {
		l.Add(report.Text("pattern", e.Name), report.Text("access", e.Access),
			report.Text("table", e.Table), report.Text("index", e.Index), report.Rounded("rate", e.Rate),
			report.Rounded("read", e.Read), report.Rounded("returned", e.Returned),
			report.Rounded("rcu", e.Units.Read), report.Rounded("wcu", e.Units.Write),
			report.Rounded("on_demand_month", s.Prices.OnDemandMonth(e.Units)))
		l.Warnings = append(l.Warnings, e.Caveats...)
	}
	return l
}

func (s Source) listLoads(loads []forecast.Load) *report.Listing {
	l := report.NewListing(report.Grid, "table", "index", "rcu", "wcu", "on_demand_month", "provisioned_month",
		"items", "bytes", "storage_month", "hot_key", "hot_share", "headroom", "limited_by", "days_to_limit")
	for _, load := range loads {
		cells := []value.Attribute{
			report.Text("table", load.Table.Name), report.Text("index", schema.NameOf(load.Index)),
			report.Rounded("rcu", load.Units.Read), report.Rounded("wcu", load.Units.Write),
			report.Rounded("on_demand_month", s.Prices.OnDemandMonth(load.Units)),
			report.Rounded("provisioned_month", s.Prices.ProvisionedMonth(load.Units)),
			report.Rounded("storage_month", s.Prices.StorageMonth(int64(load.Size.Stored()))),
			report.Amount("items", math.Round(load.Size.Items)), report.Amount("bytes", math.Round(load.Size.Bytes)),
			report.Rounded("headroom", load.Headroom), report.Text("limited_by", string(load.LimitedBy)),
		}
		if len(load.Hottest) > 0 {
			hot := load.Hottest[0]
			cells = append(
				cells,
				value.Attribute{Name: "hot_key", Value: hot.Key},
				report.Rounded("hot_share", hot.Share),
			)
		}
		if load.Filling != nil {
			cells = append(cells, report.Rounded("days_to_limit", load.Filling.Days))
		}
		l.Add(cells...)
		l.Warnings = append(l.Warnings, load.Caveats()...)
	}
	return l
}
