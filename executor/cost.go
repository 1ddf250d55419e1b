package executor

import (
	"fmt"

	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/schema"
)

// payers returns the table, as an index without a name, and then its indexes.
func payers(t *schema.Table) []schema.Index {
	return append([]schema.Index{{Local: true, Throughput: t.Throughput}}, t.Indexes...)
}

func (r *run) showCapacity(tables []sizedTable) error {
	l := newListing(report.Grid, "table", "index", "budget", "rcu", "wcu", "throttled")
	for _, t := range tables {
		for _, payer := range payers(t.Table) {
			used := r.engine.Meter.Of(t.Name, payer.Name)
			budget := payer.Name
			if payer.Local {
				budget = t.Name
			}
			l.add(text("table", t.Name), text("index", payer.Name), text("budget", budget),
				amount("rcu", used.Read), amount("wcu", used.Write), count("throttled", used.Throttled))
		}
	}
	return r.send(l)
}

func (r *run) resetCapacity() error {
	r.engine.ResetUnits()
	r.summary.Message = "capacity counters reset"
	return nil
}

func (r *run) showCost(tables []sizedTable) error {
	l := newListing(report.Grid, "table", "index", "stored_bytes", "storage_month", "throughput_month", "requests", "estimate")
	basis := r.prices.Region + ", " + r.prices.Date
	var monthly, soFar float64
	for _, t := range tables {
		for _, payer := range payers(t.Table) {
			stored := t.sizes[payer.Name].Stored()
			storage := r.prices.StorageMonth(stored)
			throughput := r.prices.ThroughputMonth(payer.Throughput.Read, payer.Throughput.Write)
			requests := 0.0 // provisioned throughput has paid for them
			if t.Throughput.OnDemand() {
				requests = r.prices.Requests(r.engine.Meter.Of(t.Name, payer.Name))
			}
			monthly += storage + throughput
			soFar += requests
			l.add(text("table", t.Name), text("index", payer.Name), count("stored_bytes", stored),
				rounded("storage_month", storage), rounded("throughput_month", throughput),
				rounded("requests", requests), text("estimate", basis))
		}
	}
	r.summary.Message = fmt.Sprintf("an estimate in US dollars: %s a month, and %s for the requests so far", capacity.Dollars(monthly), capacity.Dollars(soFar))
	return r.send(l)
}
