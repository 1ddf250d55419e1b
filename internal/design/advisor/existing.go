package advisor

import (
	"context"
	"math"
	"slices"

	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/design/cost"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
)

// reviewIndexes judges the indexes that the table has. The local ones come first, so
// that their fixes, which make a new table, do not take the dropping of global ones with them.
func (r *review) reviewIndexes(ctx context.Context) {
	for _, index := range r.table.Indexes {
		users := r.usersOf(ctx, index.Name)
		switch {
		case r.duplicate(ctx, &index, users), r.unused(ctx, &index, users):
		case index.Local:
			r.fetches(ctx, &index, users)
			r.neverConsistent(ctx, &index, users)
		default:
			r.writeCapacity(ctx, &index)
		}
	}
}

// usersOf returns the queries that read an index now, or would after the fixes so far.
func (r *review) usersOf(ctx context.Context, index string) (users []*query) {
	for _, q := range r.queries {
		if later, ok := r.route(ctx, q, r.fixed); q.now.IndexName() == index || ok && later.IndexName() == index {
			users = append(users, q)
		}
	}
	return users
}

func (r *review) unused(ctx context.Context, index *schema.Index, users []*query) bool {
	used := r.Meter.Of(r.table.Name, index.Name)
	untouched := len(r.queries) == 0 && len(r.changes) == 0 && used.Write == 0 // then the workload says nothing of it
	if len(users) > 0 || used.Read > 0 || untouched || r.Workload.Partial() || r.nearlyUsed(index) {
		return false
	}
	d := &draft{code: UnusedIndex, index: index.Name}
	reader := "Nothing"
	if r.IsRemote() {
		reader = "No statement of this run"
	}
	d.say(
		"%s has read %s, in a workload with %s on the table.",
		reader,
		r.table.Owner(index),
		quote.Count(len(r.queries), "distinct lookup"),
	)
	r.drop(ctx, d, index)
	return true
}

// nearlyUsed reports whether a statement that scans or was refused had the index's key, or its name.
func (r *review) nearlyUsed(index *schema.Index) bool {
	return r.wanted[index.Name] ||
		slices.ContainsFunc(
			r.queries,
			func(q *query) bool { return q.now.Method == access.Scan && q.Find.Binds(index.Key) },
		) ||
		slices.ContainsFunc(r.refused, func(q *query) bool { return q.names(index.Name) || q.Find.Binds(index.Key) })
}

func (r *review) duplicate(ctx context.Context, index *schema.Index, users []*query) bool {
	rival, found := r.rivalOf(index)
	if !found {
		return false
	}
	d := &draft{code: DuplicateIndex, index: index.Name}
	d.say("Whatever %s can look up, %s can too.", r.table.Owner(index), r.table.Owner(rival))
	if r.wanted[index.Name] || slices.ContainsFunc(users, func(q *query) bool { return q.names(index.Name) }) {
		d.say(
			"It costs %s. Statements name it, so change their USING clauses before you drop it.",
			r.upkeep(r.sizeOf(ctx, index), index.Throughput),
		)
		r.report(ctx, d)
		return true
	}
	if !r.spares(ctx, r.fixed.Without(index.Name)) {
		return false
	}
	r.drop(ctx, d, index)
	return true
}

// rivalOf returns the index, or nil for the table, that makes this one needless.
func (r *review) rivalOf(index *schema.Index) (rival *schema.Index, found bool) {
	if r.covers(&schema.Index{Key: r.table.Key, Local: true, Projection: schema.Projection{All: true}}, index) &&
		index.Projection.All {
		return nil, true
	}
	named := func(ix *schema.Index) bool {
		return slices.ContainsFunc(r.queries, func(q *query) bool { return q.names(ix.Name) })
	}
	for i := range r.fixed.Indexes {
		other := &r.fixed.Indexes[i]
		if other.Name == index.Name || !r.covers(other, index) {
			continue
		}
		// Of twins, the one that statements name stays, or else the one that the planner takes.
		if !r.covers(index, other) || named(other) && !named(index) ||
			named(other) == named(index) && other.Name < index.Name {
			return other, true
		}
	}
	return nil, false
}

// covers reports whether one index has the other's items, attributes, order and consistency.
func (r *review) covers(wide, narrow *schema.Index) bool {
	length := len(narrow.Key.Attributes)
	if narrow.Local && !wide.Local || narrow.Projection.All && !wide.Projection.All ||
		len(wide.Key.Attributes) < length {
		return false
	}
	return narrow.Key.Equal(schema.Key{Attributes: wide.Key.Attributes[:length], Partitions: wide.Key.Partitions}) &&
		!slices.ContainsFunc(
			wide.Key.Attributes[length:],
			func(a schema.Attribute) bool { return !r.table.Key.Has(a.Name) },
		) &&
		!slices.ContainsFunc(narrow.Projection.Include, func(name string) bool { return !r.table.Projects(wide, name) })
}

// sizeOf returns the size of an index. DynamoDB's own figure is up to six hours old, so there it is the sample's.
func (r *review) sizeOf(ctx context.Context, index *schema.Index) cost.Size {
	return r.meanSize(ctx, r.asIs(), index)
}

// drop says what an index costs, and reports the finding with the fix that removes it, if that is safe.
func (r *review) drop(ctx context.Context, d *draft, index *schema.Index) {
	size := r.sizeOf(ctx, index)
	d.say("It has taken %s WCU so far, and costs %s for %s.",
		units(r.Meter.Of(r.table.Name, index.Name).Write), r.upkeep(size, index.Throughput), r.entries(size))
	without := r.fixed.Without(index.Name)
	switch {
	case r.IsRemote():
		d.say(
			"Other clients may read it, and keyql cannot see them, so there is no fix. " +
				"Its ConsumedReadCapacityUnits in CloudWatch, or their code, will tell.",
		)
	case index.Local:
		r.rebuild(ctx, d, without)
	default:
		r.alter(ctx, d, without, func(t *schema.Table) string {
			return "DROP INDEX " + quote.Name(d.index) + " ON " + quote.Name(t.Name)
		})
	}
	r.report(ctx, d)
}

// replaced returns the table with another index of the same name, or nil if a query would suffer.
func (r *review) replaced(ctx context.Context, index schema.Index) *schema.Table {
	table, err := r.fixed.Without(index.Name).WithIndex(index)
	if err != nil || !r.withinQuota(table) || !r.spares(ctx, table) {
		return nil
	}
	return table
}

// widened returns the index with what its users fetch from the table.
func (r *review) widened(index schema.Index, users []*query) schema.Index {
	var wanted [][]string
	for _, q := range users {
		if q.now.Fetch && q.now.IndexName() == index.Name {
			wanted = append(wanted, q.now.Attributes)
		}
	}
	if wanted != nil && !index.Projection.All {
		index.Projection = narrowest(r.fixed, &index, wanted)
	}
	return index
}

// narrowest returns the smallest projection that adds these attributes to an index's; a nil list stands for all.
func narrowest(table *schema.Table, index *schema.Index, wanted [][]string) schema.Projection {
	include := slices.Clone(index.Projection.Include)
	for _, attributes := range wanted {
		if attributes == nil {
			return schema.Projection{All: true}
		}
		include = append(include, attributes...)
	}
	slices.Sort(include)
	isKey := func(name string) bool { return table.Key.Has(name) || index.Key.Has(name) }
	include = slices.DeleteFunc(slices.Compact(include), isKey)
	room := min(schema.IncludeQuota, schema.ProjectedQuota-table.Without(index.Name).ProjectedCount())
	if len(include) > room {
		return schema.Projection{All: true}
	}
	return schema.Projection{Include: include}
}

// fetches weighs, at on-demand prices, a local index's fetches against the writes of a wider one.
func (r *review) fetches(ctx context.Context, index *schema.Index, users []*query) {
	wide := r.widened(*r.fixed.Index(index.Name), users)
	table, err := r.fixed.Without(index.Name).WithIndex(wide)
	if err != nil || wide.SameEntries(index) {
		return
	}
	d := &draft{code: LSIFetch, index: index.Name}
	d.say("Reads of %s fetch attributes from the table, at the price of a get for each item.", r.table.Owner(index))
	if r.priced() {
		if r.net(ctx, r.on(table)) <= 0 {
			return
		}
		d.say("With PROJECTION %s, %s.", wide.Projection, r.balance(ctx, r.on(table)))
	} else if !r.paidSoFar(ctx, d, table, users) {
		return
	}
	if r.spares(ctx, table) {
		r.rebuild(ctx, d, table)
	} else {
		d.say("A SELECT * that names the index would then return more attributes, so list those it needs first.")
	}
	r.report(ctx, d)
}

// paidSoFar reports whether a table's wider index would have paid for itself in this run, and says by how much.
func (r *review) paidSoFar(ctx context.Context, d *draft, table *schema.Table, users []*query) bool {
	var saved capacity.Units
	for _, q := range users {
		if after, ok := r.route(ctx, q, table); ok && q.now.Fetch {
			saved.Read += float64(q.runs()) * (q.now.units - after.units)
		}
	}
	wide := table.Index(d.index)
	before := r.sizeOf(ctx, r.table.Index(d.index))
	after := r.sizeOf(ctx, wide)
	added := capacity.Units{
		Write: r.Meter.Of(r.table.Name, d.index).Write * (unitsPerWrite(after)/unitsPerWrite(before) - 1),
	}
	d.say(
		"PROJECTION %s would have saved them %s RCU so far, for %s WCU more on the writes so far and %s more storage.",
		wide.Projection,
		units(saved.Read),
		units(added.Write),
		capacity.RoughSize(int64(after.Bytes-before.Bytes)),
	)
	return r.Over.Prices.Requests(saved) > r.Over.Prices.Requests(added)
}

func (r *review) neverConsistent(ctx context.Context, index *schema.Index, users []*query) {
	runs := 0
	for _, q := range users {
		runs += q.runs()
		if q.now.Consistent {
			return
		}
	}
	if runs == 0 || r.Workload.Partial() {
		return
	}
	d := &draft{code: LSINeverConsistent, index: index.Name}
	reads := "has had " + quote.Count(runs, "read") + " and none was"
	if r.priced() {
		reads = "is read by no pattern or statement that is"
	}
	d.say(
		"The %s %s CONSISTENT, so a global index would serve, and could be changed or dropped later.",
		r.table.Owner(index),
		reads,
	)
	limit := capacity.FormatSize(r.limits.CollectionLimit)
	if len(r.fixed.LocalIndexes()) == 1 {
		d.say("That also lifts the limit of %s on each partition.", limit)
	} else {
		d.say("The limit of %s on each partition is lifted when the last local index goes.", limit)
	}
	global := r.widened(*r.fixed.Index(index.Name), users)
	global.Local = false
	if r.IsRemote() {
		d.say("Other clients may read it consistently, and keyql cannot see them, so there is no fix.")
	} else if table := r.replaced(ctx, global); table != nil {
		r.compareKinds(ctx, d, r.on(r.fixed), r.on(table))
		if net := r.net(ctx, r.on(table)); net >= 0 {
			r.rebuild(ctx, d, table)
		} else {
			d.say("There is no fix, because the global one would cost %s a month more, with the reads.",
				capacity.Dollars(-net))
		}
	}
	r.report(ctx, d)
}

// writeCapacity asks whether a global index keeps up when the table's budget is spent in full.
func (r *review) writeCapacity(ctx context.Context, index *schema.Index) {
	used := r.Meter.Of(r.table.Name, index.Name)
	tableUnits := r.Meter.Of(r.table.Name, "").Write
	for _, local := range r.table.LocalIndexes() {
		tableUnits += r.Meter.Of(r.table.Name, local.Name).Write
	}
	if index.Throughput.OnDemand() || tableUnits == 0 {
		return
	}
	const mostPerWrite = 2 // a moved entry is written twice; any more was the backfill
	tableHas, indexHas := reachOf(r.table, "").Write, reachOf(r.table, index.Name).Write
	needed := min(used.Write/tableUnits, mostPerWrite) * float64(tableHas)
	if used.Throttled > 0 {
		needed = math.Ceil(needed)
	}
	raised := schema.Throughput{Read: index.Throughput.Read, Write: min(int64(math.Round(needed)), schema.MaxUnits)}
	if raised.Write <= indexHas {
		return
	}
	d := &draft{code: GSIWriteCapacity, index: index.Name}
	d.say(
		"Writes have taken %s WCU from %s for %s from the table's budget. "+
			"At the table's %d WCU it needs %d, but it has %d, so it throttles writes to the table.",
		units(used.Write), r.table.Owner(index), units(tableUnits), tableHas, raised.Write, indexHas,
	)
	if used.Throttled > 0 {
		d.say("It has throttled %s so far.", quote.Count(used.Throttled, "request"))
	}
	has := budgetsOf(r.fixed, index.Name).provisioned // an earlier fix may have raised it
	raised.Read = has.Read
	if table, err := r.fixed.WithThroughput(index.Name, raised); err == nil && raised.Write > has.Write {
		r.raiseTo(ctx, d, table)
	}
	r.report(ctx, d)
}
