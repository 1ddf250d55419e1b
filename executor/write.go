package executor

import (
	"context"
	"errors"
	"fmt"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

var pastTense = [...]string{backend.Insert: "inserted", backend.Replace: "replaced", backend.Update: "updated", backend.Delete: "deleted"}

var imperative = [...]string{backend.Update: "Update", backend.Delete: "Delete"}

func (r *run) insert(ctx context.Context, p *plan.Insert) error {
	if err := r.mayChange(); err != nil {
		return err
	}
	err := r.batchRows(p)
	if err != nil {
		return err
	}
	if r.transaction != nil {
		err = r.enqueue()
	} else {
		_, err = r.write(ctx, p.Verb)
	}
	if err == nil {
		return nil
	}
	if failed, ok := errors.AsType[*backend.ItemError](err); ok {
		return source.At(p.Rows[failed.Position].Span, err)
	}
	return err
}

// batchRows fills the batch with the rows of VALUES.
func (r *run) batchRows(p *plan.Insert) error {
	r.batch = backend.Batch{Writes: r.batch.Writes[:0]}
	for row := range p.Rows {
		item, err := p.Item(row, r.statement.Values)
		if err != nil {
			return err
		}
		r.batch.Writes = append(r.batch.Writes, backend.Write{Verb: p.Verb, Table: p.Table, Item: item})
	}
	return nil
}

// change runs an UPDATE or a DELETE.
func (r *run) change(ctx context.Context, p *plan.Change) error {
	if err := r.bind(&p.Access); err != nil {
		return err
	}
	if err := r.mayChange(); err != nil {
		return err
	}
	if r.transaction != nil {
		return r.enqueueChange(p)
	}
	// A condition that is not what it seems, such as note <> "keep", may match every item.
	if len(p.Warnings) > 0 && !r.client.Confirm(p.Warnings[0]+". "+imperative[p.Verb]+" anyway?") {
		return declined()
	}
	if p.Method == plan.Get {
		r.batchKeys(p)
	} else if err := r.batchMatches(ctx, p); err != nil {
		return err
	}
	changes, err := r.write(ctx, p.Verb)
	if err != nil || !p.ReturnOld && !p.ReturnNew {
		return err
	}
	if err := r.client.Begin(p.Header); err != nil {
		return err
	}
	for _, change := range changes {
		image := change.New
		if p.ReturnOld {
			image = change.Old
		}
		if err := r.client.Row(image); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) startBatch(p *plan.Change) {
	r.batch = backend.Batch{Writes: r.batch.Writes[:0], WantOld: p.ReturnOld, WantNew: p.ReturnNew}
}

// batchKeys fills the batch with a conditional write for each full key. Nothing is read.
func (r *run) batchKeys(p *plan.Change) {
	r.startBatch(p)
	for _, key := range r.ranges {
		r.batch.Writes = append(r.batch.Writes, backend.Write{
			Verb: p.Verb, Table: p.Table, Item: p.Table.Key.Item(key.Equal), Condition: p.Filter, Update: p.Update, Args: r.args,
		})
	}
}

// batchMatches fills the batch with a write for each item found. What was read may
// be stale, or change meanwhile, so each write tests the whole condition again.
func (r *run) batchMatches(ctx context.Context, p *plan.Change) error {
	r.startBatch(p)
	seen := map[value.Item]bool{}
	err := r.find(ctx, &search{Access: &p.Access, visit: func(item value.Item) error {
		if key := p.Table.Key.Of(item); !seen[key] {
			seen[key] = true
			r.batch.Writes = append(r.batch.Writes, backend.Write{
				Verb: p.Verb, Table: p.Table, Item: key, Condition: p.Where, Update: p.Update, Args: r.args,
			})
		}
		return nil
	}})
	if err != nil || p.Method != plan.Scan || len(seen) == 0 {
		return err
	}
	return r.confirm(fmt.Sprintf("%s %s of %s", imperative[p.Verb], quote.Count(len(seen), "item"), p.Table.Owner(nil)))
}

// write sends the batch.
func (r *run) write(ctx context.Context, verb backend.Verb) ([]backend.Change, error) {
	r.summary.Verb = pastTense[verb]
	if len(r.batch.Writes) == 0 {
		return nil, nil
	}
	if len(r.batch.Writes) > 1 {
		return r.writeMany(ctx)
	}
	changes, err := r.db.backend.Write(ctx, &r.batch, r.usage())
	r.summary.Count = len(changes)
	return changes, err
}

// writeMany stands apart so that a single write allocates no closure.
func (r *run) writeMany(ctx context.Context) (changes []backend.Change, err error) {
	err = r.patiently("writing "+quote.Count(len(r.batch.Writes), "item"), func() (err error) {
		changes, err = r.db.backend.Write(ctx, &r.batch, r.usage())
		return err
	})
	if r.summary.Count = len(changes); err != nil {
		err = r.halfDone(ctx, err)
	}
	return changes, err
}
