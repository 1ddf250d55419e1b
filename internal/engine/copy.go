package engine

import (
	"context"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/storage"
)

// openCopy reads a database file into memory.
func openCopy(options Options) (*Engine, error) {
	options.Embedded.ReadOnly = true
	file, err := storage.Open(options.Embedded)
	if err != nil {
		return nil, err
	}
	defer file.Close() // nothing was written
	return onCopyOf(file.(backend.Simulator), options.ReadOnly)
}

func onCopyOf(original backend.Simulator, readOnly bool) (*Engine, error) {
	store, err := original.Copy(readOnly)
	if err != nil {
		return nil, err
	}
	return &Engine{Backend: store, simulator: store, readOnly: readOnly}, nil
}

// Copy returns an engine in memory with the tables and settings of an embedded one, and no record of any use.
// The caller must close it.
func (e *Engine) Copy() (*Engine, error) {
	other, err := onCopyOf(e.simulator, e.readOnly)
	if err != nil {
		return nil, err
	}
	other.throttleChosen.Store(e.throttleChosen.Load())
	other.Random.follow(&e.Random)
	other.Hazards.Follow(&e.Hazards)
	return other, nil
}

// Restore replaces the tables with those of another embedded engine. The settings and the record of use stay,
// except that the units of a table or an index go with it.
func (e *Engine) Restore(ctx context.Context, from *Engine) error {
	var before []*schema.Table
	names, err := e.Tables(ctx)
	if err != nil {
		return err
	}
	for _, name := range names {
		if table, err := e.Describe(ctx, name); err == nil { // or else it has just been dropped
			before = append(before, table)
		}
	}

	if err := e.simulator.Restore(ctx, from.simulator); err != nil {
		return err
	}
	e.restores.Add(1)
	e.seenAttributes.Clear()
	e.Hazards.ForgetReads()
	for _, table := range before {
		e.forgetUnitsIfGone(ctx, table)
	}
	return nil
}

func (e *Engine) forgetUnitsIfGone(ctx context.Context, was *schema.Table) {
	table, err := e.Describe(ctx, was.Name)
	if err != nil {
		e.Meter.ForgetTable(was.Name)
		return
	}
	for _, index := range was.Indexes {
		if table.Index(index.Name) == nil {
			e.Meter.ForgetIndex(was.Name, index.Name)
		}
	}
}

// Restores returns how often the tables have been replaced. What is remembered of earlier tables no longer holds.
func (e *Engine) Restores() uint64 { return e.restores.Load() }
