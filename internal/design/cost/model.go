// Package cost prices a pattern on a definition of a table, built or not, given statistics of its items.
// Forecasts, the advisor and the search for a design all go through Model.Price, and a test holds that to the meter.
package cost

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/workload"
	"github.com/keyql/keyql/value"
)

// Model is a definition, filled with items.
type Model struct {
	// Table is the definition, with the state that the items would give it.
	Table *schema.Table
	// CostsOnly spares it from judging the filter of a read that scans to the end, since that changes no cost.
	// The Matched and Returned of such a read then mean nothing.
	CostsOnly bool

	statistics *Statistics
	ceiling    float64 // the read units a second at which pricing gives up
}

// NewModel fills a definition with items.
func NewModel(definition schema.Definition, statistics *Statistics) *Model {
	table := &schema.Table{Definition: definition}
	table.IndexStates = map[string]schema.IndexState{}
	for i := range definition.Indexes {
		ix := &definition.Indexes[i]
		census := statistics.census(ix.Key)
		table.IndexStates[ix.Name] = schema.IndexState{Mistyped: census.Mistyped > 0, Missized: census.Missized > 0}
		if ix.KeysTogether && census.Incomplete > 0 {
			table.Broken = append(table.Broken, schema.Promise{KeysTogether: ix.Name})
		}
	}
	for _, promise := range definition.PromisesFor(nil) {
		if statistics.breaks(&definition, promise) {
			table.Broken = append(table.Broken, promise)
		}
	}
	return &Model{Table: table, statistics: statistics, ceiling: math.Inf(1)}
}

// Bill is what a pattern spends on one table.
type Bill struct {
	Routes  []access.Route // of its steps that look for items
	Charges []Charge       // a second; an index may have several
	Changes []Change
	Guesses []Guess

	Read, Returned float64 // items, as means of a call
	Matched        float64 // those that it returns, counts or writes
	Variance       float64 // of the read units of a call
	Idle           float64 // the share of its calls that pay for a write, and change nothing
}

// Units returns the units a second of the table and its indexes together.
func (b *Bill) Units() (total capacity.Units) {
	for _, charge := range b.Charges {
		total.Read += charge.Read
		total.Write += charge.Write
	}
	return total
}

// Price works out what a pattern spends on the model's table. It refuses what the table would refuse to plan.
func (m *Model) Price(ctx context.Context, pattern *workload.Pattern) (*Bill, error) {
	bill := &Bill{}
	for _, step := range pattern.Steps {
		if step.Table != m.Table.Name {
			continue
		}
		route, err := m.route(step)
		if err != nil {
			return nil, err
		}
		pricer := m.pricerOf(step)
		r, err := pricer.reading(ctx, pattern, step, route)
		if err != nil {
			return nil, err
		}
		bill.add(r, route)
		if step.Verb == workload.Read {
			continue
		}
		bill.Charges = append(bill.Charges, pricer.upkeep(r, step, nil))
		for i := range m.Table.Indexes {
			bill.Charges = append(bill.Charges, pricer.upkeep(r, step, &m.Table.Indexes[i]))
		}
	}
	return bill, nil
}

// pricerOf returns the model to price a step on. An INSERT costs the same whatever the table holds.
func (m *Model) pricerOf(step *workload.Step) *Model {
	if step.Verb != workload.Insert || m.statistics.Earlier == nil {
		return m
	}
	earlier := *m
	earlier.statistics = m.statistics.Earlier
	return &earlier
}

var errPastCeiling = errors.New("the reads have passed the ceiling")

// ReadUnitsUpTo returns a pattern's read units a second. It may stop at the call that takes them past a ceiling,
// and return infinity.
func (m *Model) ReadUnitsUpTo(ctx context.Context, pattern *workload.Pattern, ceiling float64) (float64, error) {
	bounded := *m
	bounded.ceiling, bounded.CostsOnly = ceiling, true
	bill, err := bounded.Price(ctx, pattern)
	if errors.Is(err, errPastCeiling) {
		return math.Inf(1), nil
	} else if err != nil {
		return 0, err
	}
	return bill.Units().Read, nil
}

func (b *Bill) add(r *reading, route *access.Route) {
	if route != nil {
		b.Routes = append(b.Routes, *route)
		b.Charges = append(b.Charges, r.entries.of(route.IndexName()), r.fetches)
	}
	if b.Changes == nil {
		b.Changes = slices.Clip(r.changes) // shared, as most patterns have one step
	} else {
		b.Changes = append(b.Changes, r.changes...)
	}
	b.Guesses = append(b.Guesses, r.guesses...)
	b.Read += r.read
	b.Returned += r.returned
	b.Matched += r.matched
	b.Variance += r.variance
	b.Idle = max(b.Idle, r.idle)
}

// route returns nil for a step that looks for no items.
func (m *Model) route(step *workload.Step) (*access.Route, error) {
	if step.Find == nil {
		return nil, nil
	}
	keys := step.Find.Keys(m.Table)
	for test := range step.Find.Where.Tests() {
		if err := access.CheckKeyTypes(keys, test, step.Calls[0].Args.KindOf); err != nil {
			return nil, err
		}
	}
	route, err := access.Choose(m.Table, step.Find)
	route.Consistent = route.Consistent || step.Copies && (route.Index == nil || route.Index.Local)
	return &route, err
}

// layout is a text that is equal for two indexes, or tables, that hold the same entries under the same keys.
type layout string

func (m *Model) layoutOf(ix *schema.Index) layout {
	key := signed(m.Table.KeyOf(ix)).signature
	switch {
	case ix == nil:
		return layout(key)
	case ix.Projection.All:
		return layout(key + ix.Kind())
	}
	held := slices.Concat(schema.Names(m.Table.Key.Attributes), ix.Projection.Include)
	held = slices.DeleteFunc(held, ix.Key.Has)
	slices.Sort(held)
	return layout(key + ix.Kind() + ":" + strings.Join(slices.Compact(held), "\x00"))
}

// entrySize returns the size of an item in an index or, if that is nil, in the table.
func (m *Model) entrySize(ix *schema.Index, item value.Item) int {
	if ix == nil || ix.Projection.All {
		return item.Size()
	}
	return m.Table.EntrySize(ix, item, 0)
}
