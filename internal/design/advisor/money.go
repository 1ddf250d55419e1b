package advisor

import (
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
func (r *review) net(changed *schema.Table) float64 {
	if !r.priced() {
		return 0
	}
	return r.balance(changed).net()
}

// balance compares the table as the fixes so far leave it with a changed one.
func (r *review) balance(changed *schema.Table) ledger {
	was, is := r.month(r.fixed, r.items.Patterns), r.month(changed, r.items.Patterns)
	exact := func(dollars float64) float64 { return math.Round(dollars*1e9) / 1e9 } // sums differ in their last digits
	return ledger{exact(was.Reads - is.Reads), exact(is.Writes - was.Writes), is.Storage - was.Storage}
}

// month prices those of some patterns that a definition does not refuse.
func (r *review) month(table *schema.Table, patterns []*workload.Pattern) forecast.Month {
	month, _, _ := r.items.Month(r.ctx, table.Definition, r.runnable(table, patterns), r.Over)
	return month
}

func (r *review) runnable(table *schema.Table, patterns []*workload.Pattern) []*workload.Pattern {
	return slices.DeleteFunc(slices.Clone(patterns), func(p *workload.Pattern) bool {
		_, err := r.model(table).Price(r.ctx, p)
		return err != nil
	})
}

// readSaving returns the dollars a month that a pattern saves by being rewritten.
func (r *review) readSaving(q, rewritten *query) float64 {
	if q.record != nil {
		return 0
	}
	reads := func(q *query) float64 { return r.month(r.fixed, []*workload.Pattern{q.pattern.Only(q.Step)}).Reads }
	return reads(q) - reads(rewritten)
}

// loadWith returns the traffic on one index, or on the table if that is "", were the table so defined.
func (r *review) loadWith(table *schema.Table, index string) *forecast.Load {
	loads, err := r.items.Worst(r.ctx, table.Definition, r.runnable(table, r.items.Patterns), r.Over.Seconds)
	if err != nil { // the statement has been stopped
		return &forecast.Load{Headroom: forecast.MaxHeadroom}
	}
	return forecast.LoadOn(loads, index)
}

// sayOutlook prices the draft's new index at the patterns' rates, beside a local one if that could serve too.
func (r *review) sayOutlook(d *draft, table *schema.Table) {
	if !r.priced() {
		return
	}
	index := table.Index(d.index)
	d.say("At the patterns' rates, %s.", r.balance(table))
	twin := *index
	twin.Local, twin.Throughput = true, schema.Throughput{}
	if local, err := r.fixed.WithIndex(twin); err == nil && !index.Local {
		r.compareKinds(d, local, table)
	} else {
		d.say("It would have %s.", r.prospects(table, index))
	}
}

// compareKinds sets the draft's index as one table has it, local, beside the same as another has it, global.
func (r *review) compareKinds(d *draft, local, global *schema.Table) {
	if !r.priced() {
		return
	}
	describe := func(table *schema.Table) string {
		with, without := r.month(table, r.items.Patterns), r.month(table.Without(d.index), r.items.Patterns)
		upkeep := capacity.Dollars(with.Writes + with.Storage - without.Writes - without.Storage)
		return upkeep + " a month for writes and storage; " + r.prospects(table, table.Index(d.index))
	}
	d.say("A local and a global index could both serve.")
	d.say("Local: consistent if asked; %s; only a new table adds or drops it.", describe(local))
	d.say("Global: eventually consistent; %s; it can be dropped at any time.", describe(global))
}

// prospects says how far the patterns could grow, and for how long, with an index.
func (r *review) prospects(table *schema.Table, index *schema.Index) string {
	headroom := units(r.loadWith(table, index.Name).Headroom)
	if !index.Local {
		return fmt.Sprintf("headroom %s on its own key; no limit of size", headroom)
	}
	limit := "the limit of " + capacity.FormatSize(r.limits.CollectionLimit)
	filling := "no partition grows toward " + limit
	if first, _ := r.items.FirstToFill(r.ctx, table.Definition, r.limits.CollectionLimit); first != nil {
		filling = fmt.Sprintf("%.100s meets %s in %s days", first.Key, limit, units(first.Days))
	}
	return fmt.Sprintf("headroom %s on the table's key; %s", headroom, filling)
}
