package planner

import (
	"math"
	"strconv"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/internal/workload"
	"github.com/keyql/keyql/value"
)

const maxCalls, maxAssumed = 1e12, 1e15

// secondsIn has the periods of a rate.
var secondsIn = map[string]float64{"s": 1, "sec": 1, "second": 1, "min": 60, "minute": 60,
	"h": 3600, "hour": 3600, "day": 86400}

// planPattern plans the statements only to refuse a wrong one now.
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
	pattern := &plan.CreatePattern{
		Name: nameOf(tree.Name), Replace: tree.Replace, Rate: calls / seconds, Transaction: tree.Body == nil,
	}
	bodies := tree.Transaction
	if tree.Body != nil {
		bodies = []grammar.PatternBody{*tree.Body}
	}
	var transaction transaction
	for i := range bodies {
		body := &bodies[i]
		planned, err := p.planPatternBody(body, pattern.Transaction)
		if err == nil && pattern.Transaction {
			err = source.At(body.Span(), transaction.add(planned, p.statement.Values, p.Calc.Drew()))
		}
		if err != nil {
			return nil, err
		}
		pattern.Statements = append(pattern.Statements, strings.Clone(p.statement.Filled(body.Span())))
	}
	return pattern, nil
}

func (p *planner) planPatternBody(body *grammar.PatternBody, inTransaction bool) (plan.Plan, error) {
	switch {
	case body.Select != nil && !readsATable(body.Select):
		return nil, source.At(body.Span(), diag.New(diag.Unsupported, "a pattern reads or writes a table"))
	case body.Exists != nil && !inTransaction:
		return nil, source.At(body.Span(), diag.New(diag.TransactionInvalid, "EXISTS is a check within a transaction").
			WithHint("put it in parentheses with the writes that it guards: AS (EXISTS (...); UPDATE ...)"))
	}
	own := &planner{Env: p.Env, statement: p.statement}
	own.AllowScan = true // a scan is priced
	planned, err := own.plan(&grammar.Statement{
		Select: body.Select, Insert: body.Insert, Update: body.Update, Delete: body.Delete, Exists: body.Exists,
	})
	p.warnings, p.oneOff = append(p.warnings, own.warnings...), p.oneOff || own.oneOff
	if err == nil && body.Insert != nil && body.Insert.Select != nil && !onlySelects(body.Insert.Select) {
		err = source.At(body.Span(),
			diag.New(diag.Unsupported, "a pattern stores the rows of a table, and not those of SHOW or the like"))
	}
	return planned, err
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

func (p *planner) planShowWorkload(tree *grammar.Show) (plan.Plan, error) {
	show := &plan.ShowWorkload{ByIndex: tree.ByIndex}
	if tree.After == nil {
		return show, nil
	}
	given, err := p.amount(tree.After)
	if err != nil {
		return nil, err
	}
	var ok bool
	if show.After, ok = workload.ParseHorizon(given.Text); !ok {
		return nil, source.At(given.Span,
			diag.New(diag.InvalidValue, "AFTER takes %s, as in AFTER 12 MONTHS", workload.Horizons))
	}
	return show, nil
}

func (p *planner) planAssume(tree *grammar.Assume) (plan.Plan, error) {
	table, err := p.describe(tree.Table)
	if err != nil {
		return nil, err
	}
	assume := &plan.Assume{Table: table, Distinct: map[string]float64{}}
	if assume.Items, err = p.assumedCount(&tree.Items); err != nil {
		return nil, err
	}
	for _, clause := range tree.Distinct {
		name := clause.Attribute.Text
		values, err := p.assumedCount(&clause.Values)
		switch {
		case err != nil:
			return nil, err
		case assume.Distinct[name] > 0:
			return nil, source.At(clause.Attribute.Span(),
				diag.New(diag.InvalidValue, "the values of %s are counted twice", quote.Name(name)))
		case values > assume.Items:
			return nil, source.At(clause.Values.Span, diag.New(diag.InvalidValue,
				"%s cannot have more values than the table has items", quote.Name(name)))
		case values < assume.Items && len(table.Key.Attributes) == 1 && table.Key.Has(name):
			return nil, source.At(clause.Values.Span, diag.New(diag.InvalidValue,
				"%s is the table's whole key, so it has as many values as there are items", quote.Name(name)))
		}
		assume.Distinct[name] = values
	}
	return assume, nil
}

func (p *planner) assumedCount(tree *grammar.Literal) (float64, error) {
	given, err := plan.Evaluate(tree, p.statement.Values)
	if err != nil {
		return 0, err
	}
	n, err := strconv.ParseFloat(given.Text(), 64)
	if err != nil || given.Kind() != value.KindNumber || n < 1 || n > maxAssumed || n != math.Trunc(n) {
		return 0, source.At(tree.Span, diag.New(diag.InvalidValue, "a count is a whole number from 1 to 1e15"))
	}
	return n, nil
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
