package planner

import (
	"cmp"
	"slices"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/plan/calc"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

func (p *planner) planUpdate(tree *grammar.Update) (plan.Plan, error) {
	verb := plan.UpdateVerb
	if tree.Upsert {
		verb = plan.UpsertVerb
	}
	return p.planChange(verb, &tree.Table, tree.Change, &tree.Scope)
}

func (p *planner) planChange(
	verb plan.Verb, target *grammar.Source, clauses []grammar.UpdateClause, scope *grammar.WriteScope,
) (*plan.Change, error) {
	index, err := p.openTarget(target)
	if err != nil {
		return nil, err
	}
	// USING INDEX finds the items to write, but index or table.index makes the index the target.
	if index != nil && (target.Index == nil || target.Index.Span().First == target.Table.Span().End+1) {
		return nil, source.At(target.Span(), diag.From(p.indexWrite(target, index), diag.IndexWrite).
			WithHint("write to the table, and let the index find the items:\n%s",
				p.rewrite(target.Span(), quote.Name(p.table.Name)+" USING INDEX "+quote.Name(index.Name))))
	}
	change := &plan.Change{Verb: verb}
	if err := p.planActions(change, clauses); err != nil {
		return nil, err
	}
	if err := p.planReturning(change, scope.Returning); err != nil {
		return nil, err
	}
	needsKey := verb == plan.UpsertVerb || verb == plan.CheckVerb
	r := &request{
		Pattern: p.patternOf(target), from: target, index: index, where: scope.Where,
		span: scope.Span(), allowScan: scope.AllowScan || needsKey,
	}
	r.Writes = true
	for _, computed := range change.Computed {
		r.Needs = append(r.Needs, calc.Attributes(computed.Value)...)
	}
	change.Access, err = p.access(r)
	if err != nil {
		return nil, err
	}
	if needsKey && change.Method != access.Get {
		return nil, invalid(target.Span(), "%s is about one item, so WHERE must give the full key of %s: %s",
			strings.ToUpper(string(verb)), p.table.Owner(nil), quote.Names(schema.Names(p.table.Key.Attributes)))
	}
	change.Current, change.Filter = true, r.filter
	change.Text = textOf(target, clauses, scope)
	change.Uses = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(r.Needs))), p.table.Key.Has)
	change.Guard = p.guardOf(change)
	return change, nil
}

func textOf(target *grammar.Source, clauses []grammar.UpdateClause, scope *grammar.WriteScope) plan.ChangeText {
	text := plan.ChangeText{Target: target.Span()}
	if len(clauses) > 0 {
		text.Actions = source.Span{First: clauses[0].Span().First, End: clauses[len(clauses)-1].Span().End}
	}
	if scope.Returning != nil {
		text.Returning = scope.Returning.Span()
	}
	return text
}

func (p *planner) guardOf(change *plan.Change) *expr.Condition {
	untested := change.Where
	if change.Method == access.Get {
		untested = change.Route.Filter
	}
	if change.Verb == plan.UpsertVerb {
		return untested
	}
	return expr.Join(expr.And, []*expr.Condition{backend.ItemExists(p.table), untested})
}

func (p *planner) planReturning(change *plan.Change, tree *grammar.Returning) error {
	switch {
	case tree == nil:
		return nil
	case tree.New && change.Verb == plan.DeleteVerb:
		return invalid(tree.Span(), "a deleted item has no NEW form; use RETURNING OLD")
	}
	change.ReturnNew = tree.New || tree.Bare && change.Verb != plan.DeleteVerb
	change.ReturnOld = !change.ReturnNew
	change.Header = report.Header{Columns: schema.Names(p.table.Attributes), Open: true}
	if !tree.Modified || change.Verb == plan.DeleteVerb {
		return nil
	}
	modified := change.Update
	if change.ReturnNew {
		modified = modified.Surviving()
	}
	change.Returned = modified.Projection()
	change.Header.Columns = change.Returned.Attributes()
	return nil
}

func (p *planner) planExists(tree *grammar.Exists) (plan.Plan, error) {
	inner := &tree.Select
	hasClauses := inner.Group != nil || inner.Having != nil || inner.Limit != nil || inner.Page != nil
	isPlain := !hasClauses && !slices.ContainsFunc(inner.Outputs, func(o grammar.Output) bool {
		return !o.Star && o.Value.Path == nil && o.Value.Literal == nil
	})
	if !inner.HasFrom || inner.Series != nil || inner.Inner != nil || !isPlain {
		return nil, invalid(inner.Span(),
			"EXISTS takes SELECT * FROM a table WHERE its full key, and perhaps more conditions")
	}
	check, err := p.planChange(plan.CheckVerb, &inner.From, nil, &grammar.WriteScope{Where: inner.Where})
	if err != nil {
		return nil, err
	}
	if check.Filter != nil {
		return nil, source.At(check.Filter.Span,
			diag.New(diag.Unsupported, "DynamoDB tests an EXISTS as it commits, and it cannot compute this").
				WithHint("store the result in an attribute, and test that"))
	}
	if tree.Not {
		check.Guard = check.Guard.Negated()
	}
	return check, nil
}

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
		err = cmp.Or(p.table.CheckChangeable(target.Path.Attribute), change.Update[:i].CheckTarget(target.Path))
		if err != nil {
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
		set, members := n.Children[0], n.Children[1]
		ofTarget := set.Kind == calc.Attribute && set.Path.Equal(action.Path)
		if ofTarget && members.Value.Kind().Member() != value.KindMissing {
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

// isNativeSum reports whether DynamoDB can compute a value: it takes one + or -, and no list_append inside
// another function.
func isNativeSum(n *calc.Node) bool {
	form, known := nativeForms[n.Function]
	if !known || form == expr.IfNotExists {
		return isNativeTerm(n)
	}
	return isNativeTerm(n.Children[0]) && isNativeTerm(n.Children[1])
}

func isNativeTerm(n *calc.Node) bool {
	return n.Kind == calc.Fixed || n.Kind == calc.Attribute ||
		nativeForms[n.Function] == expr.IfNotExists && isNativeTerm(n.Children[1])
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
