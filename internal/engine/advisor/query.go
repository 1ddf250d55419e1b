package advisor

import (
	"errors"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/rules/expr"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/parser"
	"github.com/keyql/keyql/planner"
)

// query is a recorded statement, ready to be planned against any schema.
type query struct {
	*Record
	statement parser.Statement
	tree      *grammar.Statement
	from      *grammar.Source
	now       route // on the table as it is
}

// route is a plan, with the values of the recorded statement.
type route struct {
	*plan.Access
	selection *plan.Select // nil for a write
	args      expr.Args
	lookups   int
	limit     int // 0 for none
}

// queries returns the recorded statements by table.
func (w *Workload) queries() map[string][]*query {
	byTable := map[string][]*query{}
	for _, record := range w.records {
		if q := parse(record); q != nil {
			byTable[q.from.Table.Text] = append(byTable[q.from.Table.Text], q)
		}
	}
	return byTable
}

// parse gives each query a tree of its own, which it may change.
func parse(record *Record) *query {
	q := &query{Record: record}
	err := q.statement.Read(&source.Text{Text: record.text}, record.args)
	if err == nil {
		q.tree, err = q.statement.Tree()
	}
	if err != nil {
		return nil // it parsed when it ran
	}
	inner := q.tree
	if e := inner.Explain; e != nil {
		inner = &grammar.Statement{Select: e.Select, Update: e.Update, Delete: e.Delete}
	} else if e := inner.Export; e != nil {
		inner, q.from = &grammar.Statement{Select: e.Select}, e.Table
	}
	switch {
	case inner.Select != nil:
		q.from = &inner.Select.From
	case inner.Update != nil:
		q.from = &inner.Update.Table
	case inner.Delete != nil:
		q.from = &inner.Delete.From
	}
	return q
}

// settle plans the query on the table as it is. It reports false if that has changed so that it cannot run.
func (q *query) settle(table *schema.Table) (ok bool) {
	q.now, ok = q.on(table)
	return ok
}

// on plans the query, as if it allowed a scan.
func (q *query) on(table *schema.Table) (route, bool) {
	planned, err := planner.Plan(&q.statement, q.tree, planner.Env{
		Describe:  func(string) (*schema.Table, error) { return table, nil },
		AllowScan: true,
	})
	if err != nil {
		return route{}, false
	}
	rt := route{Access: plan.AccessOf(planned)}
	if rt.args, err = rt.Bind(nil, q.statement.Values); err != nil {
		return route{}, false
	}
	ranges, err := rt.Ranges(nil, rt.args)
	rt.lookups = max(1, len(ranges))
	if rt.selection, _ = planned.(*plan.Select); err == nil && rt.selection != nil && rt.selection.Limit != nil && !rt.selection.Count {
		rt.limit, err = plan.WholeNumber(rt.selection.Limit, q.statement.Values, "LIMIT")
	}
	return rt, err == nil
}

// pinned reports whether the query chooses its own path, with USING.
func (q *query) pinned() bool { return q.from.Primary || q.from.Index != nil }

func (q *query) names(index string) bool { return q.from.Index != nil && q.from.Index.Text == index }

// unpinned returns the query without its USING clause.
func (q *query) unpinned(table *schema.Table) (*query, bool) {
	free := parse(q.Record)
	free.from.Primary, free.from.Index, free.from.Fetch = false, nil, false
	return free, free.settle(table)
}

// insists reports whether the query says CONSISTENT. A write reads so too, but only where it can.
func (rt route) insists() bool { return rt.selection != nil && rt.Consistent }

// String returns the start of the statement, on one line.
func (q *query) String() string {
	const longest = 160
	text := []rune(strings.TrimSuffix(strings.Join(strings.Fields(q.text), " "), ";"))
	if len(text) > longest {
		return string(text[:longest]) + "…"
	}
	return string(text)
}

// spares reports whether every query works on the changed table as it does now:
// none is refused, starts to scan, or gets other attributes from an index that it names.
func (r *review) spares(changed *schema.Table) bool {
	for _, q := range r.queries {
		before, ok := q.on(r.fixed)
		if !ok {
			continue
		}
		after, ok := q.on(changed)
		if !ok || after.Method == plan.Scan && before.Method != plan.Scan {
			return false
		}
		if q.from.Index != nil && !q.from.Fetch && after.Attributes == nil && !after.Index.SameEntries(before.Index) {
			return false
		}
	}
	return true
}

func message(err error) string {
	if coded, ok := errors.AsType[*diag.Error](err); ok {
		return coded.Message
	}
	return err.Error()
}
