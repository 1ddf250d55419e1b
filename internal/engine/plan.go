package engine

import (
	"context"
	"errors"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/schema"
)

// Catalog is the tables, as one attempt at a plan sees them.
type Catalog struct {
	ctx       context.Context
	engine    *Engine
	described string // the last table asked for
	doubted   string
}

// Describe returns a table's definition.
func (c *Catalog) Describe(table string) (*schema.Table, error) {
	c.described = table
	return c.engine.Describe(c.ctx, table)
}

// Tables returns the names of the tables.
func (c *Catalog) Tables() ([]string, error) { return c.engine.Tables(c.ctx) }

// Doubt notes that a table's best index lost only because nobody has checked it.
func (c *Catalog) Doubt(table string) { c.doubted = table }

// Vetting is a look at a remote table for items that its indexes left out, or that break its promises.
// It is zero if there was none.
type Vetting struct {
	Table     string
	ReadUnits float64
	Err       error
}

// Plan calls attempt, and calls it again if a remote back end can then tell more of the table.
func (e *Engine) Plan(ctx context.Context, attempt func(*Catalog) error) (Vetting, error) {
	catalog := &Catalog{ctx: ctx, engine: e}
	err := attempt(catalog)
	if e.remote == nil {
		return Vetting{}, err
	}
	if errors.Is(err, diag.IndexNotFound) {
		e.remote.Expire(catalog.described) // someone else may have just made the index
		err = attempt(catalog)
	}
	if fault.Is(err, fault.LocalDrop) {
		// The hint's new table takes over the options, and says so if they cannot be read.
		_, _ = e.remote.Options(ctx, fault.Of(err).Owner.Table)
		err = attempt(catalog)
	}
	if catalog.doubted == "" {
		return Vetting{}, err
	}
	var usage capacity.Usage
	vetting := Vetting{Table: catalog.doubted, Err: e.remote.Vet(ctx, catalog.doubted, &usage)}
	e.Meter.Add(usage)
	vetting.ReadUnits, _ = usage.Total()
	if vetting.Err != nil {
		return vetting, err
	}
	return vetting, attempt(catalog)
}
