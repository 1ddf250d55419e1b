package executor

import (
	"context"
	"math"

	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/value"
)

// selectRows sends the rows of a SELECT to the sink.
func (r *run) selectRows(ctx context.Context, p *plan.Select, sink report.Sink, options readOptions) error {
	limit, err := r.bindSelect(p)
	if err != nil {
		return err
	}
	if err := r.outsideTransaction("a read"); err != nil {
		return err
	}
	if err := sink.Begin(p.Header); err != nil || limit == 0 {
		return err
	}
	emit := func(item value.Item) error {
		r.summary.Count++
		r.returned++
		return sink.Row(rowOf(p, item))
	}
	s := searchOf(p, limit)
	s.readOptions = options
	switch {
	case p.Count:
		s.visit = discard
		if err := r.find(ctx, &s); err != nil {
			return err
		}
		return emit(value.NewItem(count(p.Header.Columns[0], r.matched)))
	case p.Sorted:
		s.visit = emit
		return r.find(ctx, &s)
	}
	sorter := newSorter(ctx, p, limit)
	s.visit = sorter.add
	if err := r.find(ctx, &s); err != nil {
		return err
	}
	return sorter.each(emit)
}

// noLimit is the limit of a statement without LIMIT.
const noLimit = math.MaxInt

func (r *run) bindSelect(p *plan.Select) (limit int, err error) {
	if err := r.bind(&p.Access); err != nil || p.Limit == nil {
		return noLimit, err
	}
	limit, err = plan.WholeNumber(p.Limit, r.statement.Values, "LIMIT")
	if !p.Count {
		r.wantedRows = limit
	}
	return limit, err
}

// searchOf lets the limit stop the read, unless the rows must all be counted or sorted first.
func searchOf(p *plan.Select, limit int) search {
	s := search{Access: &p.Access, reverse: p.Reverse}
	if p.Sorted && !p.Count && limit != noLimit {
		s.wanted = min(limit, math.MaxInt32)
	}
	return s
}

func rowOf(p *plan.Select, item value.Item) value.Item {
	switch {
	case p.EntriesOnly:
		return p.Table.Entry(p.Index, item)
	case p.Columns == nil:
		return item
	}
	cells := make([]value.Attribute, 0, 16)
	for i, path := range p.Columns {
		cells = append(cells, value.Attribute{Name: p.Header.Columns[i], Value: path.Get(item)})
	}
	return value.NewItem(cells...)
}

// limitOf evaluates a LIMIT that may be absent.
func (r *run) limitOf(limit *grammar.Literal) (int, error) {
	if limit == nil {
		return noLimit, nil
	}
	return plan.WholeNumber(limit, r.statement.Values, "LIMIT")
}
