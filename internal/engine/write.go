package engine

import (
	"context"
	"slices"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// Write makes a batch. For DynamoDB it first checks what it can, sends writes
// side by side where their order does not matter, and tests the conditions that DynamoDB cannot.
func (e *Engine) Write(ctx context.Context, batch *backend.Batch, usage *capacity.Usage) ([]backend.Outcome, error) {
	if e.remote == nil {
		return e.Backend.Write(ctx, batch, usage)
	}
	if batch.Mode == backend.Transaction {
		return e.transactRemotely(ctx, batch.Writes, usage)
	}
	outcomes := make([]backend.Outcome, batch.Len())
	if err := checkWrites(batch); err != nil {
		return outcomes, err
	}
	write := func(i int, usage *capacity.Usage) (err error) {
		outcomes[i], err = e.writeRemotely(ctx, batch.At(i), batch, usage)
		return backend.AboutItem(i, err)
	}
	if batch.Mode == backend.SkipFailures && batch.Writes[0].Verb != backend.Put { // two puts may have one key
		return outcomes, backend.Together(len(outcomes), usage, write)
	}
	for i := range outcomes { // one by one, so that a failure leaves exactly those before it
		if err := write(i, usage); err != nil {
			return outcomes, err
		}
	}
	return outcomes, nil
}

// Written returns the items written to a remote table that its global indexes may not show yet.
// The embedded store returns none, as it can read a global index without its lag.
func (e *Engine) Written(ctx context.Context, table *schema.Table, usage *capacity.Usage) ([]value.Item, error) {
	if e.remote == nil {
		return nil, nil
	}
	return e.remote.Written(ctx, table, usage)
}

// checkWrites refuses, before any is sent, writes of which one is sure to fail.
func checkWrites(batch *backend.Batch) error {
	put := map[value.Item]value.Item{} // by key
	for i := range batch.Writes {
		w := batch.At(i)
		if err := w.CheckItem(); err != nil {
			return backend.AboutItem(i, err)
		}
		if w.Verb != backend.Put || batch.Mode != backend.StopAtFailure {
			continue
		}
		if earlier, ok := put[w.Key()]; ok && !w.Condition.Holds(earlier, w.Args) {
			return backend.AboutItem(i, w.ConditionFailed())
		}
		put[w.Key()] = w.Item
	}
	return nil
}

// guardAttempts is how often a write is tried whose item changes between the read and the write.
const guardAttempts = 10

func (e *Engine) writeRemotely(
	ctx context.Context, w backend.Write, batch *backend.Batch, usage *capacity.Usage,
) (backend.Outcome, error) {
	send := func(w backend.Write, mode backend.Mode) (backend.Outcome, error) {
		single := backend.Batch{Writes: []backend.Write{w}, Mode: mode, Return: batch.Return}
		outcomes, err := e.remote.Write(ctx, &single, usage)
		return outcomes[0], err
	}
	w.Condition = withoutSettledTests(&w)
	if e.sendable(&w) {
		return send(w, batch.Mode)
	}
	for range guardAttempts {
		guarded, err := e.guard(ctx, &w, usage)
		switch {
		case fault.Is(err, fault.ConditionFailed) && batch.Mode == backend.SkipFailures:
			return backend.Outcome{Status: backend.Failed}, nil
		case err != nil:
			return backend.Outcome{}, err
		}
		if outcome, err := send(guarded, backend.SkipFailures); outcome.Status != backend.Failed {
			return outcome, err
		}
	}
	return backend.Outcome{}, diag.New(diag.Remote, "the item %.200s keeps changing while its condition is tested",
		w.Key())
}

func (e *Engine) transactRemotely(
	ctx context.Context, writes []backend.Write, usage *capacity.Usage,
) ([]backend.Outcome, error) {
	sent := slices.Clone(writes)
	for i := range sent {
		w := &sent[i]
		w.Condition = withoutSettledTests(w)
		if e.sendable(w) {
			continue
		}
		var err error
		*w, err = e.guard(ctx, w, usage)
		if err != nil {
			return make([]backend.Outcome, len(writes)), backend.AboutItem(i, err)
		}
	}
	return e.remote.Write(ctx, &backend.Batch{Writes: sent, Mode: backend.Transaction}, usage)
}

// Explainer shows, as lines of text, the first request that a call would send.
type Explainer interface {
	ExplainGet(*backend.Get) string
	ExplainRead(*backend.Read) string
}

// Explainer returns the back end, if it is remote.
func (e *Engine) Explainer() Explainer { return e.remote }

// ExplainWrite shows the first request that a batch would send. The engine must be remote.
func (e *Engine) ExplainWrite(batch *backend.Batch) string {
	w := batch.At(0)
	w.Condition = withoutSettledTests(&w)
	if !e.sendable(&w) {
		return e.remote.ExplainGet(guardRead(&w)) +
			"\nthen keyql tests the condition, and writes if those attributes have not changed"
	}
	return e.remote.ExplainWrite(&w, batch.Return)
}
