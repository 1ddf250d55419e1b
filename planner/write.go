package planner

import (
	"cmp"
	"errors"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/rules/access"
	"github.com/keyql/keyql/internal/rules/expr"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/text/quote"
)

// openTarget is open for a write, which may name an index as if it were a table.
func (p *planner) openTarget(into *grammar.Source) (*schema.Index, error) {
	index, err := p.open(into)
	if errors.Is(err, diag.TableNotFound) {
		if owners, _ := p.tablesWithIndex(into.Table.Text); len(owners) == 1 {
			p.table, index, err = owners[0], owners[0].Index(into.Table.Text), nil
		}
	}
	return index, err
}

// openForWrite resolves the target of a statement that stores whole items.
func (p *planner) openForWrite(into *grammar.Source) error {
	index, err := p.openTarget(into)
	if err != nil || index == nil {
		return err
	}
	return p.indexWrite(into, index)
}

func (p *planner) indexWrite(target *grammar.Source, index *schema.Index) error {
	return source.At(target.Span(), diag.New(diag.IndexWrite, "%s cannot be written to; it follows its table", p.table.Owner(index)).
		WithHint("%s", p.rewrite(target.Span(), quote.Name(p.table.Name))))
}

func (p *planner) planInsert(tree *grammar.Insert) (plan.Plan, error) {
	if err := p.openForWrite(&tree.Into); err != nil {
		return nil, err
	}
	insert := &plan.Insert{Verb: plan.InsertVerb, Table: p.table, Rows: tree.Rows, Guard: p.itemExists().Negated()}
	if tree.Replace {
		insert.Verb, insert.Guard = plan.ReplaceVerb, nil
	}
	var err error
	insert.Columns, err = distinctNames(tree.Columns)
	if err != nil {
		return nil, err
	}
	if tree.Columns == nil {
		insert.Columns = schema.Names(p.table.Attributes)
	}
	for _, row := range tree.Rows {
		switch {
		case row.Item != nil && tree.Columns != nil:
			return nil, invalid(row.Span, "a whole item names its own attributes, so it takes no list of them")
		case row.Item == nil && tree.Columns == nil && orderIsUnknown(p.table, len(row.Values)):
			return nil, source.At(row.Span, diag.New(diag.InvalidExpression, "DynamoDB does not keep the order in which the attributes of %s were declared", p.table.Owner(nil)).
				WithHint("list the attributes that you give, or first repeat the definition with CREATE TABLE IF NOT EXISTS"))
		case row.Item == nil && len(row.Values) != len(insert.Columns):
			return nil, source.At(row.Span, diag.New(diag.InvalidExpression, "the row needs one value for each of (%.200s), but it has %d", quote.Names(insert.Columns), len(row.Values)).
				WithHint("list the attributes that you give, or write the item as a map: VALUES {name: value, ...}"))
		}
	}
	return insert, nil
}

// orderIsUnknown reports whether so many values could go to the wrong attributes.
// Two that are just the key cannot, if their types differ.
func orderIsUnknown(table *schema.Table, values int) bool {
	key := table.Key.Attributes
	return table.Undeclared && (values > len(key) || values == 2 && key[0].Kind == key[1].Kind)
}

func distinctNames(list []grammar.Name) ([]string, error) {
	names, seen := make([]string, len(list)), map[string]bool{}
	for i, name := range list {
		if seen[name.Text] {
			return nil, invalid(name.Span(), "%s is listed twice", quote.Name(name.Text))
		}
		names[i] = name.Text
		seen[name.Text] = true
	}
	return names, nil
}

func (p *planner) planImport(tree *grammar.Import) (plan.Plan, error) {
	if err := p.openForWrite(tree.Into); err != nil {
		return nil, err
	}
	load := &plan.Import{Table: p.table}
	var names []grammar.Name
	for _, column := range tree.Columns {
		kind, err := kindOfType(column.Type)
		if err != nil {
			return nil, err
		}
		names = append(names, column.Name)
		load.Columns = append(load.Columns, schema.Attribute{Name: column.Name.Text, Kind: kind})
	}
	_, err := distinctNames(names)
	return load, err
}

// planChange plans an UPDATE or, if there are no clauses, a DELETE.
func (p *planner) planChange(target *grammar.Source, clauses []grammar.UpdateClause, scope *grammar.WriteScope) (plan.Plan, error) {
	r := &request{from: target, where: scope.Where, span: scope.Span(), allowScan: scope.AllowScan}
	change := &plan.Change{Verb: plan.UpdateVerb}
	if clauses == nil {
		change.Verb = plan.DeleteVerb
	}
	var err error
	r.index, err = p.openTarget(target)
	if err != nil {
		return nil, err
	}
	// USING INDEX finds the items to write, but index or table.index makes the index the target.
	if r.index != nil && (target.Index == nil || target.Index.Span().First == target.Table.Span().End+1) {
		return nil, source.At(target.Span(), diag.From(p.indexWrite(target, r.index), diag.IndexWrite).
			WithHint("write to the table, and let the index find the items:\n%s",
				p.rewrite(target.Span(), quote.Name(p.table.Name)+" USING INDEX "+quote.Name(r.index.Name))))
	}
	change.Update, err = p.update(clauses)
	if err != nil {
		return nil, err
	}
	if returning := scope.Returning; returning != nil {
		if returning.New && change.Verb == plan.DeleteVerb {
			return nil, invalid(returning.Span(), "a deleted item has no NEW form; use RETURNING OLD")
		}
		change.ReturnNew = returning.New || returning.Bare && change.Verb == plan.UpdateVerb
		change.ReturnOld, change.Header = !change.ReturnNew, p.wholeItems()
	}
	r.Pattern = p.patternOf(target)
	r.Writes = true
	change.Access, err = p.access(r)
	if err != nil {
		return nil, err
	}
	untested := change.Where
	if change.Method == access.Get {
		untested = change.Filter
	}
	change.Guard = expr.Join(expr.And, []*expr.Condition{p.itemExists(), untested})
	return change, nil
}

func (p *planner) itemExists() *expr.Condition { return expr.Has(p.table.Key.Attributes[0].Name) }

func (p *planner) update(clauses []grammar.UpdateClause) (update expr.Update, err error) {
	add := func(verb expr.Verb, target *grammar.Path, span source.Span, operand func() (expr.Operand, error)) {
		if err != nil {
			return
		}
		action := expr.Action{Verb: verb, Span: span}
		action.Path, err = p.target(target, update)
		if err == nil && operand != nil {
			action.Value, err = operand()
		}
		update = append(update, action)
	}
	for _, clause := range clauses {
		for _, set := range clause.Set {
			add(expr.Set, &set.Path, set.Span(), func() (expr.Operand, error) { return p.assigned(&set) })
		}
		for _, path := range clause.Remove {
			add(expr.Remove, &path, path.Span(), nil)
		}
		for _, delta := range clause.Add {
			add(expr.Add, &delta.Path, delta.Span(), func() (expr.Operand, error) { return p.delta(expr.Add, &delta.Value) })
		}
		for _, delta := range clause.Delete {
			add(expr.Delete, &delta.Path, delta.Span(), func() (expr.Operand, error) { return p.delta(expr.Delete, &delta.Value) })
		}
	}
	return update, err
}

// target returns the path that an action changes, if it may, given the earlier actions.
func (p *planner) target(tree *grammar.Path, earlier expr.Update) (expr.Path, error) {
	path, err := pathOf(tree)
	if err != nil {
		return path, err
	}
	if len(earlier) == maxColumns {
		return path, tooMany(tree.Span(), "changes")
	}
	return path, source.At(tree.Span(), cmp.Or(p.table.CheckChangeable(path.Attribute), earlier.CheckTarget(path)))
}

func (p *planner) assigned(tree *grammar.Assignment) (expr.Operand, error) {
	left, err := p.operand(&tree.Left, inUpdate)
	if err != nil || tree.Right == nil {
		return left, err
	}
	right, err := p.operand(tree.Right, inUpdate)
	if err != nil {
		return right, err
	}
	form := expr.Plus
	if tree.Operator == "-" {
		form = expr.Minus
	}
	return expr.NewCall(form, source.Span{First: left.Span.First, End: right.Span.End}, p.kindOf, left, right)
}

func (p *planner) delta(verb expr.Verb, tree *grammar.Literal) (expr.Operand, error) {
	operand, err := p.literal(tree)
	if err != nil {
		return operand, err
	}
	return operand, source.At(tree.Span, verb.CheckDelta(p.kindOf(&operand)))
}
