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

// moments returns the times whose mean stands for the period. They are Gauss's, so that mean is exact for steady growth.
func (p Period) moments() []float64 {
	if p.Seconds == 0 {
		return []float64{0}
	}
	offset := p.Seconds / 2 / math.Sqrt(3)
	return []float64{p.Seconds/2 - offset, p.Seconds/2 + offset}
}

// LastMoment returns the latest time, in seconds from now, at which a mean month is priced.
func (p Period) LastMoment() float64 { return slices.Max(p.moments()) }

// Month prices some patterns on a definition of the table, over a period.
// It also returns their bills at its last moment, priced as cost.Model.CostsOnly says.
func (t *Table) Month(
	ctx context.Context,
	definition schema.Definition,
	patterns []*workload.Pattern,
	over Period,
) (month Month, bills []*cost.Bill, err error) {
	moments := over.moments()
	share := 1 / float64(len(moments))
	for _, seconds := range moments {
		var model *cost.Model
		if model, bills, err = t.price(ctx, definition, patterns, seconds); err != nil {
			return Month{}, nil, err
		}
		then := momentOf(loadsOf(model, bills), over.Prices).Month
		month.Reads += share * then.Reads
		month.Writes += share * then.Writes
		month.Storage += share * then.Storage
	}
	return month, bills, nil
}

// ReadsExceed reports whether a pattern's reads cost more than so many dollars in the mean month of a period.
// It prices no more calls than it takes to tell.
func (t *Table) ReadsExceed(
	ctx context.Context,
	definition schema.Definition,
	pattern *workload.Pattern,
	over Period,
	dollars float64,
) (bool, error) {
	moments := over.moments()
	left := dollars / over.Prices.OnDemandMonth(capacity.Units{Read: 1}) * float64(len(moments))
	for _, seconds := range slices.Backward(moments) {
		model, err := t.modelAfter(ctx, definition, seconds)
		if err != nil {
			return false, err
		}
		units, err := model.ReadUnitsUpTo(ctx, pattern, left)
		if err != nil {
			return false, Blame(pattern, err)
		}
		if left -= units; left < 0 {
			return true, nil
		}
	}
	return false, nil
}

// Moment is a table and its indexes at one time.
type Moment struct {
	Month Month   // if they stayed so
	Bytes float64 // that are billed as storage
}

// At prices some patterns on a definition of the table, after so many seconds.
func (t *Table) At(
	ctx context.Context,
	definition schema.Definition,
	patterns []*workload.Pattern,
	seconds float64,
	prices capacity.Prices,
) (Moment, error) {
	model, bills, err := t.price(ctx, definition, patterns, seconds)
	if err != nil {
		return Moment{}, err
	}
	return momentOf(loadsOf(model, bills), prices), nil
}

func momentOf(loads []Load, prices capacity.Prices) (m Moment) {
	for _, load := range loads {
		m.Month.Reads += prices.OnDemandMonth(capacity.Units{Read: load.Units.Read})
		m.Month.Writes += prices.OnDemandMonth(capacity.Units{Write: load.Units.Write})
		m.Month.Storage += prices.StorageMonth(int64(load.Size.Stored()))
		m.Bytes += load.Size.Stored()
	}
	return m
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
	units := capacity.Units{Read: math.Ceil(model.Size(nil).Bytes / capacity.ReadBlock), Write: model.LoadUnits(nil)}
	for i := range definition.Indexes {
		units.Write += model.LoadUnits(&definition.Indexes[i])
	}
	return prices.Requests(units)
}

// BackfillCost returns the dollars that it takes to build one of a definition's indexes from today's items.
func (t *Table) BackfillCost(definition schema.Definition, ix *schema.Index, prices capacity.Prices) float64 {
	return prices.Requests(capacity.Units{Write: cost.NewModel(definition, t.today()).LoadUnits(ix)})
}
