package executor

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/keyql/keyql/executor/internal/rows"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/plan/calc"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/value"
)

// selectRows sends the rows of a SELECT to the sink, and counts them as the statement's.
func (r *run) selectRows(ctx context.Context, p *plan.Select, sink report.Sink, options readOptions) error {
	emitted, err := r.produce(ctx, p, sink, options)
	r.summary.Count += emitted
	r.returned += emitted
	return err
}

// produce sends the rows of a SELECT to the sink, and returns how many, also with an error.
func (r *run) produce(ctx context.Context, p *plan.Select, sink report.Sink, options readOptions) (int, error) {
	limit, err := r.bindSelect(p)
	if err != nil {
		return 0, err
	}
	if p.Access != nil {
		if err := r.outsideTransaction("a read"); err != nil {
			return 0, err
		}
	}
	if p.Inner == nil || limit == 0 {
		if err := sink.Begin(p.Header(p.StarColumns)); err != nil || limit == 0 {
			return 0, err
		}
	}
	r.summary.Paged = r.summary.Paged || p.Page != nil
	f := r.takeFlow()
	defer r.keepFlow(f)
	f.Plan, f.Limit, f.Sink = p, limit, sink
	f.SharesItems = p.Access != nil && !r.engine.IsRemote()
	err = r.feed(ctx, f, options)
	return f.Emitted, err
}

// feed reads a SELECT's source through its stages.
func (r *run) feed(ctx context.Context, f *flow, options readOptions) (err error) {
	f.first = f.Stages()
	switch p := f.Plan; {
	case p.Access != nil:
		err = r.readTable(ctx, f, options)
	case p.Series != nil:
		err = r.readSeries(ctx, p.Series, f.add)
	case p.Inner != nil:
		options.outer = demandOf(p, f.Limit, options.outer)
		err = r.readInner(ctx, p.Inner, options,
			func(inner report.Header) error { return f.Sink.Begin(outerHeader(p, inner)) }, f.add)
	default:
		err = f.add("")
	}
	if err == nil || errors.Is(err, rows.ErrEnough) {
		err = f.first.End()
	}
	if errors.Is(err, rows.ErrEnough) {
		return nil
	}
	return err
}

// flow is one SELECT's rows on their way.
type flow struct {
	rows.Run
	first rows.Stage
	row   calc.Row
	add   func(value.Item) error // addItem, bound once
}

// takeFlow reuses the last SELECT's, so that a get allocates almost nothing.
func (r *run) takeFlow() *flow {
	f := r.idleFlow
	r.idleFlow = nil
	if f == nil { // the first SELECT, or one inside another
		f = &flow{Run: rows.Run{Env: &r.calc, Warn: r.warn}}
		f.add = f.addItem
	}
	return f
}

func (r *run) keepFlow(f *flow) {
	f.Release()
	*f = flow{Run: rows.Run{Env: f.Env, Warn: f.Warn}, add: f.add} // which lets go of the rows that it held
	r.idleFlow = f
}

func (f *flow) addItem(item value.Item) error {
	f.row = calc.Row{Item: item}
	return f.first.Add(&f.row)
}

func outerHeader(p *plan.Select, inner report.Header) report.Header {
	header := p.Header(inner.Columns)
	header.Open = header.Open && inner.Open
	return header
}

// bindSelect gives the plan this statement's values, and returns the most rows that it wants.
func (r *run) bindSelect(p *plan.Select) (limit int, err error) {
	if p.Access != nil {
		if err := r.bind(p.Access); err != nil {
			return 0, err
		}
	}
	if p.Page != nil {
		limit, err = r.bindPage(p)
	} else {
		limit, err = plan.LimitOf(p.Limit, r.statement.Values)
	}
	if p.Access != nil && p.Grouping == nil && limit != plan.NoLimit {
		r.wantedRows = limit
	}
	return limit, err
}

func (r *run) searchOf(p *plan.Select, limit int, options readOptions) search {
	s := search{
		Access: p.Access, readOptions: options, demand: demandOf(p, limit, options.outer),
		reverse: p.Access.Reverse,
	}
	if p.Page != nil {
		s.after = r.after
	}
	if p.Merged {
		s.each = limit
	}
	s.gathering, s.unordered = takesEveryPage(p), p.Unordered
	if p.Grouping != nil && p.Grouping.Ends != nil {
		s.wanted, s.reverse = 1, p.Grouping.Ends[0] == plan.HighEnd
	}
	return s
}

// demandOf lets a SELECT's limit, or that of one around it, stop its source, unless the rows must all be
// grouped or sorted first.
func demandOf(p *plan.Select, limit int, outer demand) demand {
	d := demand{guessing: p.Filter != nil}
	if outer.wanted > 0 && outer.wanted < limit {
		limit, d.guessing = outer.wanted, d.guessing || outer.guessing
	}
	switch {
	case limit == plan.NoLimit || !p.Sorted:
	case p.Streams():
		d.wanted = min(limit, maxPageItems)
	case p.Grouping == nil && p.Distinct != nil, p.Grouping != nil && p.Grouping.Adjacent:
		d.wanted, d.guessing = min(limit, maxPageItems), true
	}
	return d
}

// takesEveryPage reports whether a grouping reads to the end whatever the items hold: it passes on
// no row before that, and computes nothing that could fail.
func takesEveryPage(p *plan.Select) bool {
	g := p.Grouping
	if g == nil || g.Ends != nil || g.Adjacent && len(g.Keys) > 0 || p.Filter != nil {
		return false
	}
	computed := (*calc.Node).IsComputed
	ofComputed := func(aggregate *calc.Node) bool { return slices.ContainsFunc(aggregate.Children, computed) }
	return !slices.ContainsFunc(g.Keys, computed) && !slices.ContainsFunc(g.Aggregates, ofComputed)
}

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
			r.client.Progress(report.Progress{
				Task: "generating rows", Done: done, Total: series.Last - series.First + 1,
			})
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

// readInner runs a statement for its rows.
// Its path, units and warnings are the outer statement's, and its words and count are not.
func (r *run) readInner(
	ctx context.Context, inner plan.Plan, options readOptions, begin func(report.Header) error,
	add func(value.Item) error,
) error {
	if query, ok := inner.(*plan.Select); ok {
		_, err := r.produce(ctx, query, redirected{r.client, begin, add},
			readOptions{billing: options.billing, outer: options.outer})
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
