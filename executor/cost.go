package executor

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/rules/capacity"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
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
			stored := capacity.Stored(t.sizes[payer.Name].Items, t.sizes[payer.Name].Bytes)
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

func (r *run) showPartitions(ctx context.Context, show *grammar.ShowPartitions) error {
	table, err := r.table(ctx, show.From.Table)
	if err != nil {
		return err
	}
	var index string
	if name := show.From.Index; name != nil {
		if _, err := table.FindIndex(name.Text); err != nil {
			return source.At(name.Span(), err)
		}
		index = name.Text
	}
	limit, err := r.limitOf(show.Limit)
	if err != nil {
		return err
	}
	partitions, err := r.engine.Partitions(ctx, table.Name, index, r.usage())
	if err != nil {
		return err
	}
	slices.SortFunc(partitions, func(a, b backend.Partition) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), slices.CompareFunc(a.Key, b.Key, value.Compare))
	})
	l := newListing(report.Bars, "partition", "items", "bytes", "limit_percent", "rcu", "wcu")
	sizeLimit := float64(r.settings().CollectionLimit)
	for _, p := range partitions[:min(limit, len(partitions))] {
		key := value.Attribute{Name: "partition", Value: backend.PartitionValue(p.Key)}
		share := value.Attribute{Name: "limit_percent"}
		if p.Collection > 0 {
			share.Value = number(capacity.Round(100 * float64(p.Collection) / sizeLimit))
		}
		cells := []value.Attribute{key, count("items", p.Items), count("bytes", p.Bytes), share}
		if r.engine.Can.SeeEveryone { // DynamoDB does not say what each partition has used
			cells = append(cells, amount("rcu", p.Read), amount("wcu", p.Write))
		}
		l.add(cells...)
	}
	r.summary.Message = quote.Count(len(partitions), "partition")
	if len(l.rows) < len(partitions) {
		r.summary.Message = fmt.Sprintf("the largest %d of %s", len(l.rows), r.summary.Message)
	}
	return r.send(l)
}
