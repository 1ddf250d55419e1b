package executor

import (
	"context"
	"slices"
	"strings"

	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/rules/access"
	"github.com/keyql/keyql/internal/rules/keyrange"
	"github.com/keyql/keyql/value"
)

func (r *run) explain(ctx context.Context, tree *grammar.Explain, planned plan.Plan) error {
	l := newListing(report.Tree, "access", "table", "index", "key_condition", "filter", "consistent", "fetch", "sort", "rejected")
	cells, err := r.planCells(planned)
	if err != nil {
		return err
	}
	if r.engine.Can.ShowRequests {
		l.header.Columns = append(l.header.Columns, "request")
		cells = append(cells, text("request", r.firstRequest(planned)))
	}
	r.summary.Message = "planned, not run"
	r.summary.Path = report.Path{}
	if tree.Analyze {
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

// planCells describes a plan, and checks the statement's values as running it would.
func (r *run) planCells(planned plan.Plan) ([]value.Attribute, error) {
	a := plan.AccessOf(planned)
	if a == nil {
		insert := planned.(*plan.Insert)
		return []value.Attribute{text("access", string(access.Put)), text("table", insert.Table.Name)}, r.batchRows(insert)
	}
	var err error
	var order string
	if p, ok := planned.(*plan.Select); ok {
		order = orderOf(p)
		_, err = r.bindSelect(p)
	} else {
		err = r.bind(a)
	}
	if err != nil {
		return nil, err
	}
	rejected := make([]value.Value, len(a.Rejected))
	for i, loser := range a.Rejected {
		rejected[i] = value.Map(value.NewItem(text("index", loser.Index), text("reason", loser.Reason)))
	}
	return []value.Attribute{
		text("access", string(a.Method)), text("table", a.Table.Name), text("index", a.IndexName()),
		text("key_condition", a.KeyCondition.Format(r.args)), text("filter", a.Filter.Format(r.args)),
		flag("consistent", a.Consistent), flag("fetch", a.Fetch), text("sort", order),
		{Name: "rejected", Value: value.List(rejected...)},
	}, nil
}

func orderOf(p *plan.Select) string {
	terms := make([]string, len(p.Pattern.Order))
	for i, ordering := range p.Pattern.Order {
		terms[i] = ordering.Path.String()
		if ordering.Descending {
			terms[i] += " DESC"
		}
	}
	switch list := strings.Join(terms, ", "); {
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
	a := plan.AccessOf(planned)
	if a == nil {
		return r.engine.ExplainWrite(&r.batch)
	}
	if a.Method != access.Scan && len(r.ranges) == 0 {
		return "none, since no key meets the condition"
	}
	s := search{Access: a}
	switch p := planned.(type) {
	case *plan.Select:
		limit, _ := r.bindSelect(p) // it has been checked
		s = searchOf(p, limit)
		if s.reverse {
			slices.Reverse(r.ranges)
		}
	case *plan.Change:
		if a.Method == access.Get {
			r.batchKeys(p)
			return r.engine.ExplainWrite(&r.batch)
		}
	}
	var keys *keyrange.Range
	switch a.Method {
	case access.Get:
		return r.engine.Explainer().ExplainGet(&backend.Get{Lookups: r.lookupsOfRanges(a)[:s.nextGet(len(r.ranges))]})
	case access.Query:
		keys = &r.ranges[0]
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
	err := r.follow(ctx, planned)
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
