package advisor

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/design/cost"
	"github.com/keyql/keyql/internal/design/forecast"
	"github.com/keyql/keyql/internal/design/search"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// traffic is one kind of unit, and what one of DynamoDB's partitions serves of it in a second.
type traffic struct {
	unit    string
	ceiling float64
	of      func(backend.Partition) float64
}

var traffics = [...]traffic{
	{"WCU", capacity.PartitionWriteUnits, func(p backend.Partition) float64 { return p.Write }},
	{"RCU", capacity.PartitionReadUnits, func(p backend.Partition) float64 { return p.Read }},
}

// A partition is hot with more than half of at least this many units, and large from half the limit.
const fewestUnits = 100

func (r *review) reviewPartitions(ctx context.Context, usage *capacity.Usage) error {
	owners := []*schema.Index{nil}
	for _, index := range r.table.GlobalIndexes() {
		if r.fixed.Index(index.Name) != nil {
			owners = append(owners, &index)
		}
	}
	for _, owner := range owners {
		name := cmp.Or(owner, &schema.Index{}).Name
		d := &draft{code: HotPartition, index: name}
		if r.priced() {
			r.cramped(ctx, d)
			if owner != nil || !r.mayHaveLargePartition() {
				continue
			}
		}
		partitions, err := r.Partitions(ctx, r.table.Name, name, usage)
		if err != nil && !errors.Is(err, diag.IndexNotFound) { // another session may have dropped it
			return err
		}
		if !r.priced() && len(partitions) > 0 {
			r.hot(ctx, d, owner, partitions)
		}
		r.large(ctx, partitions)
	}
	return nil
}

// mayHaveLargePartition reports whether all the table's items together would make one.
func (r *review) mayHaveLargePartition() bool {
	model := cost.NewModel(r.table.Definition, cost.Exactly(r.present.Sample))
	bytes := model.Size(nil).Stored()
	for _, local := range r.table.LocalIndexes() {
		bytes += model.Size(&local).Stored()
	}
	return bytes >= float64(r.limits.CollectionLimit/2)
}

func (r *review) hot(ctx context.Context, d *draft, owner *schema.Index, partitions []backend.Partition) {
	for _, t := range traffics {
		total := 0.0
		for _, p := range partitions {
			total += t.of(p)
		}
		hottest := slices.MaxFunc(partitions, func(a, b backend.Partition) int { return cmp.Compare(t.of(a), t.of(b)) })
		if share := t.of(hottest) / total; total >= fewestUnits && share > 0.5 {
			d.say(
				"The partition %.100s of %s, which has %s, took %s of its %s %s (%.0f%%). "+
					"One partition serves at most %.0f %[6]s a second, so at that share throttling starts at %.0[9]f "+
					"in all.",
				backend.PartitionValue(
					hottest.Key,
				),
				r.table.Owner(owner),
				quote.Count(len(partitions), "partition"),
				units(t.of(hottest)),
				units(total),
				t.unit,
				100*share,
				t.ceiling,
				t.ceiling/share,
			)
		}
	}
	if d.lines != nil {
		r.saySpread(d)
		r.report(ctx, d)
	}
}

// saySpread says what cools a hot partition.
func (r *review) saySpread(d *draft) {
	d.say("Choose a partition key with more values, or add a shard number to it.")
	if d.index == "" {
		d.say("That takes a new table. %s", r.moveCost(r.asIs()))
	}
}

// isCramped reports whether a load's busiest key has less headroom than a sound design's.
func isCramped(load *forecast.Load) bool {
	return len(load.Hottest) > 0 && load.Hottest[0].Headroom < search.LeastHeadroom
}

// cramped reports a table or index whose busiest key has little headroom at the patterns' rates.
func (r *review) cramped(ctx context.Context, d *draft) {
	load := loadOn(r.loads(ctx, r.asIs()), d.index)
	if !isCramped(load) {
		return
	}
	key := load.Hottest[0]
	d.say(
		"At the patterns' rates, the partition %.100s of %s takes %s RCU and %s WCU a second. "+
			"One partition serves at most %d and %d, so its headroom is %s.",
		key.Key,
		r.table.Owner(load.Index),
		units(key.Read),
		units(key.Write),
		capacity.PartitionReadUnits,
		capacity.PartitionWriteUnits,
		units(key.Headroom),
	)
	for _, caveat := range load.Caveats() {
		d.say("Note that %s.", caveat)
	}
	switch later := loadOn(r.loads(ctx, r.on(r.fixed)), d.index); {
	case isCramped(later):
		r.saySpread(d)
		d.say("DESIGN looks for such a key.")
	case len(later.Hottest) == 0:
		d.say("The other fixes take all its traffic away.")
	default:
		d.say("The other fixes raise that to about %s.", units(later.Hottest[0].Headroom))
	}
	r.report(ctx, d)
}

func (r *review) large(ctx context.Context, partitions []backend.Partition) {
	partitions = slices.DeleteFunc(
		partitions,
		func(p backend.Partition) bool { return p.Collection == 0 || p.Collection < r.limits.CollectionLimit/2 },
	)
	if len(partitions) == 0 {
		return
	}
	largest := slices.MaxFunc(partitions, func(a, b backend.Partition) int {
		return cmp.Or(cmp.Compare(a.Collection, b.Collection), slices.CompareFunc(b.Key, a.Key, value.Compare))
	})
	d := &draft{code: LargePartition}
	d.say(
		"The partition %.100s holds %s with its local index entries, %.0f%% of the limit of %s; at the limit, "+
			"writes that add to it fail.",
		backend.PartitionValue(
			largest.Key,
		),
		capacity.RoughSize(largest.Collection),
		100*float64(largest.Collection)/float64(r.limits.CollectionLimit),
		capacity.FormatSize(r.limits.CollectionLimit),
	)
	if len(partitions) > 1 {
		d.say("In all, %d partitions are past half of it.", len(partitions))
	}
	d.say("Split it by a finer partition key, or do without local indexes, which alone bring the limit.")
	d.say("Either takes a new table. %s", r.moveCost(r.asIs()))
	r.report(ctx, d)
}
