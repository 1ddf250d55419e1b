package executor

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/rules/access"
	"github.com/keyql/keyql/internal/rules/fault"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

var pastTense = map[plan.Verb]string{plan.InsertVerb: "inserted", plan.ReplaceVerb: "replaced", plan.UpdateVerb: "updated", plan.DeleteVerb: "deleted"}

func (r *run) insert(ctx context.Context, p *plan.Insert) error {
	if err := r.engine.CheckWritable(); err != nil {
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
	r.batch = backend.Batch{Writes: r.batch.Writes[:0], Mode: backend.StopAtFailure}
	for row := range p.Rows {
		item, err := p.Item(row, r.statement.Values)
		if err != nil {
			return err
		}
		r.batch.Writes = append(r.batch.Writes, backend.Write{Verb: backend.Put, Table: p.Table, Item: item, Condition: p.Guard})
	}
	r.args, r.bound = r.args[:0], true
	return nil
}

// asDuplicate rewords the failed condition of a Put, since in SQL only an INSERT has one.
func asDuplicate(err error, writes []backend.Write) error {
	failed, ok := errors.AsType[*backend.ItemError](err)
	if !ok || !fault.Is(err, fault.ConditionFailed) || writes[failed.Position].Verb != backend.Put {
		return err
	}
	w := &writes[failed.Position]
	remoteWords := strings.TrimPrefix(diag.From(err, diag.Remote).Message, fault.Of(err).Error())
	duplicate := diag.New(diag.DuplicateKey, "%s already has an item with the key %.200s%s", w.Table.Owner(nil), w.Key(), remoteWords)
	return backend.AboutItem(failed.Position, duplicate.WithHint("INSERT never overwrites; REPLACE INTO %s does", quote.Name(w.Table.Name)))
}

// change runs an UPDATE or a DELETE.
func (r *run) change(ctx context.Context, p *plan.Change) error {
	if err := r.bind(&p.Access); err != nil {
		return err
	}
	if err := r.engine.CheckWritable(); err != nil {
		return err
	}
	if r.transaction != nil {
		return r.enqueueChange(p)
	}
	// A condition that is not what it seems, such as note <> "keep", may match every item.
	if len(p.Warnings) > 0 && !r.client.Confirm(p.Warnings[0]+". "+string(p.Verb)+" anyway?") {
		return declined()
	}
	if p.Method == access.Get {
		r.batchKeys(p)
	} else if err := r.batchMatches(ctx, p); err != nil {
		return err
	}
	outcomes, err := r.write(ctx, p.Verb)
	if err != nil || r.batch.Return == backend.NoImage {
		return err
	}
	if err := r.client.Begin(p.Header); err != nil {
		return err
	}
	for _, outcome := range outcomes {
		if outcome.Status != backend.Made {
			continue
		}
		image := outcome.New
		if p.ReturnOld {
			image = outcome.Old
		}
		if err := r.client.Row(image); err != nil {
			return err
		}
	}
	return nil
}

// startBatch empties the batch, and returns the statement's write without an item.
func (r *run) startBatch(p *plan.Change) backend.Write {
	r.batch = backend.Batch{Writes: r.batch.Writes[:0]}
	switch {
	case p.ReturnOld:
		r.batch.Return = backend.OldImage
	case p.ReturnNew:
		r.batch.Return = backend.NewImage
	}
	write := backend.Write{Verb: backend.Update, Table: p.Table, Condition: p.Guard, Update: p.Update, Args: r.args}
	if p.Verb == plan.DeleteVerb {
		write.Verb = backend.Delete
	}
	return write
}

// batchKeys fills the batch with a conditional write for each full key. Nothing is read.
func (r *run) batchKeys(p *plan.Change) {
	write := r.startBatch(p)
	for _, key := range r.ranges {
		write.Item = p.Table.Key.Item(key.Equal)
		r.batch.Writes = append(r.batch.Writes, write)
	}
}

// batchMatches makes the items found the batch's targets.
func (r *run) batchMatches(ctx context.Context, p *plan.Change) error {
	write := r.startBatch(p)
	var targets []value.Item
	seen := map[value.Item]bool{}
	err := r.find(ctx, &search{Access: &p.Access, visit: func(item value.Item) error {
		if p.Index != nil { // an entry that moves while an index is read can be met twice
			key := p.Table.Key.Of(item)
			if seen[key] {
				return nil
			}
			seen[key] = true
		}
		targets = append(targets, item)
		return nil
	}})
	if err != nil || len(targets) == 0 {
		return err
	}
	r.batch.Writes = append(r.batch.Writes, write)
	r.batch.Targets = targets
	if p.Method != access.Scan {
		return nil
	}
	return r.confirm(fmt.Sprintf("%s %s of %s", p.Verb, quote.Count(len(targets), "item"), p.Table.Owner(nil)))
}

// write sends the batch.
func (r *run) write(ctx context.Context, verb plan.Verb) ([]backend.Outcome, error) {
	r.summary.Verb = pastTense[verb]
	switch r.batch.Len() {
	case 0:
		return nil, nil
	case 1:
		return r.sendBatch(ctx)
	}
	return r.writeMany(ctx)
}

func (r *run) sendBatch(ctx context.Context) ([]backend.Outcome, error) {
	outcomes, err := r.engine.Write(ctx, &r.batch, r.usage())
	r.batch.Targets = nil // lest an idle session keep the old items alive
	for i := range outcomes {
		if outcomes[i].Status == backend.Made {
			r.summary.Count++
		}
	}
	if err != nil {
		return outcomes, asDuplicate(err, r.batch.Writes)
	}
	return outcomes, nil
}

// writeMany stands apart so that a single write allocates no closure.
func (r *run) writeMany(ctx context.Context) (outcomes []backend.Outcome, err error) {
	err = r.withSpinner("writing "+quote.Count(r.batch.Len(), "item"), func() (err error) {
		outcomes, err = r.sendBatch(ctx)
		return err
	})
	if err != nil {
		err = r.halfDone(ctx, err)
	}
	return outcomes, err
}
