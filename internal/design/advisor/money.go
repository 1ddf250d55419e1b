package advisor

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/design/forecast"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/workload"
)

// priced reports whether there are patterns, whose rates turn units into dollars a month.
func (e *Evidence) priced() bool { return e.Rated != nil }

// ledger is what a change does to a month's bill, in dollars on demand.
type ledger struct{ readsSaved, writes, storage float64 }

func (l ledger) net() float64 { return l.readsSaved - l.writes - l.storage }

func (l ledger) String() string {
	return fmt.Sprintf("in a month it saves %s of reads, for %s of writes and %s of storage",
		capacity.Dollars(l.readsSaved), capacity.Dollars(l.writes), capacity.Dollars(l.storage))
}

// net returns the dollars a month that a change saves, or 0 without patterns.
func (r *review) net(ctx context.Context, changed state) float64 {
	if !r.priced() {
		return 0
	}
	return r.balance(ctx, changed).net()
}

// balance compares the table as the fixes so far leave it with a changed one.
func (r *review) balance(ctx context.Context, changed state) ledger {
	was, is := r.month(ctx, r.on(r.fixed)), r.month(ctx, changed)
	exact := func(dollars float64) float64 { return math.Round(dollars*1e9) / 1e9 } // sums differ in their last digits
	return ledger{exact(was.Reads - is.Reads), exact(is.Writes - was.Writes), is.Storage - was.Storage}
}

// month prices the mean month from today to the horizon.
func (r *review) month(ctx context.Context, s state) forecast.Month {
	month, _, _ := s.items.Month(ctx, s.Definition, r.runnable(ctx, s), r.Over)
	return month
}

// runnable returns the patterns that a state's table does not refuse.
func (r *review) runnable(ctx context.Context, s state) []*workload.Pattern {
	model := r.modelAfter(ctx, s, 0)
	return slices.DeleteFunc(slices.Clone(s.items.Patterns), func(p *workload.Pattern) bool {
		_, err := model.Price(ctx, p)
		return err != nil
	})
}

// readSaving returns the dollars a month that a pattern saves by being rewritten.
func (r *review) readSaving(ctx context.Context, q, rewritten *query) float64 {
	if q.record != nil {
		return 0
	}
	reads := func(q *query) float64 {
		month, _, _ := r.present.Month(ctx, r.fixed.Definition, []*workload.Pattern{q.pattern.Only(q.Step)}, r.Over)
		return month.Reads
	}
	return reads(q) - reads(rewritten)
}

// sayOutlook prices the draft's new index at the patterns' rates, beside a local one if that could serve too.
func (r *review) sayOutlook(ctx context.Context, d *draft, s state) {
	if !r.priced() {
		return
	}
	index := s.Index(d.index)
	d.say("At the patterns' rates, %s.", r.balance(ctx, s))
	if r.net(ctx, s) < 0 {
		d.say("That is a loss, but without it the patterns are at or near a limit that no throughput lifts.")
	}
	twin := *index
	twin.Local, twin.Throughput = true, schema.Throughput{}
	if local, err := s.Without(d.index).WithIndex(twin); err == nil && !index.Local {
		r.compareKinds(ctx, d, state{local, s.items}, s)
	} else {
		d.say("It would have %s.", r.prospects(ctx, s, index))
	}
}

// compareKinds sets the draft's index as one table has it, local, beside the same as another has it, global.
func (r *review) compareKinds(ctx context.Context, d *draft, local, global state) {
	if !r.priced() {
		return
	}
	describe := func(s state) string {
		with, without := r.month(ctx, s), r.month(ctx, state{s.Without(d.index), s.items})
		upkeep := capacity.Dollars(with.Writes + with.Storage - without.Writes - without.Storage)
		return upkeep + " a month for writes and storage; " + r.prospects(ctx, s, s.Index(d.index))
	}
	d.say("A local and a global index could both serve.")
	d.say("Local: consistent if asked; %s; only a new table adds or drops it.", describe(local))
	d.say("Global: eventually consistent; %s; it can be dropped at any time.", describe(global))
}

// prospects says how far the patterns could grow, and for how long, with an index.
func (r *review) prospects(ctx context.Context, s state, index *schema.Index) string {
	loads := r.loads(ctx, s)
	if !index.Local {
		return fmt.Sprintf("headroom %s on its own key; no limit of size", units(loadOn(loads, index.Name).Headroom))
	}
	limit := "the limit of " + capacity.FormatSize(r.limits.CollectionLimit)
	filling := "no partition grows toward " + limit
	if first, _ := s.items.FirstToFill(ctx, s.Definition, r.limits.CollectionLimit); first != nil {
		filling = fmt.Sprintf("%.100s meets %s in %s days", first.Key, limit, units(first.Days))
	}
	return fmt.Sprintf("headroom %s on the table's key; %s", units(loadOn(loads, "").Headroom), filling)
}
