package storage

import (
	"context"
	"slices"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/storage/internal/keys"
	"github.com/keyql/keyql/value"
)

func (s *store) Get(ctx context.Context, request *backend.Get, page *backend.Page, usage *capacity.Usage) error {
	page.Reset()
	tables, err := s.lockForLookups(ctx, make([]*table, 0, 1), request.Lookups)
	defer unlockAll(tables)
	if err != nil {
		return err
	}
	costs := make([]float64, 0, 8) // of each lookup
	due := bill{sim: s.simulation.Load()}
	for i := range request.Lookups {
		lookup := &request.Lookups[i]
		t := tableOf(tables, lookup)
		primary, err := t.treeFor(lookup.Table, nil)
		if err == nil {
			err = primary.keys.Settle(ctx)
		}
		if err != nil {
			return err
		}
		consistency := capacity.StrongIf(lookup.Consistent)
		if request.Transaction {
			consistency = capacity.Transactional
		}
		seen := due.sim.viewOf(primary, consistency != capacity.Eventual, lookup.Stale)
		item := seen.get(string(keys.Append(make([]byte, 0, keys.BufferSize), lookup.Key...)))
		page.Items = append(page.Items, item)
		page.Pending = max(page.Pending, seen.pending())
		if item != "" {
			page.Read++
		}
		costs = append(costs, unitsToGet(item, consistency))
		if request.Billing == backend.Throttled && due.sim.limits(t) {
			due.add(budget{table: t, payer: primary, partition: string(keys.Append(nil, lookup.Key[0]))}, costs[i])
		}
	}
	if request.Billing == backend.Free {
		return nil
	}
	if err := due.payForPage(usage); err != nil {
		page.Reset()
		return err
	}
	for i := range request.Lookups {
		lookup := &request.Lookups[i]
		tableOf(tables, lookup).primary().countRead(lookup.Key, costs[i])
		usage.Add(capacity.Units{Table: lookup.Table.Name, Read: costs[i]})
	}
	return nil
}

// lockForLookups locks the data of the lookups' tables, and appends those that it has locked, also with an error.
func (s *store) lockForLookups(ctx context.Context, tables []*table, lookups []backend.Lookup) ([]*table, error) {
	names := make([]string, 0, 1)
	for i := range lookups {
		if name := lookups[i].Table.Name; !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	for _, name := range names {
		s.expire(ctx, name)
	}
	for _, name := range names {
		t, err := s.lockData(name)
		if err != nil {
			return tables, err
		}
		tables = append(tables, t)
	}
	return tables, nil
}

func tableOf(tables []*table, lookup *backend.Lookup) *table {
	return tables[slices.IndexFunc(tables, func(t *table) bool { return t.name == lookup.Table.Name })]
}

// unitsToGet does not size a short item, since no item counts for more than a few times its encoding.
func unitsToGet(item value.Item, consistency capacity.Consistency) float64 {
	if len(item) <= capacity.ReadBlock/4 {
		return capacity.ReadUnits(0, consistency)
	}
	return capacity.ReadUnits(item.Size(), consistency)
}
