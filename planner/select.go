package planner

import (
	"cmp"
	"slices"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/source"
)

// maxColumns limits the lists of SELECT, ORDER BY and UPDATE.
const maxColumns = 1000

func tooMany(span source.Span, what string) error {
	return source.At(span, diag.New(diag.TooComplex, "a statement has at most %d %s", maxColumns, what))
}

func (p *planner) planSelect(tree *grammar.Select) (plan.Plan, error) {
	r := &request{
		from: &tree.From, whereTree: tree.Where, span: tree.Span(),
		needsAll: tree.All, allowScan: tree.AllowScan,
		consistent: cmp.Or(tree.Leading, tree.AfterUsing, tree.Trailing),
	}
	s := &plan.Select{Limit: tree.Limit, Count: tree.Count != nil}
	var err error
	if r.index, err = p.open(r.from); err != nil {
		return nil, p.explainBareIndex(r.from, err)
	}
	for i := range tree.Columns {
		p.noteQualified(&tree.Columns[i].Path)
	}
	if err := cmp.Or(columnsOf(tree, s), orderOf(tree, s)); err != nil {
		return nil, err
	}
	for _, column := range s.Columns {
		r.needs = append(r.needs, column.Attribute)
	}
	for _, ordering := range s.Order {
		r.needs = append(r.needs, ordering.Path.Attribute)
	}
	if r.where, err = p.condition(tree.Where); err != nil {
		return nil, err
	}
	if s.Access, err = p.access(r); err != nil {
		return nil, err
	}
	if tree.All {
		s.Header = p.wholeItems()
		if ix := r.index; ix != nil && !r.from.Fetch && !ix.Projection.All {
			s.Header.Columns = slices.DeleteFunc(s.Header.Columns, func(name string) bool { return !p.table.Projects(ix, name) })
			s.EntriesOnly = s.Fetch
		}
	}
	s.Sorted, s.Reverse = readsInOrder(s)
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
		s.Columns, s.Header.Columns = append(s.Columns, path), append(s.Header.Columns, name)
	}
	return nil
}

func orderOf(tree *grammar.Select, s *plan.Select) error {
	for i, ordering := range tree.Order {
		path, err := pathOf(&ordering.Path)
		if err != nil {
			return err
		}
		if i == maxColumns {
			return tooMany(ordering.Path.Span(), "terms in ORDER BY")
		}
		if column := slices.IndexFunc(s.Header.Columns, path.Is); column >= 0 && !s.Count {
			path = s.Columns[column]
		}
		if !s.Count {
			s.Order = append(s.Order, plan.Ordering{Path: path, Descending: ordering.Descending})
		}
	}
	return nil
}

// readsInOrder reports whether the lookups, read in key order or all backwards,
// give the order asked for: its terms follow the key, but for attributes that
// have one value anyway.
func readsInOrder(s *plan.Select) (sorted, reverse bool) {
	if s.Method == plan.Scan {
		return len(s.Order) == 0, false
	}
	key := s.Table.KeyOf(s.Index)
	next, directed := 0, false
	for _, ordering := range s.Order {
		position := key.Position(ordering.Path.Attribute)
		if position < 0 || len(ordering.Path.Steps) > 0 {
			return false, false
		}
		if pins(s.Shared, position) {
			continue
		}
		for next < position && pins(s.Shared, next) {
			next++
		}
		if next != position || directed && ordering.Descending != reverse {
			return false, false
		}
		next, directed, reverse = next+1, true, ordering.Descending
	}
	return true, reverse
}
