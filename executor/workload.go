package executor

import (
	"context"
	"fmt"

	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/design/forecast"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

func (r *run) showWorkload(ctx context.Context, show *plan.ShowWorkload) error {
	expected, err := r.forecast(ctx)
	if err != nil {
		return err
	}
	for _, estimate := range expected.Estimates {
		r.warnOfAll(estimate.Caveats())
	}
	r.summary.Message = r.summarizeWorkload(expected)
	if show.ByIndex {
		return r.send(r.listLoads(expected.Loads))
	}
	return r.send(r.listEstimates(expected.Estimates))
}

func (r *run) warnOfAll(warnings []string) {
	for _, warning := range warnings {
		r.warn(warning)
	}
}

func (r *run) summarizeWorkload(expected *forecast.Forecast) string {
	if len(expected.Estimates) == 0 {
		return "0 patterns; CREATE PATTERN makes one"
	}
	units := expected.Units()
	return fmt.Sprintf("%s · their requests cost %s a month on demand, or %s provisioned", quote.Count(len(expected.Estimates), "pattern"),
		capacity.Dollars(r.prices.OnDemandMonth(units)), capacity.Dollars(r.prices.ProvisionedMonth(units)))
}

func (r *run) listEstimates(estimates []forecast.Estimate) *listing {
	l := newListing(report.Grid, "pattern", "access", "table", "index", "rate", "read", "returned", "rcu", "wcu", "on_demand_month")
	for _, e := range estimates {
		l.add(text("pattern", e.Name), text("access", e.Access), text("table", e.Table), text("index", e.Index),
			rounded("rate", e.Rate), rounded("read", e.Read), rounded("returned", e.Returned),
			rounded("rcu", e.Units.Read), rounded("wcu", e.Units.Write), rounded("on_demand_month", r.prices.OnDemandMonth(e.Units)))
	}
	return l
}

func (r *run) listLoads(loads []forecast.Load) *listing {
	l := newListing(report.Grid, "table", "index", "rcu", "wcu", "on_demand_month", "provisioned_month", "storage_month",
		"hot_key", "hot_share", "headroom", "days_to_limit")
	for _, load := range loads {
		cells := []value.Attribute{
			text("table", load.Table.Name), text("index", schema.NameOf(load.Index)),
			rounded("rcu", load.Units.Read), rounded("wcu", load.Units.Write),
			rounded("on_demand_month", r.prices.OnDemandMonth(load.Units)), rounded("provisioned_month", r.prices.ProvisionedMonth(load.Units)),
			rounded("storage_month", r.prices.StorageMonth(load.Stored)), rounded("headroom", load.Headroom()),
		}
		if len(load.Hottest) > 0 {
			cells = append(cells, value.Attribute{Name: "hot_key", Value: load.Hottest[0].Key}, rounded("hot_share", load.Hottest[0].Share))
		}
		if load.Filling != nil {
			cells = append(cells, rounded("days_to_limit", load.Filling.Days))
		}
		l.add(cells...)
		r.warnOfAll(load.Caveats())
	}
	return l
}
