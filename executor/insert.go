package executor

import (
	"context"
	"errors"
	"fmt"

	"github.com/keyql/keyql/executor/internal/resume"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/source"
)

func (r *run) insert(ctx context.Context, p *plan.Insert) error {
	if err := r.engine.CheckWritable(); err != nil {
		return err
	}
	if p.Select != nil {
		return r.copyRows(ctx, p)
	}
	if p.PassOver {
		if err := r.outsideTransaction("ON CONFLICT"); err != nil {
			return err
		}
	}
	if err := r.confirmSlip(p.Warnings, p.Verb); err != nil {
		return err
	}
	err := r.batchRows(p)
	if err != nil {
		return err
	}
	if err := r.confirmItemNames(p); err != nil {
		return err
	}
	if r.transaction != nil {
		err = r.enqueue()
	} else {
		err = r.writeRows(ctx, p)
	}
	if err == nil {
		return nil
	}
	if failed, ok := errors.AsType[*backend.ItemError](err); ok {
		return source.At(p.Rows[failed.Position].Span, err)
	}
	return err
}

func (r *run) writeRows(ctx context.Context, p *plan.Insert) error {
	outcomes, err := r.write(ctx, p.Verb)
	if err == nil {
		r.notePassedOver(p.PassOver, len(p.Rows))
		return nil
	}
	return r.batchStopped(ctx, err, outcomes, func(left resume.Remainder) string { return resume.Insert(p, left) })
}

// batchRows fills the batch with the rows of VALUES.
func (r *run) batchRows(p *plan.Insert) error {
	r.batch = backend.Batch{Writes: r.batch.Writes[:0], Mode: backend.StopAtFailure}
	if p.PassOver {
		r.batch.Mode = backend.SkipFailures
	}
	for row := range p.Rows {
		item, err := p.Item(row, r.statement.Values)
		if err != nil {
			return err
		}
		r.batch.Writes = append(r.batch.Writes,
			backend.Write{Verb: backend.Put, KeepPromises: true, Table: p.Table, Item: item, Condition: p.Guard})
	}
	r.args, r.bound = r.args[:0], true
	return nil
}

func (r *run) notePassedOver(passOver bool, offered int) {
	if passOver && offered > r.summary.Count {
		r.summary.Notes = append(r.summary.Notes, fmt.Sprintf("%d passed over", offered-r.summary.Count))
	}
}
