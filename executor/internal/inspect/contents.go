package inspect

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/engine"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// CheckTable is CHECK TABLE.
func CheckTable(
	ctx context.Context, e *engine.Engine, p *plan.CheckTable, usage *capacity.Usage,
) (*report.Listing, error) {
	checks, err := e.Check(ctx, p.Table.Text, usage)
	if err != nil {
		return nil, source.At(p.Table.Span, err)
	}
	l := report.NewListing(report.Grid, "index", "ok", "entries", "missing_key", "invalid_key", "broken_promise")
	for _, c := range checks {
		l.Add(
			report.Text("index", c.Index),
			report.Flag("ok", c.OK),
			report.Count("entries", c.Entries),
			report.Count("missing_key", c.MissingKey),
			report.Count("invalid_key", c.InvalidKey),
			report.Count("broken_promise", c.BrokenPromise),
		)
	}
	return l, nil
}

// Partitions is SHOW PARTITIONS.
func Partitions(
	ctx context.Context, e *engine.Engine, show *plan.ShowPartitions, usage *capacity.Usage,
) (*report.Listing, error) {
	partitions, err := e.Partitions(ctx, show.Table, show.Index, usage)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(partitions, func(a, b backend.Partition) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), slices.CompareFunc(a.Key, b.Key, value.Compare))
	})
	l := report.NewListing(report.Bars, "partition", "items", "bytes", "limit_percent", "rcu", "wcu")
	sizeLimit := float64(e.Simulation().CollectionLimit)
	for _, p := range partitions[:min(show.Limit, len(partitions))] {
		key := value.Attribute{Name: "partition", Value: backend.PartitionValue(p.Key)}
		share := value.Attribute{Name: "limit_percent"}
		if p.Collection > 0 {
			share = report.Rounded("limit_percent", 100*float64(p.Collection)/sizeLimit)
		}
		cells := []value.Attribute{key, report.Count("items", p.Items), report.Count("bytes", p.Bytes), share}
		if !e.IsRemote() { // DynamoDB does not say what each partition has used
			cells = append(cells, report.Amount("rcu", p.Read), report.Amount("wcu", p.Write))
		}
		l.Add(cells...)
	}
	l.Message = quote.Count(len(partitions), "partition")
	if len(l.Rows) < len(partitions) {
		l.Message = fmt.Sprintf("the largest %d of %s", len(l.Rows), l.Message)
	}
	return l, nil
}

// Changes is SHOW CHANGES.
func Changes(ctx context.Context, e *engine.Engine, p *plan.ShowChanges) (*report.Listing, error) {
	changes, err := e.Changes(ctx, p.Table.Text, p.Limit)
	if err != nil {
		return nil, source.At(p.Table.Span, err)
	}
	l := report.NewListing(report.Grid, "sequence", "event", "keys", "old", "new", "by_ttl")
	if e.IsRemote() {
		l.Notes = append(l.Notes, "DynamoDB does not say where an open shard ends")
	}
	for _, change := range changes {
		l.Add(
			value.Attribute{Name: "sequence", Value: change.Sequence},
			report.Text("event", string(change.Event)),
			image("keys", change.Keys),
			image("old", change.Old),
			image("new", change.New),
			report.Flag("by_ttl", change.ByTTL),
		)
	}
	return l, nil
}

// image is absent if there is no item.
func image(column string, item value.Item) value.Attribute {
	if item == "" {
		return value.Attribute{Name: column}
	}
	return value.Attribute{Name: column, Value: value.Map(item)}
}
