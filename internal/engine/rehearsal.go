package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// Observer is told what a rehearsal would have spent and changed.
type Observer interface {
	Charged(backend.Charge)
	Changed(table *schema.Table, before, after value.Item)
}

// Rehearsal returns an engine on the same embedded tables whose reads and writes are worked
// out and priced, but change nothing: no item, counter, budget or stream. It has books of its own.
func (e *Engine) Rehearsal(observer Observer) *Engine {
	return &Engine{Backend: rehearsal{e.Backend, observer}, simulator: e.simulator}
}

type rehearsal struct {
	backend.Backend
	observer Observer
}

// Get makes each lookup by itself, to learn what each key costs.
func (r rehearsal) Get(ctx context.Context, request *backend.Get, page *backend.Page, usage *capacity.Usage) error {
	page.Reset()
	var found backend.Page
	for i, lookup := range request.Lookups {
		var spent capacity.Usage
		one := backend.Get{Lookups: request.Lookups[i : i+1], Transaction: request.Transaction, Billing: backend.Quoted}
		if err := r.Backend.Get(ctx, &one, &found, &spent); err != nil {
			return err
		}
		page.Items = append(page.Items, found.Items...)
		page.Read += found.Read
		r.chargeReads(lookup.Table, lookup.Key[0], spent, usage)
	}
	return nil
}

func (r rehearsal) Read(ctx context.Context, request *backend.Read, page *backend.Page, usage *capacity.Usage) error {
	if request.Billing == backend.Free {
		return r.Backend.Read(ctx, request, page, usage)
	}
	quoted := *request
	quoted.Billing = backend.Quoted
	var spent capacity.Usage
	if err := r.Backend.Read(ctx, &quoted, page, &spent); err != nil {
		return err
	}
	var partition value.Value
	if request.Range != nil {
		partition = backend.PartitionValue(request.Range.Equal[:request.Table.KeyOf(request.Index).Partitions])
	}
	r.chargeReads(request.Table, partition, spent, usage)
	return nil
}

func (r rehearsal) chargeReads(table *schema.Table, partition value.Value, spent capacity.Usage, usage *capacity.Usage) {
	for _, units := range spent {
		usage.Add(units)
		r.observer.Charged(backend.Charge{Table: table, Index: table.Index(units.Index), Partition: partition, Read: units.Read})
	}
}

func (r rehearsal) Write(ctx context.Context, request *backend.Batch, usage *capacity.Usage) ([]backend.Outcome, error) {
	dry := *request
	dry.DryRun, dry.Itemize = true, r.observer.Charged
	outcomes, err := r.Backend.Write(ctx, &dry, usage)
	for _, outcome := range outcomes {
		if outcome.Status == backend.Made && outcome.Old != outcome.New {
			r.observer.Changed(dry.Writes[0].Table, outcome.Old, outcome.New) // a statement writes to one table
		}
	}
	return outcomes, err
}

// maxRehearsedRows bounds the memory of a load, all of which is held.
const maxRehearsedRows = 100_000

func (r rehearsal) Load(ctx context.Context, request *backend.Load, usage *capacity.Usage) (int, error) {
	batch := backend.Batch{Mode: backend.StopAtFailure}
	if request.PassOver {
		batch.Mode = backend.SkipFailures
	}
	put := backend.Write{Verb: backend.Put, Table: request.Table, KeepPromises: true}
	if !request.Replace {
		put.Condition = backend.ItemExists(request.Table).Negated()
	}
	for row, err := range request.Rows {
		if err != nil {
			return 0, err
		}
		if len(batch.Writes) == maxRehearsedRows {
			return 0, diag.New(diag.TooComplex, "one call of a pattern stores at most %d items", maxRehearsedRows)
		}
		put.Item = row.Item
		batch.Writes = append(batch.Writes, put)
	}
	if len(batch.Writes) == 0 {
		return 0, nil
	}
	outcomes, err := r.Write(ctx, &batch, usage)
	if failed, ok := errors.AsType[*backend.ItemError](err); ok && fault.Is(err, fault.ConditionFailed) {
		err = request.KeyTaken(batch.Writes[failed.Position].Item, 0)
	}
	return len(slices.DeleteFunc(outcomes, func(o backend.Outcome) bool { return o.Status != backend.Made })), err
}
