package forecast

import (
	"cmp"
	"context"
	"iter"
	"math"

	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/design/cost"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// MaxHeadroom is the headroom of what has little or no traffic. It is a number so that it can be compared.
const MaxHeadroom = 1_000_000

// hottestKept is how many keys a Load lists.
const hottestKept = 10

// Load is the traffic on a table or an index.
type Load struct {
	Table *schema.Table
	Index *schema.Index  // nil for the table
	Units capacity.Units // a second
	Size  cost.Size

	// The rest is of the partitions that it lives in, so a local index has its table's.
	Hottest   []HotKey       // the least headroom first
	Spent     capacity.Units // a second
	Headroom  float64        // how many times the rates could grow before a limit is met
	LimitedBy Limit          // that limit, or "" if there is no traffic
	Heaviest  string         // the pattern that does most toward it
	Filling   *Filling       // the first item collection to reach its limit, if any will
}

// Limit is something that bounds the traffic.
type Limit string

// The limits.
const (
	Partition   Limit = "partition"
	Provisioned Limit = "provisioned"
	Maximum     Limit = "maximum"
	Quota       Limit = "quota"
)

// HotKey is the traffic on one partition key.
type HotKey struct {
	Key value.Value
	cost.KeyUnits
	Share    float64 // of all the units of the kind that it runs out of first
	Headroom float64 // how many times the rates could grow before it does
}

// loadsOf returns the load of some bills on a model's table, and then on each of its indexes.
func loadsOf(model *cost.Model, bills []*cost.Bill) []Load {
	table := model.Table
	loads := []Load{{Table: table}}
	for i := range table.Indexes {
		loads = append(loads, Load{Table: table, Index: &table.Indexes[i]})
	}
	for i := range loads {
		load := &loads[i]
		load.Size = model.Size(load.Index)
		for charge := range chargesOf(bills) {
			if charge.Index == schema.NameOf(load.Index) {
				load.Units.Read += charge.Read
				load.Units.Write += charge.Write
			}
		}
	}
	return loads
}

func chargesOf(bills []*cost.Bill) iter.Seq[cost.Charge] {
	return func(yield func(cost.Charge) bool) {
		for _, bill := range bills {
			for _, charge := range bill.Charges {
				if !yield(charge) {
					return
				}
			}
		}
	}
}

// Filling is an item collection on its way to the limit.
type Filling struct {
	cost.Partition
	Days float64 // from now
}

// FirstToFill returns the first item collection of a definition to reach a limit of size, or nil if none ever does.
func (t *Table) FirstToFill(ctx context.Context, definition schema.Definition, limit int64) (*Filling, error) {
	const never = 1e9 * secondsInDay
	if _, err := t.After(ctx, 0); err != nil || len(definition.LocalIndexes()) == 0 {
		return nil, err
	}
	var first *Filling
	early, late := 0.0, never
	for _, seconds := range []float64{0, never} {
		if largest, err := t.largestAfter(definition, seconds); err != nil {
			return nil, err
		} else if largest.Stored >= float64(limit) && first == nil {
			first, late = &Filling{largest, seconds / secondsInDay}, seconds
		}
	}
	for first != nil && late-early > 1e-5*late {
		seconds := max(math.Sqrt(early*late), late/1000) // the answer may be of any magnitude
		largest, err := t.largestAfter(definition, seconds)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		if largest.Stored >= float64(limit) {
			first, late = &Filling{largest, seconds / secondsInDay}, seconds
		} else {
			early = seconds
		}
	}
	return first, nil
}

// LargestAfter returns the largest item collection of a definition, today or after so many seconds.
func (t *Table) LargestAfter(
	ctx context.Context, definition schema.Definition, seconds float64,
) (cost.Partition, error) {
	if _, err := t.After(ctx, 0); err != nil {
		return cost.Partition{}, err
	}
	today, todayErr := t.largestAfter(definition, 0)
	later, err := t.largestAfter(definition, seconds)
	if today.Stored > later.Stored {
		later = today
	}
	return later, cmp.Or(todayErr, err)
}

func (t *Table) largestAfter(definition schema.Definition, seconds float64) (cost.Partition, error) {
	p, err := t.growth.populationAfter(seconds)
	if err != nil {
		return cost.Partition{}, err
	}
	statistics, err := t.growth.cohorts(p, t.Sample, seconds, schema.Names(definition.Key.Partition()))
	if err != nil {
		return cost.Partition{}, err
	}
	return cost.NewModel(definition, statistics).Largest(nil), nil
}
