package planner

import (
	"strconv"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/value"
)

const maxCalls = 1e12

// secondsIn has the periods of a rate.
var secondsIn = map[string]float64{"s": 1, "sec": 1, "second": 1, "min": 60, "minute": 60,
	"h": 3600, "hour": 3600, "day": 86400}

// planPattern plans the statement only to refuse a wrong one now. A scan is priced, so it is allowed.
func (p *planner) planPattern(tree *grammar.NewPattern) (plan.Plan, error) {
	given, err := plan.Evaluate(&tree.Calls, p.statement.Values)
	if err != nil {
		return nil, err
	}
	calls, err := strconv.ParseFloat(given.Text(), 64)
	if err != nil || given.Kind() != value.KindNumber || calls < 1/maxCalls || calls > maxCalls {
		return nil, source.At(tree.Calls.Span,
			diag.New(diag.InvalidValue, "a rate is a number of calls above 0, and at most 1e12, as in RATE 200/s"))
	}
	seconds, known := secondsIn[strings.ToLower(tree.Per.Text)]
	if !known {
		return nil, source.At(tree.Per.Span(), diag.New(diag.InvalidValue, "a rate is per s, min, h or day"))
	}
	body := &tree.Body
	if body.Select != nil && !readsATable(body.Select) {
		return nil, source.At(body.Span(), diag.New(diag.Unsupported, "a pattern reads or writes a table"))
	}
	p.AllowScan = true
	_, err = p.plan(&grammar.Statement{
		Select: body.Select, Insert: body.Insert, Update: body.Update, Delete: body.Delete,
	})
	if err == nil && body.Insert != nil && body.Insert.Select != nil &&
		!onlySelects(body.Insert.Select) {
		err = source.At(body.Span(),
			diag.New(diag.Unsupported, "a pattern stores the rows of a table, and not those of SHOW or the like"))
	}
	statement := strings.Clone(p.statement.Filled(body.Span()))
	return &plan.CreatePattern{
		Name: nameOf(tree.Name), Replace: tree.Replace, Rate: calls / seconds, Statement: statement,
	}, err
}

func onlySelects(tree *grammar.Select) bool {
	return tree.Inner == nil || tree.Inner.Select != nil && onlySelects(tree.Inner.Select)
}

func readsATable(tree *grammar.Select) bool {
	if tree.Inner != nil {
		return tree.Inner.Select != nil && readsATable(tree.Inner.Select)
	}
	return tree.HasFrom && tree.Series == nil
}

func planDesign(tree *grammar.Design) plan.Plan {
	design := &plan.Design{Script: tree.Script}
	for _, name := range tree.Tables {
		design.Tables = append(design.Tables, nameOf(name))
	}
	return design
}

func (p *planner) planAssert(tree *grammar.Assert) (plan.Plan, error) {
	rows, err := p.planRows(tree.Rows, tree.Span())
	if err != nil {
		return nil, err
	}
	condition, err := p.condition(&tree.Condition, inWhere)
	span := tree.Condition.Span()
	return &plan.Assert{
		Condition: condition, Written: plan.Name{Text: p.statement.Excerpt(span), Span: span}, Rows: rows,
	}, err
}
