package planner

import (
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
)

func (p *planner) planUpdate(tree *grammar.Update) (plan.Plan, error) {
	verb := plan.UpdateVerb
	if tree.Upsert {
		verb = plan.UpsertVerb
	}
	return p.planChange(verb, &tree.Table, tree.Change, &tree.Scope)
}

func (p *planner) planChange(verb plan.Verb, target *grammar.Source, clauses []grammar.UpdateClause, scope *grammar.WriteScope) (*plan.Change, error) {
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
	r := &request{Pattern: p.patternOf(target), from: target, index: index, where: scope.Where, span: scope.Span(), allowScan: scope.AllowScan || needsKey}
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
	isPlain := inner.Group == nil && inner.Having == nil && inner.Limit == nil && inner.Page == nil && !slices.ContainsFunc(inner.Outputs, func(o grammar.Output) bool {
		return !o.Star && o.Value.Path == nil && o.Value.Literal == nil
	})
	if !inner.HasFrom || inner.Series != nil || inner.Inner != nil || !isPlain {
		return nil, invalid(inner.Span(), "EXISTS takes SELECT * FROM a table WHERE its full key, and perhaps more conditions")
	}
	check, err := p.planChange(plan.CheckVerb, &inner.From, nil, &grammar.WriteScope{Where: inner.Where})
	if err != nil {
		return nil, err
	}
	if check.Filter != nil {
		return nil, source.At(check.Filter.Span, diag.New(diag.Unsupported, "DynamoDB tests an EXISTS as it commits, and it cannot compute this").
			WithHint("store the result in an attribute, and test that"))
	}
	if tree.Not {
		check.Guard = check.Guard.Negated()
	}
	return check, nil
}
