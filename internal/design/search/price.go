package search

import (
	"context"
	"math"
	"slices"

	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/design/forecast"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/workload"
)

// priceKey names a part of a design: an option's reads or, without an option, an index's upkeep.
type priceKey struct {
	option     *option
	index      *candidate
	projection string
}

// alone returns the definition with only one index added, or none.
func (e *explorer) alone(c *candidate, projection schema.Projection) schema.Definition {
	definition := onDemand(e.table)
	if c == nil {
		return definition
	}
	with, err := definition.WithIndex(c.index(trialName, projection))
	if err != nil { // the table's projected attributes are at their quota
		with, _ = definition.WithIndex(c.index(trialName, schema.Projection{All: true}))
	}
	return with
}

// onDemand returns a definition without the budgets that can be raised at any time.
func onDemand(definition schema.Definition) schema.Definition {
	definition = definition.Clone()
	definition.Throughput, definition.Options.Limits = schema.Throughput{}, schema.Limits{}
	for i := range definition.Indexes {
		definition.Indexes[i].Throughput, definition.Indexes[i].Limits = schema.Throughput{}, schema.Limits{}
	}
	return definition
}

func (c *candidate) derivedIfAny() []*Derived {
	if c == nil {
		return nil
	}
	return c.derived
}

// trial returns an option's lookup as a pattern of its own, which names the index that is being priced.
func (e *explorer) trial(table *forecast.Table, o *option) *workload.Pattern {
	pattern, step := o.in(table)
	path := pathOf(o.find)
	if o.index != nil {
		path = workload.Path{Index: trialName, Fetch: o.fetch}
	}
	return pattern.Only(e.rewritten(step, o.index.derivedIfAny(), path))
}

// writesOf returns a variant's writes, each as a pattern of its own, but for that of one lookup.
func (e *explorer) writesOf(table *forecast.Table, except *lookup) (patterns []*workload.Pattern) {
	for _, w := range e.writes {
		pattern, step := w.in(table)
		if except != nil && except.place == w.place {
			continue
		}
		if step.Find != nil {
			at := slices.IndexFunc(e.lookups, func(l *lookup) bool { return l.place == w.place })
			step = e.rewritten(step, nil, pathOf(e.lookups[at].find))
		}
		patterns = append(patterns, pattern.Only(step))
	}
	return patterns
}

// readPrice returns what an option's reads cost, if its index has a projection.
func (e *explorer) readPrice(ctx context.Context, o *option, projection schema.Projection) (score, error) {
	key := priceKey{o, o.index, projection.String()}
	if price, known := e.prices[key]; known {
		return price, nil
	}
	table := e.variant(o.index.derivedIfAny()).rough
	price, err := e.priceOfRead(ctx, table, e.alone(o.index, projection), e.trial(table, o))
	if err != nil {
		return score{}, err
	}
	if e.Unrated && o.promise {
		price.dollars += promiseWeight
	}
	e.prices[key] = price
	return price, nil
}

// priceOfRead judges a pattern of one lookup on a definition.
func (s *searcher) priceOfRead(
	ctx context.Context,
	table *forecast.Table,
	definition schema.Definition,
	pattern *workload.Pattern,
) (score, error) {
	if s.Unrated {
		bill, err := table.Bill(ctx, definition, pattern, s.Over.LastMoment())
		if err != nil {
			return score{}, err
		}
		return s.scoreOfRead(bill.Routes[0], bill.Read, bill.Matched), nil
	}
	month, bills, err := table.Month(ctx, definition, []*workload.Pattern{pattern}, s.Over)
	if err != nil {
		return score{}, err
	}
	return score{s.scoreOfRead(bills[0].Routes[0], 0, 0).faults, month.Reads}, nil
}

// Without rates, an index counts for 1, and these decide among as many indexes.
const (
	unsortedWeight  = 1e-2
	crowdedWeight   = 1e-3
	longKeyWeight   = 1e-4
	promiseWeight   = 1e-5
	readWeight      = 1e-6
	attributeWeight = 1e-8
)

// scoreOfRead judges a lookup by its route, apart from its price.
func (s *searcher) scoreOfRead(route access.Route, read, matched float64) (judged score) {
	scans := route.Method == access.Scan && route.Where != nil
	if scans && (s.Extend == nil || s.Unrated) {
		judged.faults++
	}
	if !s.Unrated {
		return judged
	}
	if scans || IsWasteful(read, matched) {
		judged.faults++
	}
	if !route.Sorted {
		judged.dollars += unsortedWeight
	}
	judged.dollars += readWeight * (math.Log1p(read) + float64(len(route.Filter.Split(expr.And)))/10)
	return judged
}

// IsWasteful reports whether a lookup reads far more items than it has a use for.
func IsWasteful(read, used float64) bool {
	const ratio, fewest = 5, 10
	return read >= max(fewest, ratio*used)
}

// upkeepPrice returns what an index adds to the writes and the storage.
func (e *explorer) upkeepPrice(ctx context.Context, c *candidate, projection schema.Projection) (score, error) {
	key := priceKey{nil, c, projection.String()}
	if price, known := e.prices[key]; known {
		return price, nil
	}
	if e.Unrated {
		e.prices[key] = score{dollars: e.weightOf(c.key)}
		return e.prices[key], nil
	}
	with, err := e.writesAndStorage(ctx, c, projection)
	e.prices[key] = score{dollars: max(0, with-e.base.dollars)}
	return e.prices[key], err
}

func (s *searcher) weightOf(key schema.Key) float64 {
	length := float64(len(key.Attributes))
	weight := 1 + longKeyWeight*max(0, length-2, float64(key.Partitions-1)) + attributeWeight*length
	if CrowdingOf(s.Table.Sample, key).IsCrowded() {
		weight += crowdedWeight
	}
	return weight
}

// priceBase works out what the table costs without a new index, and whether its writes alone make it hot.
func (e *explorer) priceBase(ctx context.Context) (err error) {
	if e.Unrated {
		return nil
	}
	if e.base.dollars, err = e.writesAndStorage(ctx, nil, schema.Projection{}); err != nil {
		return err
	}
	writes := func(table *forecast.Table) []*workload.Pattern {
		return slices.DeleteFunc(e.writesOf(table, nil), e.mayUseAnIndex)
	}
	loads, err := e.worst(ctx, e.variant(nil), onDemand(e.table), writes)
	if len(loads) > 0 && loads[0].Headroom < LeastHeadroom {
		e.base.faults++
	}
	return err
}

// mayUseAnIndex reports whether a write looks for its items otherwise than by the table's key.
func (e *explorer) mayUseAnIndex(write *workload.Pattern) bool {
	find := write.Steps[0].Find
	if find == nil {
		return false
	}
	route, err := access.Choose(&schema.Table{Definition: e.table}, find)
	return err != nil || route.Method != access.Get
}

func (e *explorer) writesAndStorage(ctx context.Context, c *candidate, projection schema.Projection) (float64, error) {
	table := e.variant(c.derivedIfAny()).rough
	month, _, err := table.Month(ctx, e.alone(c, projection), e.writesOf(table, nil), e.Over)
	return month.Writes + month.Storage, err
}

// overloadWith returns the load on what an option reads, under its own reads and all the writes.
// It returns nil if that has enough headroom.
func (e *explorer) overloadWith(ctx context.Context, o *option) (*forecast.Load, error) {
	if e.Unrated {
		return nil, nil
	}
	name := ""
	if o.index != nil {
		name = trialName
	}
	patterns := func(table *forecast.Table) []*workload.Pattern {
		return append(e.writesOf(table, o.lookup), e.trial(table, o))
	}
	loads, err := e.worst(ctx, e.variant(o.index.derivedIfAny()), e.alone(o.index, o.needs), patterns)
	if err != nil || loads == nil || forecast.LoadOn(loads, name).Headroom >= LeastHeadroom {
		return nil, err
	}
	return forecast.LoadOn(loads, name), nil
}

// worst returns the loads on a definition when they have least headroom, or nil if all of them surely have enough.
// The few calls of the rough table decide, unless a key is too near its limit for them to tell.
func (s *searcher) worst(
	ctx context.Context,
	v *variant,
	definition schema.Definition,
	patterns func(*forecast.Table) []*workload.Pattern,
) ([]forecast.Load, error) {
	const growthAfterLastMoment, doubt = 1.5, 1.6
	_, bills, err := v.rough.Month(ctx, definition, patterns(v.rough), s.Over)
	var all capacity.Units
	for _, bill := range bills {
		all.Read, all.Write = all.Read+bill.Units().Read, all.Write+bill.Units().Write
	}
	if onOneKey := min(capacity.PartitionReadUnits/all.Read, capacity.PartitionWriteUnits/all.Write); err != nil ||
		onOneKey >= growthAfterLastMoment*LeastHeadroom {
		return nil, err
	}

	// The month has had its moments priced already, so the last of them may spare pricing the horizon.
	loads, err := v.rough.Worst(ctx, definition, patterns(v.rough), s.Over.LastMoment())
	isNear := func(l forecast.Load) bool { return l.Headroom < growthAfterLastMoment*doubt*LeastHeadroom }
	if err != nil || !slices.ContainsFunc(loads, isNear) {
		return nil, err
	}
	loads, err = v.rough.Worst(ctx, definition, patterns(v.rough), s.Over.Seconds)
	inDoubt := func(l forecast.Load) bool {
		const enoughDraws = roughDraws / 2
		return l.Headroom < doubt*LeastHeadroom && l.LimitedBy == forecast.Partition && l.Hottest[0].Draws < enoughDraws
	}
	if err != nil || !slices.ContainsFunc(loads, inDoubt) {
		return loads, err
	}
	return v.full.Worst(ctx, definition, patterns(v.full), s.Over.Seconds)
}
