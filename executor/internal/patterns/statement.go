package patterns

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/plan/calc"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/parser"
	"github.com/keyql/keyql/planner"
	"github.com/keyql/keyql/value"
)

// statement is one of a pattern's, parsed.
type statement struct {
	parser.Statement
	position int
	tree     *grammar.Statement
	env      planner.Env

	replans  bool      // whether it must be planned for each call
	kept     plan.Plan // for all its calls, if they differ only in some values
	computed []computedValue
}

// computedValue is a value in a plan, and the expression that gives it another for each call.
type computedValue struct {
	value      *value.Value
	expression *calc.Node
}

// errMustReplan means that a call does not fit the plan that was kept.
var errMustReplan = errors.New("the calls need plans of their own")

func (d *drawer) parse(ctx context.Context, position int, text string) (s *statement, err error) {
	s = &statement{position: position, replans: d.replans, env: planner.Env{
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

// plan returns the plan of one call, which the next may overwrite.
func (s *statement) plan(env *calc.Env) (plan.Plan, error) {
	if s.kept != nil {
		return s.kept, s.recompute(env)
	}
	s.env.Calc = env
	planned, err := planner.Plan(&s.Statement, s.tree, s.env)
	if err != nil || s.replans {
		return planned, err
	}
	switch p := planned.(type) {
	case *plan.Insert:
		s.keepInsert(p)
	case *plan.Select:
		s.keepSelect(p)
	}
	return planned, nil
}

// recompute gives the kept plan another call's values. A plan rests on their types, so those must stay the same.
func (s *statement) recompute(env *calc.Env) error {
	for _, c := range s.computed {
		v, err := env.Eval(c.expression, &calc.Row{}, calc.Strict)
		if err != nil || v.Kind() != c.value.Kind() {
			return errMustReplan
		}
		*c.value = v
	}
	return nil
}

// keepInsert keeps a plan that stores VALUES.
func (s *statement) keepInsert(p *plan.Insert) {
	if p.Select != nil {
		return
	}
	inOrder := func(a, b *grammar.Literal) int { return a.Span.First - b.Span.First }
	for _, literal := range slices.SortedFunc(maps.Keys(p.Computed), inOrder) {
		tree := p.Computed[literal]
		s.computed = append(s.computed, computedValue{&tree.Value, tree.Unfolded()})
	}
	s.kept = p
}

// keepSelect keeps a plan that sends DynamoDB its whole condition, with each value just as it was worked out.
func (s *statement) keepSelect(p *plan.Select) {
	isMadeByPlanner := func(slot plan.Slot) bool { return slot.Literal == nil && slot.Tree.Folded == nil } // as for LIKE
	if p.Access == nil || p.Filter != nil || slices.ContainsFunc(p.Access.Slots, isMadeByPlanner) {
		return
	}
	for i := range p.Access.Slots {
		if slot := &p.Access.Slots[i]; slot.Literal == nil {
			s.computed = append(s.computed, computedValue{&slot.Fixed, slot.Tree.Unfolded()})
		}
	}
	s.kept = p
}
