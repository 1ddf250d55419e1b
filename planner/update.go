package planner

import (
	"cmp"

	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/plan/calc"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/value"
)

// actionTree is one action of an update, as it was written.
type actionTree struct {
	verb   expr.Verb
	target *grammar.Path
	value  *grammar.Operand // nil for REMOVE
	span   source.Span
}

func actionsOf(clauses []grammar.UpdateClause) (actions []actionTree) {
	for _, clause := range clauses {
		for _, set := range clause.Set {
			actions = append(actions, actionTree{expr.Set, &set.Path, &set.Value, set.Span()})
		}
		for _, path := range clause.Remove {
			actions = append(actions, actionTree{expr.Remove, &path, nil, path.Span()})
		}
		for _, delta := range clause.Add {
			actions = append(actions, actionTree{expr.Add, &delta.Path, &delta.Amount, delta.Span()})
		}
		for _, delta := range clause.Delete {
			actions = append(actions, actionTree{expr.Delete, &delta.Path, &delta.Amount, delta.Span()})
		}
	}
	return actions
}

func (p *planner) planActions(change *plan.Change, clauses []grammar.UpdateClause) error {
	trees := actionsOf(clauses)
	if len(trees) > maxColumns {
		return tooMany(trees[maxColumns].target.Span(), "changes")
	}
	change.Update = make(expr.Update, len(trees))
	for i, tree := range trees {
		target, err := p.attribute(tree.target)
		if err != nil {
			return err
		}
		if err := cmp.Or(p.table.CheckChangeable(target.Path.Attribute), change.Update[:i].CheckTarget(target.Path)); err != nil {
			return source.At(target.Span, err)
		}
		if tree.verb == expr.Set || tree.verb == expr.Add {
			p.assigned = append(p.assigned, target.Path.Attribute)
		}
		action := &change.Update[i]
		*action = expr.Action{Verb: tree.verb, Path: target.Path, Span: tree.span}
		if tree.value != nil {
			if err := p.planValue(change, action, tree.value); err != nil {
				return err
			}
		}
	}
	return nil
}

// planValue leaves an action's value to DynamoDB if that can compute it.
func (p *planner) planValue(change *plan.Change, action *expr.Action, tree *grammar.Operand) error {
	n, err := p.expression(tree, inSet)
	if err != nil {
		return err
	}
	if action.Verb == expr.Set && n.Kind == calc.Call && expr.SetFunctions[n.Function.Name] != "" {
		if set, members := n.Children[0], n.Children[1]; set.Kind == calc.Attribute && set.Path.Equal(action.Path) && members.Value.Kind().Member() != value.KindMissing {
			action.Verb, n = expr.SetFunctions[n.Function.Name], members
		}
	}
	switch {
	case action.Verb == expr.Set && isNativeSum(n):
		action.Value, err = p.nativeOperand(n)
		return err
	case n.Kind == calc.Fixed:
		action.Value = p.slot(n)
		return source.At(n.Span, action.Verb.CheckDelta(n.Value.Kind()))
	}
	action.Value = p.slot(&calc.Node{Kind: calc.Fixed, Value: value.Null(), Span: n.Span})
	change.Computed = append(change.Computed, plan.Computed{Action: action, Value: n})
	return nil
}

// nativeForms are the functions that DynamoDB has for updates.
var nativeForms = map[*calc.Function]expr.Form{
	calc.Operators["+"]: expr.Plus, calc.Operators["-"]: expr.Minus,
	calc.Lookup("if_not_exists"): expr.IfNotExists, calc.Lookup("list_append"): expr.ListAppend,
}

// isNativeSum reports whether DynamoDB can compute a value: it takes one + or -, and no list_append inside another function.
func isNativeSum(n *calc.Node) bool {
	form, known := nativeForms[n.Function]
	if !known || form == expr.IfNotExists {
		return isNativeTerm(n)
	}
	return isNativeTerm(n.Children[0]) && isNativeTerm(n.Children[1])
}

func isNativeTerm(n *calc.Node) bool {
	return n.Kind == calc.Fixed || n.Kind == calc.Attribute || nativeForms[n.Function] == expr.IfNotExists && isNativeTerm(n.Children[1])
}

func (p *planner) nativeOperand(n *calc.Node) (expr.Operand, error) {
	switch n.Kind {
	case calc.Fixed:
		return p.slot(n), nil
	case calc.Attribute:
		return storedAt(n), nil
	}
	arguments := make([]expr.Operand, len(n.Children))
	for i, child := range n.Children {
		var err error
		arguments[i], err = p.nativeOperand(child)
		if err != nil {
			return expr.Operand{}, err
		}
	}
	return expr.NewCall(nativeForms[n.Function], n.Span, p.kindOf, arguments...)
}
