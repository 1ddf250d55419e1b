package advisor

import (
	"context"
	"fmt"
	"slices"

	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/design/forecast"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// sayOutlook prices the draft's new index at the patterns' rates, beside a local one if that could serve too.
func (r *review) sayOutlook(d *draft, table *schema.Table) {
	if !r.priced() {
		return
	}
	index := table.Index(d.index)
	d.say("At the patterns' rates, %s.", r.balance(table, d.index))
	twin := *index
	twin.Local, twin.Throughput = true, schema.Throughput{}
	if local, err := r.fixed.WithIndex(twin); err == nil && !index.Local {
		r.compareKinds(d, local, table)
	} else {
		d.say("It would have %s.", r.prospects(table, index))
	}
}

// compareKinds sets the draft's index as one table has it, local, beside the same as another has it, global.
func (r *review) compareKinds(d *draft, local, global *schema.Table) {
	if !r.priced() {
		return
	}
	describe := func(table *schema.Table) string {
		index := table.Index(d.index)
		upkeep := r.upkeepMonth(table, index)
		return fmt.Sprintf("%s a month for writes and storage; %s", capacity.Dollars(upkeep.writes+upkeep.storage), r.prospects(table, index))
	}
	d.say("A local and a global index could both serve.")
	d.say("Local: consistent if asked; %s; only a new table adds or drops it.", describe(local))
	d.say("Global: eventually consistent; %s; it can be dropped at any time.", describe(global))
}

// prospects says how far the patterns could grow, and for how long, with an index.
func (r *review) prospects(table *schema.Table, index *schema.Index) string {
	load := r.loadWith(table, index.Name)
	if !index.Local {
		return fmt.Sprintf("headroom %s on its own key; no limit of size", units(load.Headroom()))
	}
	limit := "the limit of " + capacity.FormatSize(r.limits.CollectionLimit)
	filling := "no partition grows toward " + limit
	if load.Filling != nil {
		filling = fmt.Sprintf("%.100s meets %s in %s days", load.Filling.Key, limit, units(load.Filling.Days))
	}
	return fmt.Sprintf("headroom %s on the table's key; %s", units(load.Headroom()), filling)
}

// loadWith works out the traffic on one index, or on the table if that is "", were the table so defined.
func (r *review) loadWith(table *schema.Table, index string) *forecast.Load {
	var tally forecast.Tally
	tally.Add(backend.Charge{Table: table}) // a tally goes by the first definition that it meets
	for i := range r.Forecast.Estimates {
		estimate := &r.Forecast.Estimates[i]
		if estimate.Table != table.Name {
			continue
		}
		// A pattern that also writes keeps its present reads too, which errs toward less headroom.
		if moved := r.addMovedReads(&tally, table, estimate); !moved || estimate.Units.Write > 0 {
			tally.Merge(estimate.Tally, 1)
		}
		for j := range table.Indexes {
			if ix := &table.Indexes[j]; !samePlace(ix, r.table.Index(ix.Name)) {
				addWrites(&tally, table, ix, estimate)
			}
		}
	}
	return loadOf(r.loads(&tally, table), table.Name, index)
}

// samePlace reports whether two indexes, each nil for the table, have one name and kind.
func samePlace(a, b *schema.Index) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Name == b.Name && a.Local == b.Local
}

// addMovedReads counts the reads of a pattern that would take another route, and reports whether it would.
func (r *review) addMovedReads(tally *forecast.Tally, table *schema.Table, estimate *forecast.Estimate) (moved bool) {
	for _, q := range r.queries {
		if q.estimate != estimate {
			continue
		}
		rt, ok := q.on(table)
		if !ok || samePlace(rt.Index, q.now.Index) && rt.Fetch == q.now.Fetch || rt.Method == access.Scan {
			continue
		}
		moved = true
		for _, charge := range r.readsOf(q, rt) {
			charge.Table, charge.Index = table, rt.Index
			tally.Add(charge)
		}
	}
	return moved
}

// readsOf returns the read units a second that a pattern would take from its busiest partitions by a route.
func (r *review) readsOf(q *query, rt route) (reads []backend.Charge) {
	if slices.Equal(q.now.boundPartition(), rt.boundPartition()) {
		// The partitions are the same, so all the sampled calls tell how the reads are spread.
		share := r.sample.price(rt).units / r.sample.price(q.now).units
		for _, key := range loadOf(r.loads(q.estimate.Tally, r.table), r.table.Name, q.now.IndexName()).Hottest {
			reads = append(reads, backend.Charge{Partition: key.Key, Read: key.Read * share})
		}
		return reads
	}
	for _, run := range rt.runs {
		one, ok := rt.with(run)
		if !ok {
			continue
		}
		each := q.rate() * r.sample.priceRun(one).units / float64(len(rt.runs)*len(one.ranges))
		for _, keys := range one.ranges {
			reads = append(reads, backend.Charge{Partition: backend.PartitionValue(keys.Equal[:len(rt.boundPartition())]), Read: each})
		}
	}
	return reads
}

func addWrites(tally *forecast.Tally, table *schema.Table, index *schema.Index, estimate *forecast.Estimate) {
	if len(estimate.Changes) == 0 {
		return
	}
	var sampled forecast.Tally
	for _, change := range estimate.Changes {
		for _, charge := range charges(table, index, change) {
			sampled.Add(charge)
		}
		sampled.EndCall()
	}
	tally.Merge(&sampled, estimate.Changes[0].Rate) // a pattern's changes all stand for as many
}

// loads weighs a tally against the sample's items, as a table of this definition would hold them.
func (r *review) loads(tally *forecast.Tally, table *schema.Table) []forecast.Load {
	loads, _ := tally.Loads(context.Background(), imagined{r.sample, table, r.limits}) // imagined never fails
	return loads
}

// loadOf returns the load on a table or one of its indexes, which is empty if no pattern uses the table.
func loadOf(loads []forecast.Load, table, index string) *forecast.Load {
	for i := range loads {
		if load := &loads[i]; load.Table.Name == table && schema.NameOf(load.Index) == index {
			return load
		}
	}
	return &forecast.Load{}
}

// imagined is the forecast.Data of a table that need not exist.
type imagined struct {
	sample *sample
	table  *schema.Table
	limits backend.Simulation
}

func (m imagined) Simulation() backend.Simulation { return m.limits }

// Sizes returns none, as storage is priced by a census.
func (imagined) Sizes(context.Context, string) (map[string]backend.Size, error) {
	return map[string]backend.Size{}, nil
}

// Partitions returns those of the table. Its global indexes' would only serve to spread their scans.
func (m imagined) Partitions(_ context.Context, _, index string, _ *capacity.Usage) (partitions []backend.Partition, _ error) {
	if index != "" {
		return nil, nil
	}
	locals := m.table.LocalIndexes()
	for key, items := range m.sample.groupedBy(m.table.Key.Attributes[0].Name) {
		p := backend.Partition{Key: []value.Value{key}}
		for _, item := range items {
			p.Add(backend.Size{Items: 1, Bytes: int64(item.Size())})
			for i := range locals {
				p.Collection += stored(filed(m.table, &locals[i], item))
			}
		}
		p.Collection += p.Stored()
		partitions = append(partitions, p)
	}
	return partitions, nil
}
