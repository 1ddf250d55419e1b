package patterns

import (
	"context"
	"maps"
	"slices"

	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/plan/calc"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/parser"
	"github.com/keyql/keyql/planner"
)

// statement is one of a pattern's, parsed.
type statement struct {
	parser.Statement
	position int
	tree     *grammar.Statement
	env      planner.Env

	insert   *plan.Insert // the plan of all its calls, if it stores VALUES
	computed []computedValue
}

// computedValue is a value in a plan, and the expression that gives it another for each call.
type computedValue struct{ value, expression *calc.Node }

func (d *drawer) parse(ctx context.Context, position int, text string) (s *statement, err error) {
	s = &statement{position: position, env: planner.Env{
		Describe:  func(table string) (*schema.Table, error) { return d.Engine.Describe(ctx, table) },
		Tables:    func() ([]string, error) { return d.Engine.Tables(ctx) },
		AllowScan: true,
	}}
	if err := s.Read(&source.Text{Text: text, Line: 1, Column: 1}, nil); err != nil {
		return nil, err
	}
	s.tree, err = s.Tree()
	return s, err
}

// plan returns the plan of one call, which the next may overwrite. How a statement finds its items may rest
// on its values, so it is planned for each call. One that only stores VALUES is planned once.
func (s *statement) plan(env *calc.Env) (planned plan.Plan, err error) {
	if s.insert != nil {
		for _, c := range s.computed {
			if c.value.Value, err = env.Eval(c.expression, &calc.Row{}, calc.Strict); err != nil {
				return nil, err
			}
		}
		return s.insert, nil
	}
	s.env.Calc = env
	planned, err = planner.Plan(&s.Statement, s.tree, s.env)
	if insert, ok := planned.(*plan.Insert); ok && insert.Select == nil {
		s.keep(insert)
	}
	return planned, err
}

func (s *statement) keep(insert *plan.Insert) {
	s.insert = insert
	inOrder := func(a, b *grammar.Literal) int { return a.Span.First - b.Span.First }
	for _, literal := range slices.SortedFunc(maps.Keys(insert.Computed), inOrder) {
		value := insert.Computed[literal]
		s.computed = append(s.computed, computedValue{value, value.Unfolded()})
	}
}
