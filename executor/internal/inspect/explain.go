package inspect

import (
	"strings"

	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/value"
)

// Explanation is what EXPLAIN knows of a read or a write.
type Explanation struct {
	Plan     plan.Plan
	Args     expr.Args // the values that the plan was bound to
	Remote   bool
	Request  string          // the first that DynamoDB would be sent, if Remote
	Measured *report.Summary // what running it did, for EXPLAIN ANALYZE
}

// Explain is EXPLAIN.
func Explain(x Explanation) *report.Listing {
	l := report.NewListing(report.Tree,
		"access", "table", "index", "key_condition", "filter", "consistent", "fetch", "sort", "rejected", "steps")
	l.Message = "planned, not run"
	cells := append(planCells(x.Plan, x.Args), report.Text("steps", strings.Join(stepsOf(x.Plan), "\n")))
	if x.Remote {
		l.Header.Columns = append(l.Header.Columns, "request")
		cells = append(cells, report.Text("request", x.Request))
	}
	if x.Measured != nil {
		l.Message = x.Measured.Message
		l.Header.Columns = append(l.Header.Columns, "read", "returned", "rcu", "wcu", "units")
		cells = append(cells, measuredCells(x.Measured)...)
	}
	l.Add(cells...)
	return l
}

func planCells(planned plan.Plan, args expr.Args) []value.Attribute {
	if read := plan.TableRead(planned); read != nil {
		return append(accessCells(read.Access, args), report.Text("sort", orderOf(read)))
	}
	switch p := planned.(type) {
	case *plan.Change:
		return accessCells(&p.Access, args)
	case *plan.Insert:
		return []value.Attribute{report.Text("access", string(access.Put)), report.Text("table", p.Table.Name)}
	}
	return []value.Attribute{report.Text("access", "none")}
}

func accessCells(a *plan.Access, args expr.Args) []value.Attribute {
	rejected := make([]value.Value, len(a.Rejected))
	for i, loser := range a.Rejected {
		rejected[i] = value.Map(value.NewItem(report.Text("index", loser.Index), report.Text("reason", loser.Reason)))
	}
	return []value.Attribute{
		report.Text("access", string(a.Method)),
		report.Text("table", a.Table.Name),
		report.Text("index", a.IndexName()),
		report.Text("key_condition", a.KeyCondition.Format(args)),
		report.Text("filter", a.Filter.Format(args)),
		report.Flag("consistent", a.Consistent),
		report.Flag("fetch", a.Fetch),
		{Name: "rejected", Value: value.List(rejected...)},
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

func measuredCells(did *report.Summary) []value.Attribute {
	var units []value.Value
	for _, u := range did.Units {
		units = append(units, value.Map(value.NewItem(
			report.Text("table", u.Table),
			report.Text("index", u.Index),
			report.Amount("rcu", u.Read),
			report.Amount("wcu", u.Write),
		)))
	}
	read, write := did.Units.Total()
	return []value.Attribute{
		report.Count("read", did.Path.Read),
		report.Count("returned", did.Count),
		report.Amount("rcu", read),
		report.Amount("wcu", write),
		{Name: "units", Value: value.List(units...)},
	}
}
