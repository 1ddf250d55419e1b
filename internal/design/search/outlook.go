package search

import (
	"context"

	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/design/forecast"
)

// After returns the size and the bill of one of a result's designs, once its patterns have run for so many seconds.
func (d *Design) After(ctx context.Context, seconds float64, prices capacity.Prices) (forecast.Moment, error) {
	return d.contents.At(ctx, d.Table.Definition, d.patterns, seconds, prices)
}

// HeadroomUntil is like Headroom for any of a result's designs, given the horizon of its search.
func (d *Design) HeadroomUntil(ctx context.Context, seconds float64) (least float64, err error) {
	if d.Loads == nil {
		d.Loads, err = d.contents.Worst(ctx, d.Table.Definition, d.patterns, seconds)
	}
	return d.Headroom(), err
}
