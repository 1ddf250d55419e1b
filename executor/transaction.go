package executor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/text/quote"
)

// transaction is the writes since BEGIN. As in DynamoDB, they are sent together at COMMIT.
type transaction struct {
	begun   diag.Position
	writes  []backend.Write
	origins []origin // of each write
	spoiled int      // the line of the first write that failed, or 0
}

// origin is the statement that queued a write. At the prompt, its line alone says little.
type origin struct {
	line int
	text string
}

// spoil keeps the other writes from being committed without this one.
func (t *transaction) spoil(line int) {
	if t.spoiled == 0 {
		t.spoiled = line
	}
}

func (r *run) begin() error {
	if r.transaction != nil {
		return diag.New(diag.TransactionInvalid, "a transaction is already open").
			WithHint("end it with COMMIT; or ROLLBACK;")
	}
	r.transaction = &transaction{begun: r.text.Position(r.text.Start, r.text.Start+len("BEGIN"))}
	r.summary.Message = "transaction begun"
	return nil
}

func (r *run) outsideTransaction(what string) error {
	if r.transaction == nil {
		return nil
	}
	return diag.New(diag.TransactionInvalid,
		"a transaction holds only writes by full key, so %s cannot be part of one", what).
		WithHint("run it before BEGIN, or after COMMIT or ROLLBACK")
}

func (r *run) enqueueChange(ctx context.Context, p *plan.Change) error {
	if err := p.CheckInTransaction(len(r.ranges)); err != nil {
		return err
	}
	if p.Computes() {
		return r.enqueueComputed(ctx, p)
	}
	r.batchKeys(p)
	kept := slices.Clone(r.args) // the next statement uses that memory again
	for i := range r.batch.Writes {
		r.batch.Writes[i].Args = kept
	}
	r.summary.Path = report.Path{}
	return r.enqueue()
}

// enqueueComputed reads the items now. The transaction is cancelled if what was used of them has changed by its COMMIT.
func (r *run) enqueueComputed(ctx context.Context, p *plan.Change) error {
	targets, err := r.findTargets(ctx, p)
	if err != nil {
		return err
	}
	if len(targets) < len(r.ranges) {
		return diag.New(diag.TransactionCancelled,
			"an item does not meet this condition, so the transaction cannot succeed")
	}
	if err := r.batchTargets(ctx, p, targets); err != nil {
		return err
	}
	writes := make([]backend.Write, len(targets))
	for i := range writes {
		writes[i] = r.batch.At(i)
		writes[i].Item = writes[i].Key()
	}
	r.batch = backend.Batch{Writes: writes}
	return r.enqueue()
}

// enqueue adds the batch to the transaction, refusing now what COMMIT would be sure to refuse.
func (r *run) enqueue() error {
	for i, w := range r.batch.Writes {
		if w.Verb != backend.Put {
			continue
		}
		if err := w.CheckItem(); err != nil {
			return &backend.ItemError{Position: i, Err: err}
		}
	}
	t := r.transaction
	writes := slices.Concat(t.writes, r.batch.Writes)
	if err := backend.CheckTransaction(writes); err != nil {
		return err
	}
	t.writes = writes
	t.origins = append(t.origins, slices.Repeat([]origin{{r.line(), r.text.Body()}}, len(r.batch.Writes))...)
	r.summary.Message = countWrites(r.batch.Writes) + " queued"
	return nil
}

// countWrites says "2 writes and 1 check", since an EXISTS writes nothing.
func countWrites(all []backend.Write) string {
	checks := 0
	for i := range all {
		if all[i].Verb == backend.Check {
			checks++
		}
	}
	switch checks {
	case 0:
		return quote.Count(len(all), "write")
	case len(all):
		return quote.Count(checks, "check")
	}
	return quote.Count(len(all)-checks, "write") + " and " + quote.Count(checks, "check")
}

func (r *run) endTransaction() (*transaction, error) {
	t := r.transaction
	r.transaction = nil
	if t == nil {
		return nil, diag.New(diag.TransactionInvalid, "no transaction is open").WithHint("BEGIN; starts one")
	}
	return t, nil
}

func (r *run) rollback() error {
	t, err := r.endTransaction()
	if err == nil {
		r.summary.Message = "rolled back " + countWrites(t.writes)
	}
	return err
}

func (r *run) commit(ctx context.Context) error {
	t, err := r.endTransaction()
	switch {
	case err != nil:
		return err
	case t.spoiled > 0:
		return diag.New(diag.TransactionCancelled,
			"nothing was written, because a statement of the transaction failed on line %d", t.spoiled)
	case len(t.writes) > 0:
		_, err = r.engine.Write(ctx, &backend.Batch{Writes: t.writes, Mode: backend.Transaction}, r.usage())
		err = explainFailure(err, t.writes)
	}
	if failed, ok := errors.AsType[*backend.ItemError](err); ok && !errors.Is(err, diag.Throttled) {
		cause := diag.From(err, diag.Remote)
		from := t.origins[failed.Position]
		code := diag.TransactionCancelled
		if cause.Code == diag.Constraint {
			code = diag.Constraint
		}
		return diag.New(code, "nothing was written, because of line %d: %s", from.line, cause.Message).
			WithHint("%s", strings.TrimSpace(fmt.Sprintf("that was %.200s\n%s", from.text, cause.Hint)))
	}
	if err == nil {
		r.summary.Count = len(t.writes)
		r.summary.Message = "committed " + countWrites(t.writes)
	}
	return err
}
