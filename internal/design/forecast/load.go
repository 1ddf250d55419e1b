package forecast

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// maxHeadroom is the headroom of what has little or no traffic. It is a number so that it can be compared.
const maxHeadroom = 1_000_000

// hottestKept is how many keys a Load lists.
const hottestKept = 10

// Load is the traffic on a table or an index.
type Load struct {
	Table  *schema.Table
	Index  *schema.Index  // nil for the table
	Units  capacity.Units // a second
	Stored int64
	// The rest is of the partitions that it lives in, so a local index has its table's.
	Hottest []HotKey // the least headroom first
	Filling *Filling // the first item collection to reach the limit, if any grows
}

// HotKey is the traffic on one partition key.
type HotKey struct {
	Key         value.Value
	Read, Write float64 // units a second
	Share       float64 // of all the units of the kind that it runs out of first
	Headroom    float64 // how many times the rates could grow before it does
	Draws       int     // the sampled calls that had it
}

// Filling is an item collection on its way to the limit.
type Filling struct {
	Key   value.Value
	Days  float64
	Draws int
}

// Headroom returns that of the hottest key.
func (l *Load) Headroom() float64 {
	if len(l.Hottest) == 0 {
		return maxHeadroom
	}
	return l.Hottest[0].Headroom
}

// Data is what a tally must know of the stored items.
type Data interface {
	Sizes(ctx context.Context, table string) (map[string]backend.Size, error)
	Partitions(ctx context.Context, table, index string, usage *capacity.Usage) ([]backend.Partition, error)
	Simulation() backend.Simulation
}

// Loads returns, of a tally of one second, the load on each table that was charged and on each of its indexes.
func (t *Tally) Loads(ctx context.Context, data Data) (loads []Load, err error) {
	for _, name := range slices.Sorted(maps.Keys(t.tables)) {
		more, err := t.tables[name].loads(ctx, data)
		if err != nil {
			return nil, err
		}
		loads = append(loads, more...)
	}
	return loads, nil
}

func (t *tableTally) loads(ctx context.Context, data Data) ([]Load, error) {
	table := t.definition
	sizes, err := data.Sizes(ctx, table.Name)
	if err != nil {
		return nil, err
	}
	loads := []Load{{Table: table}}
	for i := range table.Indexes {
		loads = append(loads, Load{Table: table, Index: &table.Indexes[i]})
	}
	for i := range loads {
		load := &loads[i]
		load.Units = t.units.Of(table.Name, schema.NameOf(load.Index))
		load.Stored = sizes[schema.NameOf(load.Index)].Stored()
		if load.Index != nil && load.Index.Local {
			load.Hottest, load.Filling = loads[0].Hottest, loads[0].Filling
		} else if err := load.weighKeys(ctx, t.space(spaceOf(load.Index)), data); err != nil {
			return nil, err
		}
	}
	return loads, nil
}

func (l *Load) weighKeys(ctx context.Context, within *space, data Data) (err error) {
	limited := l.Index == nil && len(l.Table.LocalIndexes()) > 0
	var partitions []backend.Partition
	if limited || within.scanned > 0 {
		partitions, err = data.Partitions(ctx, l.Table.Name, schema.NameOf(l.Index), &capacity.Usage{})
		if err != nil {
			return err
		}
	}
	l.Hottest = within.withScans(partitions).hottest()
	if limited {
		l.Filling = within.firstToFill(partitions, data.Simulation().CollectionLimit)
	}
	return nil
}

// withScans returns a copy in which each partition has its share of the scans.
func (s *space) withScans(partitions []backend.Partition) *space {
	spread := &space{keys: map[value.Value]*keyTally{}}
	spread.merge(s, 1)
	if s.scanned == 0 {
		return spread
	}
	var bytes int64
	for _, p := range partitions {
		bytes += p.Bytes
	}
	for _, p := range partitions {
		key := spread.key(backend.PartitionValue(p.Key))
		scanned := s.scanned * float64(p.Bytes) / float64(bytes)
		if scanned > key.read+key.write {
			key.draws = certainDraws
		}
		key.read += scanned
	}
	return spread
}

func (s *space) hottest() []HotKey {
	var read, write float64
	keys := make([]HotKey, 0, len(s.keys))
	for partition, key := range s.keys {
		headroom := min(capacity.PartitionReadUnits/key.read, capacity.PartitionWriteUnits/key.write)
		keys = append(keys, HotKey{Key: partition, Read: key.read, Write: key.write, Headroom: headroom, Draws: key.draws})
		read += key.read
		write += key.write
	}
	slices.SortFunc(keys, func(a, b HotKey) int {
		return cmp.Or(cmp.Compare(a.Headroom, b.Headroom), strings.Compare(a.Key.Text(), b.Key.Text()))
	})
	keys = slices.Clone(keys[:min(len(keys), hottestKept)])
	for i := range keys {
		key := &keys[i]
		key.Headroom = min(key.Headroom, maxHeadroom)
		if key.Read/capacity.PartitionReadUnits > key.Write/capacity.PartitionWriteUnits {
			key.Share = key.Read / read
		} else {
			key.Share = key.Write / write
		}
	}
	return keys
}

func (s *space) firstToFill(partitions []backend.Partition, limit int64) (first *Filling) {
	const secondsInDay = 24 * 60 * 60
	held := make(map[value.Value]int64, len(partitions))
	for _, p := range partitions {
		held[backend.PartitionValue(p.Key)] = p.Collection
	}
	for partition, key := range s.keys {
		madeOnce := held[partition] == 0 && key.draws == 1 // as with uuid(): no later call will add to it
		if key.growth <= 0 || madeOnce {
			continue
		}
		days := max(0, float64(limit-held[partition])) / key.growth / secondsInDay
		if first == nil || cmp.Or(cmp.Compare(days, first.Days), value.Compare(partition, first.Key)) < 0 {
			first = &Filling{Key: partition, Days: days, Draws: key.draws}
		}
	}
	return first
}

// Caveats says which figures rest on too few calls to be sure.
func (l *Load) Caveats() (caveats []string) {
	const fewestDraws = 25 // a count of 25 is sure to within 40%, 19 times in 20
	if l.Index != nil && l.Index.Local {
		return nil
	}
	owner := l.Table.Owner(l.Index)
	if len(l.Hottest) > 0 && l.Hottest[0].Draws < fewestDraws {
		caveats = append(caveats, fmt.Sprintf("the hottest key of %s came up in only %s, perhaps by chance, so its headroom is probably greater than shown",
			owner, quote.Count(l.Hottest[0].Draws, "sampled call")))
	}
	if l.Filling != nil && l.Filling.Draws < fewestDraws {
		caveats = append(caveats, fmt.Sprintf("the first collection of %s to fill came up in only %s, so days_to_limit is rough; raise the setting samples",
			owner, quote.Count(l.Filling.Draws, "sampled call")))
	}
	return caveats
}
