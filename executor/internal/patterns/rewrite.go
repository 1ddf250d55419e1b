package patterns

import (
	"slices"
	"strings"

	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/design/forecast"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/internal/workload"
	"github.com/keyql/keyql/parser"
)

// rewriter changes the text of one statement, and leaves the rest as its author wrote it.
type rewriter struct {
	parser.Statement
	workload.Edit
	replacements []parser.Replacement
}

// redefine edits the definitions of a table's patterns, and returns the statements that do the same.
// So where a transaction spans two tables, the second fix builds on the first.
func redefine(table *forecast.Table, edit workload.Editor, definitions []Definition) (sql []string, err error) {
	for _, pattern := range table.Patterns {
		at := slices.IndexFunc(definitions, func(d Definition) bool { return d.Name == pattern.Name })
		if at < 0 {
			continue // another session has dropped it
		}
		statements := slices.Clone(definitions[at].Statements)
		for i, text := range statements {
			if statements[i], err = rewrite(text, edit(pattern, i)); err != nil {
				return nil, err
			}
		}
		if !slices.Equal(statements, definitions[at].Statements) {
			definitions[at].Statements = statements
			sql = append(sql, definitions[at].sql())
		}
	}
	return sql, nil
}

// rewrite returns a pattern's statement as it reads after an edit.
func rewrite(text string, edit workload.Edit) (string, error) {
	if edit.IsZero() {
		return text, nil
	}
	r := rewriter{Edit: edit}
	if err := r.Read(&source.Text{Text: text, Line: 1, Column: 1}, nil); err != nil {
		return "", err
	}
	tree, err := r.Tree()
	switch {
	case err != nil:
		return "", err
	case tree.Select != nil:
		r.editSelect(tree.Select)
	case tree.Exists != nil:
		r.editSelect(&tree.Exists.Select)
	case tree.Update != nil:
		r.editLookup(&tree.Update.Table, tree.Update.Scope.Where)
		r.editUpdate(tree.Update)
	case tree.Delete != nil:
		r.editLookup(&tree.Delete.From, tree.Delete.Scope.Where)
	case tree.Insert != nil && tree.Insert.Select != nil:
		r.editSelect(tree.Insert.Select)
	case tree.Insert != nil:
		r.editInsert(tree.Insert)
	}
	return strings.TrimSpace(r.Replaced(r.replacements)), nil
}

func (r *rewriter) replace(span source.Span, text string) {
	r.replacements = append(r.replacements, parser.Replacement{Span: span, Text: text})
}

// insert puts text after so many tokens.
func (r *rewriter) insert(tokens int, text string) {
	r.replace(source.Span{First: tokens, End: tokens}, text)
}

func (r *rewriter) editSelect(tree *grammar.Select) {
	for tree.Inner != nil {
		tree = tree.Inner.Select
	}
	r.editLookup(&tree.From, tree.Where)
	for _, word := range []*grammar.Consistent{tree.Leading, tree.AfterUsing, tree.Trailing} {
		if r.Eventual && word != nil {
			r.replace(word.Span(), "")
		}
	}
}

func (r *rewriter) editLookup(from *grammar.Source, where *grammar.Condition) {
	if r.Path != nil {
		r.replace(from.Span(), r.Excerpt(from.Table.Span())+r.Path.SQL())
	}
	if len(r.Tests) == 0 {
		return
	}
	condition := r.Excerpt(where.Span())
	if len(where.Or) > 1 {
		condition = "(" + condition + ")"
	}
	r.replace(where.Span(), condition+" AND "+strings.Join(r.Tests, " AND "))
}

func (r *rewriter) editUpdate(tree *grammar.Update) {
	var sets, removes []string
	for _, store := range r.Stores {
		sets = append(sets, quote.Name(store.Attribute)+" = "+store.Value)
	}
	for _, name := range r.Removes {
		removes = append(removes, quote.Name(name))
	}
	for _, clause := range tree.Change {
		switch {
		case clause.Set != nil && sets != nil:
			r.insert(clause.Span().End, ", "+strings.Join(sets, ", "))
			sets = nil
		case clause.Remove != nil && removes != nil:
			r.insert(clause.Span().End, ", "+strings.Join(removes, ", "))
			removes = nil
		}
	}
	end := tree.Change[len(tree.Change)-1].Span().End
	if sets != nil {
		r.insert(end, " SET "+strings.Join(sets, ", "))
	}
	if removes != nil {
		r.insert(end, " REMOVE "+strings.Join(removes, ", "))
	}
}

// editInsert adds attributes to the one item that an INSERT spells out.
func (r *rewriter) editInsert(tree *grammar.Insert) {
	row := &tree.Rows[0]
	if slices.ContainsFunc(r.Stores, func(s workload.Store) bool { return s.When != "" }) {
		r.replace(source.Span{First: tree.Into.Span().End, End: row.Span.End}, r.selectOf(tree, row))
		return
	}
	columns := r.columnsOf(tree)
	for _, store := range r.Stores {
		if row.Item != nil {
			r.insert(row.Item.Elements[len(row.Item.Elements)-1].Span.End, ", "+quote.Name(store.Attribute)+": "+store.Value)
			continue
		}
		columns = append(columns, store.Attribute)
		r.insert(row.Values[len(row.Values)-1].Span.End, ", "+store.Value)
	}
	if row.Item != nil {
		return
	}
	if tree.Columns == nil {
		r.insert(tree.Into.Span().End, " ("+quote.Names(columns)+")")
		return
	}
	r.insert(tree.Columns[len(tree.Columns)-1].Span().End, ", "+quote.Names(columns[len(tree.Columns):]))
}

// columnsOf returns the attributes that an INSERT's values go to.
func (r *rewriter) columnsOf(tree *grammar.Insert) (names []string) {
	if tree.Columns == nil {
		return slices.Clone(r.Columns)
	}
	for _, column := range tree.Columns {
		names = append(names, column.Text)
	}
	return names
}

// selectOf returns a SELECT that gives a row's item with the attributes to store. Unlike VALUES, it can test the item.
func (r *rewriter) selectOf(tree *grammar.Insert, row *grammar.Row) string {
	var given []string
	for i, v := range row.Values {
		given = append(given, r.Excerpt(v.Span)+" AS "+quote.Name(r.columnsOf(tree)[i]))
	}
	if row.Item != nil {
		for _, v := range row.Item.Elements {
			given = append(given, r.Excerpt(v.Span)+" AS "+quote.Name(plan.MapKey(&v, r.Values)))
		}
	}
	outputs := []string{"*"}
	for _, store := range r.Stores {
		stored := store.Value
		if store.When != "" {
			stored = "CASE WHEN " + store.When + " THEN " + stored + " END"
		}
		outputs = append(outputs, stored+" AS "+quote.Name(store.Attribute))
	}
	return "SELECT " + strings.Join(outputs, ", ") + " FROM (SELECT " + strings.Join(given, ", ") + ")"
}
