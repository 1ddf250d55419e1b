package advisor

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/design/forecast"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// priced reports whether there are patterns, whose rates turn units into dollars a month.
func (e *Evidence) priced() bool { return e.Forecast != nil }

// changesOf returns a sample of what the patterns do to a table's items.
func (e *Evidence) changesOf(table string) (changes []forecast.Change) {
	if !e.priced() {
		return nil
	}
	for _, estimate := range e.Forecast.Estimates {
		changes = append(changes, estimate.Changes...)
	}
	return slices.DeleteFunc(changes, func(c forecast.Change) bool { return c.Table != table })
}

// ledger is what a change to one index does to a month's bill, in dollars on demand.
type ledger struct{ readsSaved, writes, storage float64 }

func (l ledger) net() float64 { return l.readsSaved - l.writes - l.storage }

func (l ledger) String() string {
	return fmt.Sprintf("in a month it saves %s of reads, for %s of writes and %s of storage",
		capacity.Dollars(l.readsSaved), capacity.Dollars(l.writes), capacity.Dollars(l.storage))
}

// net returns the dollars a month that a change to one index saves, or 0 without patterns.
func (r *review) net(changed *schema.Table, index string) float64 {
	if !r.priced() {
		return 0
	}
	return r.balance(changed, index).net()
}

// balance compares the table as the fixes so far leave it with one that differs in an index.
func (r *review) balance(changed *schema.Table, index string) (l ledger) {
	for _, q := range r.queries {
		before, ran := q.on(r.fixed)
		after, runs := q.on(changed)
		if ran && runs && (before.IndexName() == index || after.IndexName() == index) {
			l.readsSaved += r.readSaving(q, before, after)
		}
	}
	was := r.upkeepMonth(r.fixed, r.fixed.Index(index))
	is := r.upkeepMonth(changed, changed.Index(index))
	l.writes = is.writes - was.writes
	l.storage = is.storage - was.storage
	return l
}

// readSaving returns the dollars a month that a pattern saves by a change of route.
func (r *review) readSaving(q *query, before, after route) float64 {
	if q.estimate == nil {
		return 0
	}
	// The few runs that are priced here give the proportion, and all the sampled calls give the scale.
	saved := (r.sample.price(before).units - r.sample.price(after).units) / r.sample.price(q.now).units
	return r.Prices.OnDemandMonth(capacity.Units{Read: saved * q.rate() * q.ReadUnits / float64(q.Runs)})
}

// upkeepMonth prices the writes and the storage of an index, which may be nil.
func (r *review) upkeepMonth(table *schema.Table, index *schema.Index) (l ledger) {
	if index == nil {
		return l
	}
	var perSecond capacity.Units
	for _, change := range r.changes {
		for _, charge := range charges(table, index, change) {
			perSecond.Write += change.Rate * charge.Write
		}
	}
	l.writes = r.Prices.OnDemandMonth(perSecond)
	l.storage = r.Prices.StorageMonth(r.sample.census(table, index).size.Stored())
	return l
}

// charges returns what one change of an item would cost an index, by partition.
func charges(table *schema.Table, index *schema.Index, change forecast.Change) []backend.Charge {
	before := filed(table, index, change.Before)
	after := filed(table, index, change.After)
	vacate, write := table.IndexUnits(index, before, after)
	charge := func(item value.Item, units float64, growth int64) backend.Charge {
		partition := backend.PartitionValue(index.Key.Values(nil, item)[:index.Key.Partitions])
		return backend.Charge{Table: table, Index: index, Partition: partition, Write: units, Growth: growth}
	}
	switch {
	case write == 0:
		return nil
	case vacate > 0:
		return []backend.Charge{charge(before.Item, vacate, -stored(before)), charge(after.Item, write, stored(after))}
	}
	return []backend.Charge{charge(cmp.Or(after.Item, before.Item), write, stored(after)-stored(before))}
}

func filed(table *schema.Table, index *schema.Index, item value.Item) schema.Filed {
	if item == "" || index.Key.FitOf(item) != schema.Fits {
		return schema.Filed{}
	}
	return schema.Filed{Item: item, Key: string(index.Key.Of(item)), Size: table.EntrySize(index, item, item.Size())}
}

func stored(entry schema.Filed) int64 {
	if entry.Key == "" {
		return 0
	}
	return capacity.Stored(1, int64(entry.Size))
}
