package executor

import (
	"context"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/value"
)

func (r *run) showChanges(ctx context.Context, p *plan.ShowChanges) error {
	var changes []backend.Change
	err := r.withSpinner("reading the stream", func() (err error) {
		changes, err = r.engine.Changes(ctx, p.Table.Text, p.Limit)
		return err
	})
	if err != nil {
		return source.At(p.Table.Span, err)
	}
	if r.engine.IsRemote() {
		r.summary.Notes = append(r.summary.Notes, "DynamoDB does not say where an open shard ends")
	}
	l := newListing(report.Grid, "sequence", "event", "keys", "old", "new", "by_ttl")
	for _, change := range changes {
		l.add(value.Attribute{Name: "sequence", Value: change.Sequence}, text("event", string(change.Event)),
			image("keys", change.Keys), image("old", change.Old), image("new", change.New), flag("by_ttl", change.ByTTL))
	}
	return r.send(l)
}

// image is absent if there is no item.
func image(column string, item value.Item) value.Attribute {
	if item == "" {
		return value.Attribute{Name: column}
	}
	return value.Attribute{Name: column, Value: value.Map(item)}
}
