package advisor

import (
	"context"
	"fmt"
	"slices"

	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/design/forecast"
	"github.com/keyql/keyql/internal/design/search"
	"github.com/keyql/keyql/internal/schema"
)

// budgets is the limits of a table or a global index that its owner sets.
type budgets struct{ provisioned, maximum schema.Throughput }

// reachOf returns the most that autoscaling may provision for an index, or for the table for "".
// Without autoscaling, that is what it has.
func reachOf(table *schema.Table, index string) schema.Throughput {
	if ix := table.Index(index); ix != nil {
		return ix.Limits.Reach(ix.Throughput)
	}
	return table.Options.Limits.Reach(table.Throughput)
}

// budgetsOf returns those of an index, or of the table for "".
func budgetsOf(table *schema.Table, index string) budgets {
	if ix := table.Index(index); ix != nil {
		return budgets{ix.Throughput, ix.Limits.Maximum}
	}
	return budgets{table.Throughput, table.Options.Limits.Maximum}
}

func (b budgets) setIn(table *schema.Table, index string) *schema.Table {
	changed := table.Clone()
	if ix := changed.Index(index); ix != nil {
		ix.Throughput = b.provisioned // no statement sets an index's maximum
	} else {
		changed.Throughput, changed.Options.Limits.Maximum = b.provisioned, b.maximum
	}
	return table.With(changed)
}

// withRoomFor returns the table with budgets raised for a load, or nil if none can go higher.
func withRoomFor(table *schema.Table, load *forecast.Load) *schema.Table {
	raise := func(budget *schema.Throughput, reach schema.Throughput) {
		if units := min(search.Raised(reach.Read, load.Spent.Read), capacity.TableQuota); units > reach.Read {
			budget.Read = units
		}
		if units := min(search.Raised(reach.Write, load.Spent.Write), capacity.TableQuota); units > reach.Write {
			budget.Write = units
		}
	}
	name := schema.NameOf(load.Index)
	b := budgetsOf(table, name)
	raise(&b.provisioned, reachOf(table, name))
	raise(&b.maximum, b.maximum)
	if raised := b.setIn(table, name); budgetsOf(raised, name) != budgetsOf(table, name) {
		return raised
	}
	return nil
}

// loads returns the traffic on a table and its global indexes, each when it has least headroom before the horizon.
func (r *review) loads(ctx context.Context, s state) []forecast.Load {
	if !r.priced() {
		return nil
	}
	loads, _ := s.items.Worst(ctx, s.Definition, r.runnable(ctx, s), r.Over.Seconds) // none if ADVISE has been stopped
	return slices.DeleteFunc(loads, func(l forecast.Load) bool { return l.Index != nil && l.Index.Local })
}

// loadOn returns the load on a global index, or on the table for "". What does not exist has all the headroom there is.
func loadOn(loads []forecast.Load, index string) *forecast.Load {
	if at := slices.IndexFunc(loads, func(l forecast.Load) bool { return schema.NameOf(l.Index) == index }); at >= 0 {
		return &loads[at]
	}
	return &forecast.Load{Headroom: forecast.MaxHeadroom}
}

// sustained returns a change with enough throughput for the patterns wherever it touches, or else an objection to it.
// It touches what it makes, sets the budgets of or adds traffic to; and a new table, everything.
func (r *review) sustained(ctx context.Context, s state, isNewTable bool) (_ state, objection string) {
	const same = 0.99 // a derived attribute adds a few bytes to each item
	before := r.loads(ctx, r.on(r.fixed))
	isThrottled := func(load forecast.Load) bool {
		name := schema.NameOf(load.Index)
		return load.Headroom < 1 && (isNewTable || load.Headroom < same*loadOn(before, name).Headroom ||
			budgetsOf(s.Table, name) != budgetsOf(r.fixed, name))
	}
	for {
		loads := r.loads(ctx, s)
		at := slices.IndexFunc(loads, isThrottled)
		if at < 0 {
			break
		}
		raised := withRoomFor(s.Table, &loads[at])
		if raised == nil {
			return s, whyThrottled(&loads[at])
		}
		s.Table = raised
	}
	if s.hasOtherLocalIndexThan(r.fixed) {
		if first := r.fillsInTime(ctx, s); first != nil {
			return s, fmt.Sprintf("the partition %.100s would reach the limit of %s in %s days",
				first.Key, capacity.FormatSize(r.limits.CollectionLimit), units(first.Days))
		}
	}
	return s, ""
}

func whyThrottled(load *forecast.Load) string {
	owner, limit := load.Table.Owner(load.Index), "its maximum"
	switch {
	case load.LimitedBy == forecast.Partition:
		return fmt.Sprintf("the partition %.100s of %s would have a headroom of only %s",
			load.Hottest[0].Key, owner, units(load.Headroom))
	case isPastQuota(load):
		limit = fmt.Sprintf("the quota of %d units a second", capacity.TableQuota)
	}
	return fmt.Sprintf("%s would have a headroom of only %s within %s", owner, units(load.Headroom), limit)
}

func isPastQuota(load *forecast.Load) bool {
	return max(load.Spent.Read, load.Spent.Write) > capacity.TableQuota
}

// cools reports whether a change gives a table or an index the headroom that no more throughput could.
func (r *review) cools(ctx context.Context, s state) bool {
	after := r.loads(ctx, s)
	return slices.ContainsFunc(r.loads(ctx, r.on(r.fixed)), func(was forecast.Load) bool {
		return (isCramped(&was) || isPastQuota(&was)) &&
			loadOn(after, schema.NameOf(was.Index)).Headroom >= search.LeastHeadroom
	})
}

// reviewBudgets reports each table and global index that the patterns ask more of than it may spend.
func (r *review) reviewBudgets(ctx context.Context) {
	for _, load := range r.loads(ctx, r.asIs()) {
		if load = load.ApartFromPartitions(); load.Headroom < 1 {
			r.throttled(ctx, &load)
		}
	}
}

func (r *review) throttled(ctx context.Context, load *forecast.Load) {
	d := &draft{code: Throttled, index: schema.NameOf(load.Index)}
	limit := fmt.Sprintf("the quota of %d units a second", capacity.TableQuota)
	switch load.LimitedBy {
	case forecast.Provisioned:
		reach := reachOf(r.table, d.index)
		limit = "its " + reach.String()
		if reach != budgetsOf(r.table, d.index).provisioned {
			limit += ", the most that autoscaling gives it,"
		}
	case forecast.Maximum:
		limit = "the maximum that it has been given"
	}
	d.say("At the patterns' rates, %s takes up to %s RCU and %s WCU a second. Within %s its headroom is %s, "+
		"so requests are throttled.",
		r.table.Owner(load.Index), units(load.Spent.Read), units(load.Spent.Write), limit, units(load.Headroom))

	later := loadOn(r.loads(ctx, r.on(r.fixed)), d.index).ApartFromPartitions()
	switch {
	case later.Table == nil:
		d.say("The other fixes drop it.")
	case later.Headroom >= 1:
		d.say("The other fixes raise that to about %s.", units(later.Headroom))
	case isPastQuota(&later):
		d.say("Ask AWS to raise the table's quota of %d units a second, or lower the rates.", capacity.TableQuota)
	default:
		r.raise(ctx, d, &later)
	}
	r.report(ctx, d)
}

// raise gives a draft the fix that makes room for a load.
func (r *review) raise(ctx context.Context, d *draft, load *forecast.Load) {
	raised := withRoomFor(r.fixed, load)
	if raised == nil {
		d.say("Raise the index's OnDemandThroughput where the table is defined.")
	} else if r.raiseTo(ctx, d, raised); d.fix != nil {
		d.say("The fix leaves room for the rates to double, as far as the quota allows.")
	}
}

// raiseTo gives a draft the fix that only raises budgets, and counts what provisioned units cost.
func (r *review) raiseTo(ctx context.Context, d *draft, raised *schema.Table) {
	was := reachOf(r.fixed, d.index)
	isScaled := was != budgetsOf(r.fixed, d.index).provisioned
	if r.alter(ctx, d, raised, nil); isScaled && d.fix != nil {
		d.say("Raise autoscaling's maximum as far, or it will take the new units away again.")
	}
	if r.priced() {
		is := reachOf(r.fixed, d.index)
		d.net -= r.Over.Prices.ThroughputMonth(is.Read-was.Read, is.Write-was.Write)
	}
}
