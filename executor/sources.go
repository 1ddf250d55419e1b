package executor

import (
	"cmp"
	"context"
	"errors"

	"github.com/keyql/keyql/executor/internal/rows"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/plan/calc"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/value"
)

func (r *run) readTable(ctx context.Context, f *flow, options readOptions) error {
	p := f.Plan
	s := r.searchOf(p, f.Limit, options)
	if p.Grouping != nil && p.Grouping.Ends != nil {
		return r.readEnds(ctx, f, s)
	}
	s.visit = f.add
	err := r.find(ctx, &s)
	if p.Page != nil && errors.Is(err, rows.ErrEnough) {
		r.noteNextPage(p, s.last)
	}
	return err
}

// readEnds reads only the first match from each end of a partition that an aggregate needs.
func (r *run) readEnds(ctx context.Context, f *flow, s search) error {
	s.visit = func(item value.Item) error {
		if matches, err := r.calc.Holds(f.Plan.Filter, &calc.Row{Item: item}); err != nil || !matches {
			return err
		}
		return cmp.Or(f.add(item), rows.ErrEnough)
	}
	for _, end := range f.Plan.Grouping.Ends {
		fromEnd := s
		fromEnd.reverse = end == plan.HighEnd
		if err := r.find(ctx, &fromEnd); !errors.Is(err, rows.ErrEnough) {
			return err // with none, nothing matches from the other end either
		}
	}
	return nil
}

func (r *run) readSeries(ctx context.Context, series *plan.Series, add func(value.Item) error) error {
	const rowsBetweenReports = 4096
	for n := series.First; n <= series.Last; n++ {
		if done := n - series.First; done%rowsBetweenReports == rowsBetweenReports-1 {
			r.client.Progress(report.Progress{Task: "generating rows", Done: done, Total: series.Last - series.First + 1})
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := add(value.NewItem(value.Attribute{Name: series.Name, Value: value.Int(n)})); err != nil {
			return err
		}
	}
	return nil
}

// redirected is a client whose rows go elsewhere.
type redirected struct {
	report.Client
	begin func(report.Header) error
	row   func(value.Item) error
}

func (c redirected) Begin(header report.Header) error { return c.begin(header) }
func (c redirected) Row(row value.Item) error         { return c.row(row) }

// readInner runs a statement for its rows. Its path, units and warnings are the outer statement's, and its words and count are not.
func (r *run) readInner(ctx context.Context, inner plan.Plan, options readOptions, begin func(report.Header) error, add func(value.Item) error) error {
	if query, ok := inner.(*plan.Select); ok {
		_, err := r.produce(ctx, query, redirected{r.client, begin, add}, readOptions{billing: options.billing, outer: options.outer})
		return err
	}
	// Its rows are gathered first, as it sets the count that the outer statement keeps.
	var gathered []value.Item
	client, counted, message := r.client, r.summary.Count, r.summary.Message
	r.client = redirected{client, begin, func(row value.Item) error {
		gathered = append(gathered, row)
		return nil
	}}
	err := r.execute(ctx, inner)
	r.client, r.summary.Count, r.summary.Message = client, counted, message
	if err != nil {
		return err
	}
	for _, row := range gathered {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := add(row); err != nil {
			return err
		}
	}
	return nil
}
