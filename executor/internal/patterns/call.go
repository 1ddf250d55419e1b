package patterns

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/plan/calc"
	"github.com/keyql/keyql/internal/workload"
	"github.com/keyql/keyql/value"
)

// drawCall plans a statement with the values of one call, and adds what it would do.
func (d *drawer) drawCall(ctx context.Context, s *statement, env *calc.Env) error {
	planned, err := s.plan(env)
	if err != nil {
		return err
	}
	switch p := planned.(type) {
	case *plan.Insert:
		return d.drawInsert(ctx, s, p, env)
	case *plan.Change:
		return d.drawChange(s, p, env)
	}
	return d.drawSelect(s, planned.(*plan.Select), env)
}

func (d *drawer) drawSelect(s *statement, outer *plan.Select, env *calc.Env) error {
	p := outer.Innermost()
	if p.Access == nil {
		return nil
	}
	action := plan.ActionOf(outer)
	limit, err := outer.MostRows(s.Values)
	if err != nil {
		return err
	}
	call := workload.Call{Limit: limit, Keep: d.keeper(p.Filter, env)}
	if call.Args, err = p.Access.Bind(nil, s.Values); err != nil {
		return err
	}
	describe := func(step *workload.Step) { step.Spreads = spreadsOfTests(p.Access) }
	if p.Grouping == nil || p.Grouping.Ends == nil {
		d.add(s, action, call, describe)
		return nil
	}

	// MIN and MAX of the key are the first match from each end.
	action.ReadsAll, call.Limit = false, 1
	for _, end := range p.Grouping.Ends {
		action.Find = new(*action.Find)
		action.Find.Order = []access.Ordering{
			{Path: p.Grouping.Aggregates[0].Children[0].Path, Descending: end == plan.HighEnd},
		}
		d.add(s, action, call, describe)
	}
	return nil
}

// keeper returns the test that keyql makes of each item, or nil if there is none.
func (d *drawer) keeper(filter *calc.Node, env *calc.Env) func(value.Item) bool {
	if filter == nil {
		return nil
	}
	own := d.envAfter(env, d.pattern.Draws)
	return func(item value.Item) bool {
		holds, _ := own.Holds(filter, &calc.Row{Item: item}) // an item that it fails on is not returned
		return holds
	}
}

// envAfter returns an Env for what a statement works out from items, once its call has been drawn.
// It cannot share the call's, since the call's other tables may be priced at the same time.
func (d *drawer) envAfter(env *calc.Env, draw int) *calc.Env {
	return &calc.Env{Context: env.Context, Clock: env.Clock, Seeds: rand.NewPCG(^d.seed, uint64(draw))}
}

func (d *drawer) drawChange(s *statement, p *plan.Change, env *calc.Env) error {
	args, err := p.Bind(nil, s.Values)
	if err != nil {
		return err
	}
	call := workload.Call{Args: args, Keep: d.keeper(p.Filter, env)}
	compute := func(env *calc.Env, item value.Item) (filled expr.Args, err error) {
		filled = slices.Clone(args)
		for _, c := range p.Computed {
			if filled[c.Action.Value.Slot], err = env.Eval(c.Value, &calc.Row{Item: item}, calc.Strict); err != nil {
				return nil, err
			}
		}
		return filled, nil
	}

	if slices.ContainsFunc(p.Computed, func(c plan.Computed) bool { return c.Value.First(calc.Attribute) != nil }) {
		draw := d.pattern.Draws
		call.Compute = func(item value.Item) (expr.Args, error) { // the same for one item, whenever it is asked
			return compute(d.envAfter(env, draw), item)
		}
		d.random = d.random || slices.ContainsFunc(p.Computed, func(c plan.Computed) bool { return c.Value.IsRandom() })
	} else if call.Args, err = compute(env, ""); err != nil {
		return err
	}
	d.add(s, plan.ActionOf(p), call, func(step *workload.Step) {
		step.Spreads, step.Varying = spreadsOfTests(&p.Access), plan.VaryingOf(p)
	})
	return nil
}

func (d *drawer) drawInsert(ctx context.Context, s *statement, p *plan.Insert, env *calc.Env) (err error) {
	items := make([]value.Item, len(p.Rows))
	for row := range items {
		if items[row], err = p.Item(row, s.Values); err != nil {
			return err
		}
	}
	if p.Select != nil {
		if err := d.drawSelect(s, p.Select, env); err != nil {
			return err
		}
		if items, err = d.Select(ctx, p.Select, &s.Statement, env, maxItemsOfCall+1); err != nil {
			return err
		}
	}
	if len(items) > maxItemsOfCall {
		return diag.New(diag.TooComplex, "one call of a pattern stores at most %d items", maxItemsOfCall)
	}
	d.add(s, plan.ActionOf(p), workload.Call{Items: items}, func(step *workload.Step) {
		step.Spreads, step.Varying = spreadsOfItem(p, s.Values), plan.VaryingOf(p)
	})
	return nil
}

// spreadsOfTests returns the spread of each attribute that a condition sets equal to one value.
func spreadsOfTests(a *plan.Access) map[string]workload.Spread {
	spreads := map[string]workload.Spread{}
	for _, conjunct := range a.Where.Split(expr.And) {
		if test := conjunct.KeyTest(); test != nil && test.Op == expr.Equal {
			if spread, known := a.Slots[test.Operands[1].Slot].Tree.Spread(); known {
				spreads[test.Operands[0].Path.Attribute] = spread
			}
		}
	}
	return spreads
}

// spreadsOfItem returns the spread of each attribute of the one item that an INSERT stores, as far as its text tells.
func spreadsOfItem(p *plan.Insert, tokens []value.Value) map[string]workload.Spread {
	spreads := map[string]workload.Spread{}
	for name, tree := range p.Attributes(tokens) {
		if spread, known := tree.Spread(); known {
			spreads[name] = spread
		}
	}
	return spreads
}
