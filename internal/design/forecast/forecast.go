// Package forecast works out what patterns spend at their rates, for each pattern, index and partition key,
// and how they make their tables grow. Package cost does the pricing.
package forecast

import (
	"context"
	"errors"
	"slices"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/design/cost"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/internal/workload"
)

// Workload is some patterns, and the tables that they use.
type Workload struct {
	Patterns        []*workload.Pattern
	Tables          []*Table // by name
	Prices          capacity.Prices
	CollectionLimit int64
	Samples         int // how many calls of each pattern were to be drawn
}

// Table returns the named table, or nil if no pattern uses it.
func (w *Workload) Table(name string) *Table {
	if at := slices.IndexFunc(w.Tables, func(t *Table) bool { return t.Name == name }); at >= 0 {
		return w.Tables[at]
	}
	return nil
}

// Forecast is what a workload would do in a second.
type Forecast struct {
	Estimates []Estimate // one for each pattern
	Loads     []Load     // of each table, followed by those of its indexes
	Guesses   []string   // what the figures rest on that nobody has said
}

// Estimate is what one pattern would do.
type Estimate struct {
	*workload.Pattern
	Access, Table, Index string         // of its first step
	Read, Returned       float64        // items, as means of a call
	Units                capacity.Units // a second, of tables and indexes together
	Caveats              []string       // what a reader of those figures should know

	bills []*cost.Bill
}

// After returns the forecast for when the patterns have run for so many seconds.
func (w *Workload) After(ctx context.Context, seconds float64) (*Forecast, error) {
	forecast := &Forecast{Estimates: make([]Estimate, len(w.Patterns))}
	for _, table := range w.Tables {
		model, err := table.modelAfter(ctx, table.Definition, seconds)
		if err != nil {
			return nil, err
		}
		bills, err := billsOn(ctx, model, table.Patterns)
		if err != nil {
			return nil, err
		}
		for i, pattern := range table.Patterns {
			if err := CheckChanges(table.Table, bills[i]); err != nil {
				return nil, Blame(pattern, err)
			}
			forecast.Estimates[slices.Index(w.Patterns, pattern)].add(pattern, table.Name, bills[i])
		}

		loads := loadsOf(model, bills)
		addHeadroom(loads, model, table.Patterns, bills)
		filling, err := table.FirstToFill(ctx, table.Definition, w.CollectionLimit)
		if err != nil {
			return nil, err
		}
		if filling != nil {
			filling.Days = max(0, filling.Days-seconds/secondsInDay)
		}
		for i := range len(table.LocalIndexes()) + 1 {
			loads[i].Filling = filling
		}
		forecast.Loads = append(forecast.Loads, loads...)
		forecast.Guesses = append(forecast.Guesses, table.guessesBehind(model, bills, seconds)...)
	}
	for i := range forecast.Estimates {
		forecast.Estimates[i].Pattern = w.Patterns[i]
		forecast.Estimates[i].addCaveats(w.Samples)
	}
	return forecast, nil
}

// price returns what each pattern costs on a definition, after so many seconds.
func (t *Table) price(
	ctx context.Context,
	definition schema.Definition,
	patterns []*workload.Pattern,
	seconds float64,
) (*cost.Model, []*cost.Bill, error) {
	model, err := t.modelAfter(ctx, definition, seconds)
	if err != nil {
		return nil, nil, err
	}
	model.CostsOnly = true
	bills, err := billsOn(ctx, model, patterns)
	return model, bills, err
}

// Bill returns all that a pattern does on a definition after so many seconds, with how many items it matches.
func (t *Table) Bill(
	ctx context.Context,
	definition schema.Definition,
	pattern *workload.Pattern,
	seconds float64,
) (*cost.Bill, error) {
	model, err := t.modelAfter(ctx, definition, seconds)
	if err != nil {
		return nil, err
	}
	bill, err := model.Price(ctx, pattern)
	if err != nil {
		return nil, Blame(pattern, err)
	}
	return bill, nil
}

func (t *Table) modelAfter(ctx context.Context, definition schema.Definition, seconds float64) (*cost.Model, error) {
	if t.Progress != nil {
		t.Progress()
	}
	statistics, err := t.After(ctx, seconds)
	if err != nil {
		return nil, err
	}
	return cost.NewModel(definition, statistics), nil
}

func billsOn(ctx context.Context, model *cost.Model, patterns []*workload.Pattern) (bills []*cost.Bill, err error) {
	bills = make([]*cost.Bill, len(patterns))
	for i, pattern := range patterns {
		if bills[i], err = model.Price(ctx, pattern); err != nil {
			return nil, Blame(pattern, err)
		}
	}
	return bills, nil
}

// CheckChanges refuses a pattern that stores what its table would refuse.
func CheckChanges(table *schema.Table, bill *cost.Bill) error {
	for _, change := range bill.Changes {
		if change.After == "" || change.After == change.Before {
			continue
		}
		check := table.CheckItemAndPromises
		if change.Invented {
			check = table.CheckItem // a real item would have what is promised
		}
		if err := check(change.Before, change.After); err != nil {
			return err
		}
	}
	return nil
}

// Blame names the pattern in an error, and leaves out the error's place, which is not in the statement at hand.
func Blame(pattern *workload.Pattern, err error) error {
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	blamed := *diag.From(err, diag.IO)
	blamed.Position = diag.Position{}
	blamed.Message = "pattern " + quote.Name(pattern.Name) + ": " + blamed.Message
	return &blamed
}

func (e *Estimate) add(pattern *workload.Pattern, table string, bill *cost.Bill) {
	if first := pattern.Steps[0]; first.Table == table {
		e.Access, e.Table = string(access.Put), table
		if first.Find != nil {
			e.Access, e.Index = string(bill.Routes[0].Method), bill.Routes[0].IndexName()
		}
	}
	units := bill.Units()
	e.Units.Read += units.Read
	e.Units.Write += units.Write
	e.Read += bill.Read
	e.Returned += bill.Returned
	e.bills = append(e.bills, bill)
}

// Units returns the whole workload's units a second.
func (f *Forecast) Units() (total capacity.Units) {
	for _, estimate := range f.Estimates {
		total.Read += estimate.Units.Read
		total.Write += estimate.Units.Write
	}
	return total
}
