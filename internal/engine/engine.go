// Package engine is what SQL and the wire protocol both run on: one back end, with
// one meter of the units spent and one record of the workload.
package engine

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/dynamo"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/hazard"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/workload"
	"github.com/keyql/keyql/storage"
)

// Engine is a back end, with a record of its use. It is safe for concurrent use.
type Engine struct {
	backend.Backend
	Meter    capacity.Meter
	Workload workload.Workload
	Hazards  hazard.Log
	Random   Random

	remote     backend.Remote    // the Backend if it is DynamoDB, or nil
	simulator  backend.Simulator // the Backend if it is the embedded store, or nil
	readOnly   bool
	persistent bool

	throttleChosen atomic.Bool
	restores       atomic.Uint64
	seenAttributes sync.Map // a set of attributeOf
}

// Options says where the tables are: in DynamoDB if Remote is set, and else in the embedded store.
type Options struct {
	Embedded storage.Options
	Remote   *dynamo.Options
	ReadOnly bool
	InMemory bool // whether the embedded store's file is only read, to start from
}

// Open opens a back end. The caller must close the engine.
func Open(ctx context.Context, options Options) (*Engine, error) {
	if options.Remote != nil {
		options.Remote.ReadOnly = options.ReadOnly
		remote, err := dynamo.Open(ctx, *options.Remote)
		if err != nil {
			return nil, err
		}
		return &Engine{Backend: remote, remote: remote, readOnly: options.ReadOnly}, nil
	}
	if options.InMemory && options.Embedded.Path != "" {
		return openCopy(options)
	}
	options.Embedded.ReadOnly = options.ReadOnly
	store, err := storage.Open(options.Embedded)
	if err != nil {
		return nil, err
	}
	return &Engine{
		Backend: store, simulator: store.(backend.Simulator), readOnly: options.ReadOnly,
		persistent: options.Embedded.Path != "",
	}, nil
}

// IsRemote reports whether the tables are on DynamoDB. There others use them too, calls take time, a statement that
// fails midway is not undone, and nothing is simulated.
func (e *Engine) IsRemote() bool { return e.remote != nil }

// IsPersistent reports whether the tables are in a file.
func (e *Engine) IsPersistent() bool { return e.persistent }

// Location says which DynamoDB holds the tables. It is empty for the embedded store.
func (e *Engine) Location() string {
	if e.remote == nil {
		return ""
	}
	return e.remote.Location()
}

// CheckWritable refuses a change before any work is done for it. The back end would refuse it too.
func (e *Engine) CheckWritable() error {
	if e.readOnly {
		return fault.Cause{Reason: fault.ReadOnly}.Err()
	}
	return nil
}

// DropTable also forgets the table's units.
func (e *Engine) DropTable(ctx context.Context, table string) error {
	if err := e.Backend.DropTable(ctx, table); err != nil {
		return err
	}
	e.Meter.ForgetTable(table)
	e.forgetAttributes(table)
	return nil
}

// DropIndex also forgets the index's units.
func (e *Engine) DropIndex(ctx context.Context, table, index string) error {
	if err := e.Backend.DropIndex(ctx, table, index); err != nil {
		return err
	}
	e.Meter.ForgetIndex(table, index)
	return nil
}

// ResetUnits forgets all that has been spent.
func (e *Engine) ResetUnits() {
	e.Meter.Reset()
	if e.simulator != nil {
		e.simulator.ResetUnits()
	}
}

// AwaitBackfill waits for a remote table's new index.
// A simulated backfill is not awaited, so that a script can watch it.
func (e *Engine) AwaitBackfill(ctx context.Context, table string, progress func(report.Progress)) error {
	if e.remote == nil {
		return nil
	}
	return e.remote.Await(ctx, table, progress)
}

// Declare tells a back end what it does not keep of a table's definition.
func (e *Engine) Declare(definition *schema.Table) {
	if e.remote != nil {
		e.remote.Declare(definition)
	}
}

// Trust spares a promise its test on a remote table. The embedded store always knows whether one holds.
func (e *Engine) Trust(table string, p schema.Promise) {
	if e.remote != nil {
		e.remote.Trust(table, p)
	}
}
