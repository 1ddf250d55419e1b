package planner

import (
	"fmt"
	"slices"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/plan/calc"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/text/suggest"
)

// testFunction returns the function of DynamoDB's that is a condition, and has a name in any case.
func testFunction(name string) (expr.Function, bool) {
	i := slices.IndexFunc(expr.Functions, func(f expr.Function) bool {
		return f.Op != "" && strings.EqualFold(f.Name, name)
	})
	return expr.Functions[max(i, 0)], i >= 0
}

func unknownFunction(name grammar.Name) error {
	err := diag.New(diag.InvalidExpression, "there is no function %s", name.Text).WithHint("HELP functions lists them")
	if closest, ok := suggest.Closest(name.Text, calc.Names()); ok {
		err.Hint = "did you mean " + closest + "?"
	}
	return source.At(name.Span(), err)
}

func checkArguments(tree *grammar.Call, name string, least, most int) error {
	switch count := len(tree.Arguments); {
	case tree.Star:
		return invalid(tree.Function.Span(), "only COUNT takes *")
	case count >= least && count <= most:
		return nil
	}
	takes := [...]string{"no argument", "one argument", "two arguments", "three arguments"}[least]
	if most > least {
		takes = fmt.Sprintf("%d or %d arguments", least, most)
	}
	if most == calc.Any {
		takes = "at least one argument"
	}
	return invalid(tree.Function.Span(), "%s takes %s, not %d", name, takes, len(tree.Arguments))
}

func (p *planner) expressions(trees []grammar.Operand, where place) ([]*calc.Node, error) {
	built := make([]*calc.Node, len(trees))
	for i := range trees {
		var err error
		built[i], err = p.expression(&trees[i], where)
		if err != nil {
			return nil, err
		}
	}
	return built, nil
}

func (p *planner) call(tree *grammar.Call, span source.Span, where place) (*calc.Node, error) {
	if aggregator := calc.LookupAggregator(tree.Function.Text); aggregator != nil {
		return p.aggregate(aggregator, tree, span, where)
	}
	if test, ok := testFunction(tree.Function.Text); ok {
		return nil, invalid(span, "%s is a condition by itself, and gives no value", test.Name)
	}
	f := calc.Lookup(tree.Function.Text)
	if f == nil {
		return nil, unknownFunction(tree.Function)
	}
	if err := checkArguments(tree, f.Name, f.Least, f.Most); err != nil {
		return nil, source.At(tree.Function.Span(), diag.From(err, diag.InvalidExpression).WithHint("%s", f.Usage))
	}
	if f.Name == expr.IfNotExists.String() && tree.Arguments[0].Path == nil {
		return nil, source.At(tree.Arguments[0].Span(), fault.Cause{Reason: fault.NeedsPath, Other: f.Name}.Err())
	}
	arguments, err := p.expressions(tree.Arguments, where)
	if err != nil {
		return nil, err
	}
	return p.apply(f, span, where, arguments...)
}

func (p *planner) aggregate(
	aggregator *calc.Aggregator, tree *grammar.Call, span source.Span, where place,
) (*calc.Node, error) {
	if !where.aggregates {
		err := diag.New(diag.InvalidExpression, "%s is of many rows, so it cannot stand in %s",
			aggregator.Name, where.name)
		if where == inWhere {
			err.Hint = "a condition on a group goes in HAVING"
		}
		return nil, source.At(span, err)
	}
	built := &calc.Node{Kind: calc.Aggregate, Aggregator: aggregator, Distinct: tree.Distinct, Span: span}
	if tree.Star && aggregator == calc.Count {
		return built, nil
	}
	err := checkArguments(tree, aggregator.Name, 1, 1)
	if err == nil {
		built.Children, err = p.expressions(tree.Arguments, inAggregate)
	}
	return built, err
}
