package forecast

import (
	"context"
	"math"
	"slices"

	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/design/cost"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/workload"
)

// Month is a mean month's bill on demand, in dollars.
type Month struct{ Reads, Writes, Storage float64 }

// Total returns the sum.
func (m Month) Total() float64 { return m.Reads + m.Writes + m.Storage }

// Period is the time from today to a horizon, and the prices during it.
type Period struct {
	Seconds float64
	Prices  capacity.Prices
}

// Moments returns the times whose mean stands for the period. They are Gauss's, so that mean is exact for steady growth.
func (p Period) Moments() []float64 {
	if p.Seconds == 0 {
		return []float64{0}
	}
	offset := p.Seconds / 2 / math.Sqrt(3)
	return []float64{p.Seconds/2 - offset, p.Seconds/2 + offset}
}

// Month prices some patterns on a definition of the table, over a period. It also returns their bills at its last moment.
func (t *Table) Month(
	ctx context.Context,
	definition schema.Definition,
	patterns []*workload.Pattern,
	over Period,
) (month Month, bills []*cost.Bill, err error) {
	moments := over.Moments()
	share := 1 / float64(len(moments))
	for _, seconds := range moments {
		var model *cost.Model
		if model, bills, err = t.price(ctx, definition, patterns, seconds); err != nil {
			return Month{}, nil, err
		}
		for _, load := range loadsOf(model, bills) {
			month.Reads += share * over.Prices.OnDemandMonth(capacity.Units{Read: load.Units.Read})
			month.Writes += share * over.Prices.OnDemandMonth(capacity.Units{Write: load.Units.Write})
			month.Storage += share * over.Prices.StorageMonth(int64(load.Size.Stored()))
		}
	}
	return month, bills, nil
}

// Worst returns the loads of some patterns on a definition of the table, each as it is when it has least headroom:
// today, or after so many seconds.
func (t *Table) Worst(
	ctx context.Context,
	definition schema.Definition,
	patterns []*workload.Pattern,
	seconds float64,
) (worst []Load, err error) {
	for _, at := range slices.Compact([]float64{0, seconds}) {
		model, bills, err := t.price(ctx, definition, patterns, at)
		if err != nil {
			return nil, err
		}
		loads := loadsOf(model, bills)
		addHeadroom(loads, model, patterns, bills)
		for i := range worst {
			if worst[i].Headroom < loads[i].Headroom {
				loads[i] = worst[i]
			}
		}
		worst = loads
	}
	return worst, nil
}

// LoadOn returns the load on the named index, or on the table for "".
func LoadOn(loads []Load, index string) *Load {
	return &loads[slices.IndexFunc(loads, func(l Load) bool { return schema.NameOf(l.Index) == index })]
}

// CopyCost returns the dollars that it takes to read today's items and write them to a new table of a definition.
func (t *Table) CopyCost(definition schema.Definition, prices capacity.Prices) float64 {
	model := cost.NewModel(definition, t.today())
	return prices.Requests(capacity.Units{Read: model.Size(nil).Bytes / capacity.ReadBlock, Write: model.LoadUnits()})
}
