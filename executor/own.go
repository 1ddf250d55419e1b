package executor

import (
	"context"
	"maps"
	"slices"

	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// ownWrites returns the keys of the items that this run has written, and that belong in
// the part of a global index which the statement reads. On DynamoDB they may not be there yet.
func (r *run) ownWrites(ctx context.Context, p *plan.Change) (map[value.Item]bool, error) {
	written, err := r.engine.Written(ctx, p.Table, r.usage())
	keys := map[value.Item]bool{}
	for _, item := range written {
		if p.Index.Key.FitOf(item) == schema.Fits && p.KeyCondition.Holds(item, r.args) {
			keys[p.Table.Key.Of(item)] = true
		}
	}
	return keys, err
}

// withOwnWrites adds to what a global index found those of this run's writes that match, as the table has them.
func (r *run) withOwnWrites(ctx context.Context, p *plan.Change, found []value.Item) ([]value.Item, error) {
	own, err := r.ownWrites(ctx, p)
	if err != nil || len(own) == 0 {
		return found, err
	}
	var targets []value.Item
	for _, item := range found {
		// A stale entry serves if only its key is used, since the write tests the condition again.
		if key := p.Table.Key.Of(item); !own[key] || len(p.Uses) == 0 {
			targets = append(targets, item)
			delete(own, key)
		}
	}
	matching, err := r.stillMatching(ctx, p, slices.SortedFunc(maps.Keys(own), byKey(p.Table)))
	return append(targets, matching...), err
}

// byKey orders a table's items by their keys.
func byKey(table *schema.Table) func(a, b value.Item) int {
	return func(a, b value.Item) int {
		for _, attribute := range table.Key.Attributes {
			if order := value.Compare(a.Get(attribute.Name), b.Get(attribute.Name)); order != 0 {
				return order
			}
		}
		return 0
	}
}
