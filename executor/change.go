package executor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor/internal/resume"
	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/plan/calc"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// change runs an UPDATE, an UPSERT, a DELETE or an EXISTS.
func (r *run) change(ctx context.Context, p *plan.Change) error {
	if err := r.bind(&p.Access); err != nil {
		return err
	}
	if err := r.engine.CheckWritable(); err != nil {
		return err
	}
	if r.transaction == nil && p.Verb == plan.CheckVerb {
		return diag.New(diag.TransactionInvalid, "EXISTS is a condition on a transaction, and none is open").
			WithHint("put it between BEGIN and COMMIT; to look for the item now, run its SELECT")
	}
	if err := r.checkUndeclared(ctx, &p.Access); err != nil {
		return err
	}
	if err := r.confirmSlip(p.Warnings, p.Verb); err != nil {
		return err
	}
	if r.transaction != nil {
		return r.enqueueChange(ctx, p)
	}
	r.summary.Verb = pastTense[p.Verb]
	outcomes, err := r.writeMatches(ctx, p)
	if err != nil || !p.ReturnOld && !p.ReturnNew {
		return err
	}
	return r.sendImages(p, outcomes)
}

func (r *run) writeMatches(ctx context.Context, p *plan.Change) ([]backend.Outcome, error) {
	if p.Method == access.Get && !p.Computes() {
		return r.writeKeys(ctx, p)
	}
	targets, err := r.findTargets(ctx, p)
	if err != nil || len(targets) == 0 {
		return nil, err
	}
	if p.Method != access.Get {
		question := fmt.Sprintf("%s %s of %s, found by a %s of %s,",
			p.Verb, quote.Count(len(targets), "item"), p.Table.Owner(nil), p.Method, p.Table.Owner(p.Index))
		if err := r.confirm(question); err != nil {
			return nil, err
		}
	}
	return r.writeTargets(ctx, p, targets)
}

// writeKeys writes to each full key that the condition gives.
func (r *run) writeKeys(ctx context.Context, p *plan.Change) ([]backend.Outcome, error) {
	r.batchKeys(p)
	outcomes, err := r.write(ctx, p.Verb)
	if err == nil {
		return outcomes, nil
	}
	return nil, r.batchStopped(ctx, err, outcomes, func(left resume.Remainder) string {
		return r.finishChange(p, nil, left)
	})
}

func (r *run) sendImages(p *plan.Change, outcomes []backend.Outcome) error {
	if err := r.client.Begin(p.Header); err != nil {
		return err
	}
	for _, outcome := range outcomes {
		image := outcome.New
		if p.ReturnOld {
			image = outcome.Old
		}
		if outcome.Status != backend.Made || image == "" {
			continue
		}
		if err := r.client.Row(p.Returned.Of(image)); err != nil {
			return err
		}
	}
	return nil
}

var backendVerbs = map[plan.Verb]backend.Verb{
	plan.UpdateVerb: backend.Update, plan.UpsertVerb: backend.Update, plan.DeleteVerb: backend.Delete,
	plan.CheckVerb: backend.Check,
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
	return backend.Write{
		Verb: backendVerbs[p.Verb], KeepPromises: true, Table: p.Table,
		Condition: p.Guard, Update: p.Update, Args: r.args,
	}
}

// batchKeys fills the batch with a conditional write for each full key. Nothing is read.
func (r *run) batchKeys(p *plan.Change) {
	write := r.startBatch(p)
	for _, key := range r.ranges {
		write.Item = p.Table.Key.Item(key.Equal)
		r.batch.Writes = append(r.batch.Writes, write)
	}
}

// findTargets returns the items that match, each once, with the attributes that the statement uses.
func (r *run) findTargets(ctx context.Context, p *plan.Change) (targets []value.Item, err error) {
	if p.Method == access.Get {
		for _, key := range r.ranges {
			targets = append(targets, p.Table.Key.Item(key.Equal))
		}
		if len(p.Uses) == 0 && p.Filter == nil {
			return targets, nil
		}
		return r.stillMatching(ctx, p, targets)
	}
	seen := map[value.Item]bool{}
	var row calc.Row
	err = r.find(ctx, &search{Access: &p.Access, visit: func(item value.Item) error {
		row.Item = item
		if matches, err := r.calc.Holds(p.Filter, &row); err != nil || !matches {
			return err
		}
		if p.Index != nil { // an entry that moves while an index is read can be met twice
			key := p.Table.Key.Of(item)
			if seen[key] {
				return nil
			}
			seen[key] = true
		}
		if len(targets) == cap(targets) {
			targets = slices.Grow(targets, len(targets)) // append alone would copy a long list five times over
		}
		targets = append(targets, item)
		return nil
	}})
	if err != nil || !p.ByGlobalIndex() {
		return targets, err
	}
	return r.withOwnWrites(ctx, p, targets)
}

// stillMatching reads some items as they are now, and returns those that match.
// One that an UPSERT will make is just its key.
func (r *run) stillMatching(
	ctx context.Context, p *plan.Change, items []value.Item,
) (matching []value.Item, err error) {
	for some := range slices.Chunk(items, backend.MaxLookups) {
		r.get = backend.Get{Lookups: r.lookupsOfItems(&p.Access, some)}
		if err := r.engine.Get(ctx, &r.get, &r.fetched, r.usage()); err != nil {
			return nil, err
		}
		r.notePage(&r.fetched)
		for i, stored := range r.fetched.Items {
			if !p.Guard.Holds(stored, r.args) {
				continue
			}
			item := cmp.Or(stored, p.Table.Key.Of(some[i]))
			matches, err := r.calc.Holds(p.Filter, &calc.Row{Item: item})
			if err != nil {
				return nil, err
			}
			if matches {
				matching = append(matching, item)
			}
		}
	}
	return matching, nil
}

// ownWrites returns the keys of the items that this run has written, and that belong in
// the part of a global index which the statement reads. On DynamoDB they may not be there yet.
func (r *run) ownWrites(ctx context.Context, p *plan.Change) (map[value.Item]bool, error) {
	written, err := r.engine.Written(ctx, p.Table, r.usage())
	keys := map[value.Item]bool{}
	for _, item := range written {
		if p.Index.Key.FitOf(item) == schema.Fits && p.KeyCondition.Holds(item, r.args) {
			keys[p.Table.Key.Of(item)] = true
		}
	}
	return keys, err
}

// withOwnWrites adds to what a global index found those of this run's writes that match, as the table has them.
func (r *run) withOwnWrites(ctx context.Context, p *plan.Change, found []value.Item) ([]value.Item, error) {
	own, err := r.ownWrites(ctx, p)
	if err != nil || len(own) == 0 {
		return found, err
	}
	var targets []value.Item
	for _, item := range found {
		// A stale entry serves if only its key is used, since the write tests the condition again.
		if key := p.Table.Key.Of(item); !own[key] || len(p.Uses) == 0 {
			targets = append(targets, item)
			delete(own, key)
		}
	}
	matching, err := r.stillMatching(ctx, p, slices.SortedFunc(maps.Keys(own), resume.ByKey(p.Table)))
	return append(targets, matching...), err
}
