package executor

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

func (r *run) showPartitions(ctx context.Context, show *plan.ShowPartitions) error {
	partitions, err := r.engine.Partitions(ctx, show.Table, show.Index, r.usage())
	if err != nil {
		return err
	}
	slices.SortFunc(partitions, func(a, b backend.Partition) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), slices.CompareFunc(a.Key, b.Key, value.Compare))
	})
	l := newListing(report.Bars, "partition", "items", "bytes", "limit_percent", "rcu", "wcu")
	sizeLimit := float64(r.settings().CollectionLimit)
	for _, p := range partitions[:min(show.Limit, len(partitions))] {
		key := value.Attribute{Name: "partition", Value: backend.PartitionValue(p.Key)}
		share := value.Attribute{Name: "limit_percent"}
		if p.Collection > 0 {
			share.Value = number(capacity.Round(100 * float64(p.Collection) / sizeLimit))
		}
		cells := []value.Attribute{key, count("items", p.Items), count("bytes", p.Bytes), share}
		if !r.engine.IsRemote() { // DynamoDB does not say what each partition has used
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
