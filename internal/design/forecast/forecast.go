// Package forecast works out what patterns would spend at their rates: for each pattern, each index and
// each partition key. It calls every pattern many times on a rehearsal of the engine, which changes nothing.
package forecast

import (
	"context"

	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/engine"
)

// Forecast is what a workload would do in a second.
type Forecast struct {
	Estimates []Estimate // one for each pattern
	Loads     []Load     // of each table that a pattern uses, followed by those of its indexes
}

// Runner returns a function that makes one call of a statement on an engine.
type Runner func(on *engine.Engine, statement string) func(context.Context) (Call, error)

// Call is what one call of a pattern did. It is filled in also with an error.
type Call struct {
	Access, Table, Index string
	Read, Returned       int
	Units                capacity.Usage
	Random               bool // whether another call may have other values
}

// Make samples each pattern so many times, on an embedded engine.
func Make(ctx context.Context, e *engine.Engine, patterns []Pattern, samples int, runner Runner) (*Forecast, error) {
	forecast := &Forecast{}
	var total Tally
	for _, pattern := range patterns {
		estimate, err := sample(ctx, e, pattern, samples, runner)
		if err != nil {
			return nil, err
		}
		forecast.Estimates = append(forecast.Estimates, estimate)
		total.Merge(estimate.Tally, 1)
	}
	var err error
	forecast.Loads, err = total.Loads(ctx, e)
	return forecast, err
}

// Units returns the whole workload's units a second.
func (f *Forecast) Units() (total capacity.Units) {
	for _, estimate := range f.Estimates {
		total.Read += estimate.Units.Read
		total.Write += estimate.Units.Write
	}
	return total
}
