package page

import (
	"cmp"
	"context"
	"slices"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/keyrange"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// readLimit is the most items in one read of candidates for the sample.
const readLimit = 100

// Sample describes a table and chooses the items to draw. On DynamoDB it reads one short page.
func Sample(ctx context.Context, from backend.Backend, name string, usage *capacity.Usage) (Table, error) {
	definition, err := from.Describe(ctx, name)
	if err != nil {
		return Table{}, err
	}
	sizes, err := from.Sizes(ctx, name)
	if err != nil {
		return Table{}, err
	}
	s := sampler{from: from, table: definition, usage: usage}
	var candidates []value.Item
	if definition.Live {
		candidates, err = s.read(ctx, backend.Read{Limit: readLimit})
	} else {
		candidates, err = s.search(ctx)
	}
	return Table{Definition: definition, Sizes: sizes, Sample: choose(definition, candidates)}, err
}

type sampler struct {
	from  backend.Backend
	table *schema.Table
	usage *capacity.Usage
}

func (s sampler) read(ctx context.Context, read backend.Read) ([]value.Item, error) {
	read.Table, read.Billing = s.table, backend.Free
	read.Consistent = !s.table.Live && read.Index == nil
	var page backend.Page
	err := s.from.Read(ctx, &read, &page, s.usage)
	return page.Items, err
}

// search returns items from both ends of the largest partitions, and some that each index holds.
func (s sampler) search(ctx context.Context) ([]value.Item, error) {
	partitions, err := s.from.Partitions(ctx, s.table.Name, "", s.usage)
	if err != nil {
		return nil, err
	}
	var found []value.Item
	for _, p := range largest(partitions) {
		whole := keyrange.Range{Equal: p.Key, Interval: keyrange.Everything}
		for _, descending := range []bool{false, true} {
			items, err := s.read(ctx, backend.Read{Range: &whole, Descending: descending, Limit: readLimit})
			if err != nil {
				return nil, err
			}
			found = append(found, items...)
		}
	}
	for i := range s.table.Indexes {
		items, err := s.heldBy(ctx, &s.table.Indexes[i])
		if err != nil {
			return nil, err
		}
		found = append(found, items...)
	}
	return found, nil
}

// heldBy returns the whole items of an index's first entries, which a sparse index needs to be seen at all.
func (s sampler) heldBy(ctx context.Context, ix *schema.Index) ([]value.Item, error) {
	if s.table.StateOf(ix).Status != schema.Active {
		return nil, nil
	}
	entries, err := s.read(ctx, backend.Read{Index: ix, Limit: leastPerIndex})
	if err != nil || len(entries) == 0 {
		return nil, err
	}
	get := backend.Get{Billing: backend.Free}
	for _, entry := range entries {
		key := s.table.Key.Values(nil, entry)
		get.Lookups = append(get.Lookups, backend.Lookup{Table: s.table, Key: key, Consistent: true})
	}
	var page backend.Page
	err = s.from.Get(ctx, &get, &page, s.usage)
	return slices.DeleteFunc(page.Items, func(item value.Item) bool { return item == "" }), err
}

// largest returns as many partitions as a sample can use, without sorting them all.
func largest(partitions []backend.Partition) []backend.Partition {
	var best []backend.Partition
	for _, p := range partitions {
		at, _ := slices.BinarySearchFunc(best, p, func(a, b backend.Partition) int {
			return cmp.Or(cmp.Compare(b.Items, a.Items), slices.CompareFunc(a.Key, b.Key, value.Compare))
		})
		if at < sampleSize {
			best = slices.Insert(best, at, p)
			best = best[:min(len(best), sampleSize)]
		}
	}
	return best
}
