package executor

import (
	"context"
	"slices"

	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/rules/access"
	"github.com/keyql/keyql/internal/rules/expr"
	"github.com/keyql/keyql/value"
)

// sorter orders items in memory, holding no more than twice the limit.
type sorter struct {
	ctx   context.Context
	order []access.Ordering
	limit int
	rows  []sortedRow
}

type sortedRow struct {
	item  value.Item
	terms []value.Value // one for each of order
}

// newSorter breaks ties by the table's key, so that the order does not depend on the path.
func newSorter(ctx context.Context, p *plan.Select, limit int) *sorter {
	order := slices.Clone(p.Pattern.Order)
	for _, a := range p.Table.Key.Attributes {
		order = append(order, access.Ordering{Path: expr.Path{Attribute: a.Name}})
	}
	return &sorter{ctx: ctx, order: order, limit: limit}
}

func (s *sorter) add(item value.Item) error {
	terms := make([]value.Value, len(s.order))
	for i, ordering := range s.order {
		terms[i] = ordering.Path.Get(item)
	}
	s.rows = append(s.rows, sortedRow{item, terms})
	if len(s.rows)/2 > s.limit {
		s.trim()
	}
	return nil
}

func (s *sorter) trim() {
	slices.SortFunc(s.rows, s.compare)
	s.rows = s.rows[:min(len(s.rows), s.limit)]
}

// compare puts missing values last, in either direction.
func (s *sorter) compare(a, b sortedRow) int {
	if s.ctx.Err() != nil {
		return 0 // which ends the sort soon
	}
	for i, ordering := range s.order {
		switch x, y := a.terms[i], b.terms[i]; {
		case x == y:
		case x.Missing():
			return 1
		case y.Missing():
			return -1
		case ordering.Descending:
			return value.Compare(y, x)
		default:
			return value.Compare(x, y)
		}
	}
	return 0
}

func (s *sorter) each(visit func(value.Item) error) error {
	s.trim()
	for _, row := range s.rows {
		if err := s.ctx.Err(); err != nil {
			return err
		}
		if err := visit(row.item); err != nil {
			return err
		}
	}
	return nil
}
