package planner

import (
	"slices"
	"strconv"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/plan/calc"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

func (s *selection) planColumns() error {
	if s.names != nil && len(s.names) != len(s.tree.Outputs) {
		return invalid(s.names[0].Span(), "the list has %s, and the SELECT gives %d",
			quote.Count(len(s.names), "attribute"), len(s.tree.Outputs))
	}
	for i, output := range s.tree.Outputs {
		switch {
		case i == maxColumns:
			return tooMany(output.Span(), "columns")
		case output.Star && s.names != nil:
			return invalid(output.Span(), "* gives attributes by their names, so INSERT takes no list of them")
		case output.Star:
			s.Star = true
			continue
		}
		column, err := s.expression(output.Value, inOutput)
		if err != nil {
			return err
		}
		name := s.nameOf(output, column)
		if s.names != nil {
			name = s.names[i].Text
		}
		if earlier := slices.Index(s.Names, name); earlier >= 0 {
			if s.Columns[earlier].Equal(column) {
				continue
			}
			return invalid(output.Value.Span(), "two columns are called %s; rename one with AS", name)
		}
		s.Columns = append(s.Columns, column)
		s.Names = append(s.Names, name)
	}
	return nil
}

func (s *selection) nameOf(output grammar.Output, column *calc.Node) string {
	switch {
	case output.Alias != nil:
		return output.Alias.Text
	case output.Value.Path != nil:
		return column.Path.Format(func(name string) string { return name })
	case column.Kind == calc.Aggregate && len(column.Children) == 0:
		return "count"
	}
	s.oneOff = true // statements of one shape may differ in their spaces
	return s.statement.Excerpt(output.Value.Span())
}

// columnNamedBy returns the column that a term gives by its name or its position, or -1.
func (s *selection) columnNamedBy(tree *grammar.Operand) (int, error) {
	if path := tree.Path; path != nil && len(path.Steps) == 0 {
		byAlias := slices.IndexFunc(s.tree.Outputs, func(o grammar.Output) bool {
			return o.Alias != nil && o.Alias.Text == path.Attribute.Text
		})
		if s.names != nil {
			return byAlias, nil
		}
		return slices.Index(s.Names, path.Attribute.Text), nil
	}
	if tree.Literal == nil || computes(tree.Literal) {
		return -1, nil
	}
	s.oneOff = true
	v, err := plan.Evaluate(tree.Literal, s.statement.Values)
	position, notWhole := strconv.Atoi(v.Text())
	switch {
	case err != nil:
		return 0, err
	case v.Kind() == value.KindString:
		return 0, source.At(tree.Span(), diag.New(diag.Syntax, "this is a string, which is the same for every row").
			WithHint("single quotes make a string; a name is bare, or in double quotes"))
	case notWhole != nil || s.Star || position < 1 || position > len(s.Columns) || len(s.Columns) < len(s.tree.Outputs):
		return 0, invalid(tree.Span(), "%.40s is not the position of a column in a list without *", v)
	}
	return position - 1, nil
}

// sortTerm returns a term of ORDER BY or DISTINCT ON.
// A column that is computed is not computed again, as it may be random.
func (s *selection) sortTerm(tree *grammar.Operand) (*calc.Node, error) {
	column, err := s.columnNamedBy(tree)
	switch {
	case err != nil:
		return nil, err
	case column < 0:
		return s.expression(tree, inOutput)
	case s.Columns[column].Kind == calc.Attribute:
		return s.Columns[column], nil
	}
	return &calc.Node{
		Kind: calc.Cell, Position: column, Value: value.String(quote.Name(s.Names[column])), Span: tree.Span(),
	}, nil
}

func (s *selection) planOrder() error {
	for i := range s.tree.Order {
		ordering := &s.tree.Order[i]
		if i == maxColumns {
			return tooMany(ordering.Value.Span(), "terms in ORDER BY")
		}
		term, err := s.sortTerm(&ordering.Value)
		if err != nil {
			return err
		}
		s.Order = append(s.Order, plan.Ordering{Value: term, Descending: ordering.Descending})
	}
	return nil
}

func (s *selection) planDistinct() error {
	if !s.tree.Distinct {
		return nil
	}
	s.Distinct = &plan.Distinct{}
	for i := range s.tree.DistinctOn {
		if i == maxColumns {
			return tooMany(s.tree.DistinctOn[i].Span(), "terms in DISTINCT ON")
		}
		key, err := s.sortTerm(&s.tree.DistinctOn[i])
		if err != nil {
			return err
		}
		s.Distinct.Keys = append(s.Distinct.Keys, key)
	}
	return nil
}

// attributeOrder returns ORDER BY as an order of items, which a key may give, and false if it is none such.
func (s *selection) attributeOrder() ([]access.Ordering, bool) {
	var order []access.Ordering
	for _, ordering := range s.Order {
		if ordering.Value.Kind != calc.Attribute {
			return nil, false
		}
		order = append(order, access.Ordering{Path: ordering.Value.Path, Descending: ordering.Descending})
	}
	return order, true
}

// planMerge lets a LIMIT end the read of each partition, if each gives the order.
func (s *selection) planMerge() {
	order, byAttributes := s.attributeOrder()
	if s.Access == nil || s.Limit == nil || !byAttributes || s.Grouping != nil || s.Distinct != nil || s.Filter != nil {
		return
	}
	if merges, reverse := s.Access.Merges(order); merges {
		s.Merged, s.Access.Reverse = true, reverse
	}
}

// planTies makes the order total: by the keys of groups, or by the table's key.
func (s *selection) planTies() {
	switch {
	case s.Grouping != nil:
		for i := range s.Grouping.Keys {
			s.Ties = append(s.Ties, plan.Ordering{Value: &calc.Node{Kind: calc.Grouped, Position: i}})
		}
		// Groups that were gathered from everywhere are sorted even unasked, or their order would be the path's.
		s.Sorted = len(s.Order) == 0 && (s.Grouping.Adjacent || len(s.Ties) == 0)
	case s.Access != nil:
		descending := s.reversesLocalIndex() || s.Merged && s.Access.Reverse
		for _, a := range s.Access.Table.Key.Attributes {
			key := &calc.Node{Kind: calc.Attribute, Path: expr.Path{Attribute: a.Name}}
			s.Ties = append(s.Ties, plan.Ordering{Value: key, Descending: descending})
		}
	}
}

// reversesLocalIndex reports whether the order ends in a local index's sort key, descending.
// That index would be read backwards, ties too, and a sort must give the same rows.
func (s *selection) reversesLocalIndex() bool {
	if len(s.Order) == 0 {
		return false
	}
	last := s.Order[len(s.Order)-1]
	sortsByLast := func(ix schema.Index) bool { return ix.Key.Sort()[0].Name == last.Value.Name() }
	return last.Descending && slices.ContainsFunc(s.Access.Table.LocalIndexes(), sortsByLast)
}
