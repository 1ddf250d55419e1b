package executor

import (
	"context"
	"strings"

	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/keyrange"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/value"
)

func (r *run) explain(ctx context.Context, p *plan.Explain) error {
	planned := p.Of
	l := newListing(report.Tree, "access", "table", "index", "key_condition", "filter", "consistent", "fetch", "sort", "rejected", "steps")
	cells, err := r.planCells(planned)
	if err != nil {
		return err
	}
	cells = append(cells, text("steps", strings.Join(stepsOf(planned), "\n")))
	if r.engine.IsRemote() {
		l.header.Columns = append(l.header.Columns, "request")
		cells = append(cells, text("request", r.firstRequest(planned)))
	}
	r.summary.Message = "planned, not run"
	r.summary.Path = report.Path{}
	if p.Analyze {
		measured, err := r.analyze(ctx, planned)
		if err != nil {
			return err
		}
		l.header.Columns = append(l.header.Columns, "read", "returned", "rcu", "wcu", "units")
		cells = append(cells, measured...)
	}
	l.add(cells...)
	counted := r.summary.Count
	err = r.send(l)
	r.summary.Count = counted
	return err
}

// tableRead returns the SELECT, within a plan, that reads a table; or nil.
func tableRead(planned plan.Plan) *plan.Select {
	switch p := planned.(type) {
	case *plan.Insert:
		if p.Select != nil {
			return tableRead(p.Select)
		}
	case *plan.Select:
		if inner := p.InnerSelect(); inner != nil {
			return tableRead(inner)
		}
		if p.Access != nil {
			return p
		}
	}
	return nil
}

// planCells describes a plan, and checks the statement's values as running it would.
func (r *run) planCells(planned plan.Plan) ([]value.Attribute, error) {
	if read := tableRead(planned); read != nil {
		if _, err := r.bindSelect(read); err != nil {
			return nil, err
		}
		return append(r.accessCells(read.Access), text("sort", orderOf(read))), nil
	}
	switch p := planned.(type) {
	case *plan.Change:
		if err := r.bind(&p.Access); err != nil {
			return nil, err
		}
		return r.accessCells(&p.Access), nil
	case *plan.Insert:
		return []value.Attribute{text("access", string(access.Put)), text("table", p.Table.Name)}, r.batchRows(p)
	}
	return []value.Attribute{text("access", "none")}, nil
}

func (r *run) accessCells(a *plan.Access) []value.Attribute {
	rejected := make([]value.Value, len(a.Rejected))
	for i, loser := range a.Rejected {
		rejected[i] = value.Map(value.NewItem(text("index", loser.Index), text("reason", loser.Reason)))
	}
	return []value.Attribute{
		text("access", string(a.Method)), text("table", a.Table.Name), text("index", a.IndexName()),
		text("key_condition", a.KeyCondition.Format(r.args)), text("filter", a.Filter.Format(r.args)),
		flag("consistent", a.Consistent), flag("fetch", a.Fetch), {Name: "rejected", Value: value.List(rejected...)},
	}
}

func orderOf(p *plan.Select) string {
	switch list := formatOrder(p.Order); {
	case list == "":
		return ""
	case p.Sorted:
		return list + ", by the key's own order"
	default:
		return list + ", in memory"
	}
}

// firstRequest shows what a plan that has been bound would first send to DynamoDB.
func (r *run) firstRequest(planned plan.Plan) string {
	var s search
	change, changes := planned.(*plan.Change)
	switch read := tableRead(planned); {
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

func (r *run) analyze(ctx context.Context, planned plan.Plan) ([]value.Attribute, error) {
	if err := r.outsideTransaction("EXPLAIN ANALYZE"); err != nil {
		return nil, err
	}
	client := r.client
	r.client, r.summary.Message = muted{client}, ""
	err := r.execute(ctx, planned)
	r.client = client

	var units []value.Value
	for _, u := range r.summary.Units {
		units = append(units, value.Map(value.NewItem(text("table", u.Table), text("index", u.Index), amount("rcu", u.Read), amount("wcu", u.Write))))
	}
	read, write := r.summary.Units.Total()
	return []value.Attribute{
		count("read", r.summary.Path.Read), count("returned", r.summary.Count),
		amount("rcu", read), amount("wcu", write), {Name: "units", Value: value.List(units...)},
	}, err
}
