package executor

import (
	"math"
	"slices"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/keyrange"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// bindPage returns a page's size, and leaves out the key ranges that earlier pages have read.
func (r *run) bindPage(p *plan.Select) (int, error) {
	r.after = ""
	size, err := plan.WholeNumber(&p.Page.Size, r.statement.Values, "PAGE")
	if err == nil && size == 0 {
		err = source.At(p.Page.Size.Span, diag.New(diag.InvalidValue, "PAGE takes a whole number from 1 up"))
	}
	if err != nil || p.Page.After == nil {
		return size, err
	}
	given, err := plan.Evaluate(p.Page.After, r.statement.Values)
	if err != nil {
		return 0, err
	}
	a := p.Access
	if err := a.Table.CheckPosition(a.Index, given.Item()); err != nil {
		names := slices.Concat(schema.Names(a.Table.Key.Attributes), schema.Names(a.Table.KeyOf(a.Index).Attributes))
		slices.Sort(names)
		return 0, source.At(p.Page.After.Span, diag.From(err, diag.InvalidValue).
			WithHint("AFTER takes a map of just %s, as the status line of the page before gives it",
				quote.Names(slices.Compact(names))))
	}
	r.after = given.Item()
	r.ranges = slices.DeleteFunc(r.ranges, func(keys keyrange.Range) bool { return isBehind(a, keys, r.after) })
	return size, nil
}

// isBehind reports whether a read that goes on after a key has no more to do in a range.
func isBehind(a *plan.Access, keys keyrange.Range, after value.Item) bool {
	place := keys.Place(a.Table.KeyOf(a.Index).Values(nil, after))
	if a.Reverse {
		place = -place
	}
	return place > 0 || place == 0 && a.Method == access.Get
}

// noteNextPage says how to go on after a full page, unless that was the last of the keys asked for.
func (r *run) noteNextPage(p *plan.Select, last value.Item) {
	a := p.Access
	position := a.Table.Position(a.Index, last)
	if a.Method == access.Get &&
		!slices.ContainsFunc(r.ranges, func(keys keyrange.Range) bool { return !isBehind(a, keys, position) }) {
		return
	}
	before := r.statement.Excerpt(source.Span{First: 0, End: p.Page.Size.Span.End})
	rest := r.statement.Excerpt(source.Span{First: p.Page.Span().End, End: math.MaxInt})
	r.summary.After = position
	r.summary.NextPage = strings.TrimSpace(before + " AFTER " + position.String() + " " + rest)
}
