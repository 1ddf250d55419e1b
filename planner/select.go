package planner

import (
	"cmp"
	"slices"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/rules/access"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/source"
)

// maxColumns limits the lists of SELECT, ORDER BY and UPDATE.
const maxColumns = 1000

func tooMany(span source.Span, what string) error {
	return source.At(span, diag.New(diag.TooComplex, "a statement has at most %d %s", maxColumns, what))
}

func (p *planner) planSelect(tree *grammar.Select) (plan.Plan, error) {
	index, err := p.open(&tree.From)
	if err != nil {
		return nil, p.explainBareIndex(&tree.From, err)
	}
	r := &request{
		Pattern: p.patternOf(&tree.From), from: &tree.From, index: index, where: tree.Where, span: tree.Span(),
		allowScan: tree.AllowScan, consistent: cmp.Or(tree.Leading, tree.AfterUsing, tree.Trailing),
	}
	r.NeedsAll, r.Consistent = tree.All, r.consistent != nil
	s := &plan.Select{Limit: tree.Limit, Count: tree.Count != nil}
	for i := range tree.Columns {
		p.noteQualified(&tree.Columns[i].Path)
	}
	if err := columnsOf(tree, s); err != nil {
		return nil, err
	}
	r.Order, err = orderOf(tree, s)
	if err != nil {
		return nil, err
	}
	for _, column := range s.Columns {
		r.Needs = append(r.Needs, column.Attribute)
	}
	for _, ordering := range r.Order {
		r.Needs = append(r.Needs, ordering.Path.Attribute)
	}
	s.Access, err = p.access(r)
	if err != nil {
		return nil, err
	}
	if tree.All {
		s.Header = p.wholeItems()
		if ix := r.index; ix != nil && !r.from.Fetch && !ix.Projection.All {
			s.Header.Columns = slices.DeleteFunc(s.Header.Columns, func(name string) bool { return !p.table.Projects(ix, name) })
			s.EntriesOnly = s.Fetch
		}
	}
	return s, nil
}

func (p *planner) planExport(tree *grammar.Export) (plan.Plan, error) {
	if tree.Select != nil {
		return p.planSelect(tree.Select)
	}
	return p.planSelect(&grammar.Select{All: true, From: *tree.Table, AllowScan: true})
}

func (p *planner) wholeItems() report.Header {
	return report.Header{Columns: schema.Names(p.table.Attributes), Open: true}
}

func columnsOf(tree *grammar.Select, s *plan.Select) error {
	if tree.Count != nil {
		s.Header.Columns = []string{cmp.Or(tree.Count.Alias, &grammar.Name{Text: "count"}).Text}
	}
	for i, column := range tree.Columns {
		path, err := pathOf(&column.Path)
		if err != nil {
			return err
		}
		name := path.Format(func(name string) string { return name })
		if column.Alias != nil {
			name = column.Alias.Text
		}
		if earlier := slices.Index(s.Header.Columns, name); earlier >= 0 {
			if s.Columns[earlier].Equal(path) {
				continue
			}
			return invalid(column.Path.Span(), "two columns are called %s; rename one with AS", name)
		}
		if i >= maxColumns {
			return tooMany(column.Path.Span(), "columns")
		}
		s.Columns = append(s.Columns, path)
		s.Header.Columns = append(s.Header.Columns, name)
	}
	return nil
}

func orderOf(tree *grammar.Select, s *plan.Select) ([]access.Ordering, error) {
	var order []access.Ordering
	for i, ordering := range tree.Order {
		path, err := pathOf(&ordering.Path)
		if err != nil {
			return nil, err
		}
		if i == maxColumns {
			return nil, tooMany(ordering.Path.Span(), "terms in ORDER BY")
		}
		if s.Count {
			continue
		}
		if column := slices.IndexFunc(s.Header.Columns, path.Is); column >= 0 {
			path = s.Columns[column]
		}
		order = append(order, access.Ordering{Path: path, Descending: ordering.Descending})
	}
	return order, nil
}
