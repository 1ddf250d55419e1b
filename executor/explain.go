package executor

import (
	"context"
	"slices"

	"github.com/keyql/keyql/executor/internal/inspect"
	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/keyrange"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/value"
)

func (r *run) explain(ctx context.Context, p *plan.Explain) error {
	if err := r.bindOnly(p.Of); err != nil {
		return err
	}
	x := inspect.Explanation{Plan: p.Of, Args: slices.Clone(r.args), Remote: r.engine.IsRemote()}
	if x.Remote {
		x.Request = r.firstRequest(p.Of)
	}
	r.summary.Path = report.Path{}
	if p.Analyze {
		if err := r.analyze(ctx, p.Of); err != nil {
			return err
		}
		x.Measured = &r.summary
	}
	counted := r.summary.Count // the status line is about the statement, not about EXPLAIN's one row
	err := r.send(inspect.Explain(x), nil)
	r.summary.Count = counted
	return err
}

// bindOnly gives a plan the statement's values, and checks them as running it would.
func (r *run) bindOnly(planned plan.Plan) error {
	if read := plan.TableRead(planned); read != nil {
		_, err := r.bindSelect(read)
		return err
	}
	switch p := planned.(type) {
	case *plan.Change:
		return r.bind(&p.Access)
	case *plan.Insert:
		return r.batchRows(p)
	}
	return nil
}

// firstRequest shows what a plan that has been bound would first send to DynamoDB.
func (r *run) firstRequest(planned plan.Plan) string {
	var s search
	change, changes := planned.(*plan.Change)
	switch read := plan.TableRead(planned); {
	case read != nil:
		limit, _ := r.bindSelect(read) // it has been checked
		s = r.searchOf(read, limit, readOptions{})
	case changes:
		s.Access = &change.Access
	default:
		if insert, ok := planned.(*plan.Insert); ok && insert.Select == nil {
			return r.engine.ExplainWrite(&r.batch)
		}
		return ""
	}
	var keys *keyrange.Range
	switch {
	case s.Method == access.Scan:
	case len(r.ranges) == 0:
		return "none, since no key meets the condition"
	case s.Method == access.Query:
		keys = r.nthRange(&s, 0)
	case changes && len(change.Uses) == 0 && change.Filter == nil:
		r.batchKeys(change)
		return r.engine.ExplainWrite(&r.batch)
	default:
		return r.engine.Explainer().ExplainGet(&backend.Get{Lookups: r.lookupsOfRanges(&s)[:s.nextGet(len(r.ranges))]})
	}
	return r.engine.Explainer().ExplainRead(new(r.readRequest(&s, keys)))
}

// muted is a client whose rows are thrown away.
type muted struct{ report.Client }

func (muted) Begin(report.Header) error { return nil }
func (muted) Row(value.Item) error      { return nil }

// analyze runs a plan for its summary.
func (r *run) analyze(ctx context.Context, planned plan.Plan) error {
	if err := r.outsideTransaction("EXPLAIN ANALYZE"); err != nil {
		return err
	}
	client := r.client
	r.client = muted{client}
	defer func() { r.client = client }()
	return r.execute(ctx, planned)
}
