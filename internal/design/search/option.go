package search

import (
	"context"
	"math"
	"slices"

	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/design/cost"
	"github.com/keyql/keyql/internal/design/forecast"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/workload"
)

// candidate is an index that a design might have, whatever its projection.
type candidate struct {
	key     schema.Key
	local   bool
	derived []*Derived
	levels  span // the upkeeps of its options, in the bounder
}

// option is a way to serve a lookup.
type option struct {
	*lookup
	index   *candidate        // nil for the table, or for an index that stays anyway
	needs   schema.Projection // of that index
	fetch   bool
	promise bool // whether it takes KEYS TOGETHER to be sure of every row

	sorted, filters bool // what its route does

	read, upkeep score          // with just what it needs projected
	level        int            // of that upkeep, in the bounder
	overload     *forecast.Load // on its index, if its reads and all the writes leave too little headroom
}

// explorer searches the designs that add indexes to one definition.
type explorer struct {
	*searcher
	table      schema.Definition
	candidates []*candidate
	options    [][]*option // for each lookup
	base       score       // of the writes and the storage, without a new index
	prices     map[priceKey]score
	wantsOne   bool // whether only the best design matters

	bounder        *bounder
	best           *Design // so far
	nodes, designs int
}

// trialName is the name of an index that is priced by itself.
const trialName = "\x00trial"

func (e *explorer) listOptions(ctx context.Context) error {
	for _, l := range e.lookups {
		e.addCandidates(l)
	}
	e.options = make([][]*option, len(e.lookups))
	for i, l := range e.lookups {
		o, err := e.tableOption(ctx, l)
		if err != nil {
			return err
		}
		if o != nil {
			e.options[i] = []*option{o}
		}
	}
	for tried := 0; tried < len(e.candidates); { // a hot one adds its sharded twin
		untried := e.candidates[tried:]
		tried = len(e.candidates)
		for i, l := range e.lookups {
			if err := e.addOptions(ctx, &e.options[i], l, untried); err != nil {
				return err
			}
		}
	}
	return nil
}

// addOptions prices the ways in which some indexes can serve a lookup. The likeliest go first,
// so that a call or two show of most others that they cost too much.
func (e *explorer) addOptions(ctx context.Context, options *[]*option, l *lookup, candidates []*candidate) error {
	var untried []*option
	for _, c := range candidates {
		untried = append(untried, e.optionsOn(l, c)...)
	}
	priced := slices.Clone(*options)
	for _, o := range slices.SortedStableFunc(slices.Values(untried), compareProspects) {
		if hopeless, err := e.isHopeless(ctx, o, priced); err != nil {
			return err
		} else if hopeless {
			continue
		}
		if err := e.price(ctx, o); err != nil {
			return err
		}
		priced = append(priced, o)
	}
	for _, o := range priced[len(*options):] {
		// Shards only add to its price, so they are for a lookup that nothing serves soundly for less.
		isBetter := func(other *option) bool { return other.whole().compare(score{0, o.whole().dollars}) <= 0 }
		if o.wantsShards() && !slices.ContainsFunc(priced, isBetter) {
			e.addSharded(o.index, o.overload.Headroom)
		}
	}
	*options = append(*options, slices.DeleteFunc(untried, func(o *option) bool { return !slices.Contains(priced, o) })...)
	return nil
}

// wantsShards reports whether only a hot partition overloads the option's index. Shards are no cure for its quota.
func (o *option) wantsShards() bool {
	return o.overload != nil && o.overload.ApartFromPartitions().Headroom >= LeastHeadroom
}

// compareProspects puts first the option whose key does more of the work.
func compareProspects(a, b *option) int {
	flaws := func(o *option) (count int) {
		for _, flawed := range []bool{o.fetch, o.filters, !o.sorted} {
			if flawed {
				count++
			}
		}
		return count
	}
	return flaws(a) - flaws(b)
}

// isHopeless reports whether undominated would leave an option out, beside some that have their prices.
func (e *explorer) isHopeless(ctx context.Context, o *option, priced []*option) (bool, error) {
	most := e.ceiling(o, priced)
	if e.Unrated || most.faults > 1 {
		return false, nil
	}
	if most.faults == 1 {
		// It must surely have a fault too. Past this, the index and the table cannot both stay within their quotas.
		const tooMany = 2 * capacity.TableQuota / LeastHeadroom
		most.dollars = max(most.dollars, e.Over.Prices.OnDemandMonth(capacity.Units{Read: tooMany}))
	}
	table := e.variant(o.index.derived).rough
	return table.ReadsExceed(ctx, e.alone(o.index, o.needs), e.trial(table, o), e.Over, most.dollars)
}

// price gives an option on an index its prices.
func (e *explorer) price(ctx context.Context, o *option) (err error) {
	if o.read, err = e.readPrice(ctx, o, o.needs); err != nil {
		return err
	}
	if o.upkeep, err = e.upkeepPrice(ctx, o.index, o.needs); err != nil {
		return err
	}
	if o.overload, err = e.overloadWith(ctx, o); o.overload != nil {
		o.read.faults++
	}
	return err
}

func (e *explorer) addCandidates(l *lookup) {
	if !e.isOpen(l) {
		return
	}
	for _, key := range e.keysFor(l) {
		e.addCandidate(&candidate{key: key, local: l.find.Consistent})
	}
	for _, d := range l.marks {
		a := e.attributesOf(l, l.find, l.Calls[0].Args)
		isMarked := func(other schema.Attribute) bool { return other.Name == d.of }
		a.equal, a.bounded = slices.DeleteFunc(a.equal, isMarked), slices.DeleteFunc(a.bounded, isMarked)
		a.equal = append(a.equal[:min(len(a.equal), mostOfAKind-1)], d.attribute())
		for _, key := range a.keys() {
			if key.Has(d.Name) {
				e.addCandidate(&candidate{key: key, local: l.find.Consistent, derived: []*Derived{d}})
			}
		}
	}
}

// addCandidate leaves out an index that the table may not have, or that would refuse a write or a lookup.
func (e *explorer) addCandidate(c *candidate) {
	known := func(other *candidate) bool { return other.local == c.local && other.key.Equal(c.key) }
	if slices.ContainsFunc(e.candidates, known) || c.local && c.key.Equal(e.table.Key) {
		return
	}
	table, err := e.table.WithIndex(c.index(trialName, schema.Projection{}))
	if err != nil {
		return
	}
	stored, written := e.fit(e.variant(c.derived), c.key)
	// Whoever extends a table is told which item stands in a local index's way.
	losesItems := c.local && e.Extend == nil && stored.Mistyped+stored.Missized > 0
	if losesItems || stored.Mistyped > 0 && stored.Entries == 0 ||
		written.Mistyped+written.Missized > 0 && e.refusesAWrite(&table) {
		return
	}
	isRefused := func(l *lookup) bool { return !l.find.Pinned() && !e.comparesRightly(l, c.key) }
	if !slices.ContainsFunc(e.lookups, isRefused) {
		e.candidates = append(e.candidates, c)
	}
}

// refusesAWrite reports whether a definition's keys rule out a value that some write stores.
func (s *searcher) refusesAWrite(table *schema.Definition) bool {
	isRefused := func(c cost.Change) bool { return c.After != "" && table.CheckItem(c.Before, c.After) != nil }
	return slices.ContainsFunc(s.writes, func(w *write) bool { return slices.ContainsFunc(w.changes, isRefused) })
}

func (c *candidate) index(name string, projection schema.Projection) schema.Index {
	return schema.Index{Name: name, Local: c.local, Key: c.key, Projection: projection}
}

// tableOption returns the option of adding no index for a lookup, or nil if it would then get other rows.
func (e *explorer) tableOption(ctx context.Context, l *lookup) (*option, error) {
	route, err := access.Choose(&schema.Table{Definition: e.table}, l.find)
	if err != nil || !l.accepts(route) {
		return nil, nil //nolint:nilerr // an option that is refused is no option
	}
	o := &option{lookup: l}
	if o.read, err = e.readPrice(ctx, o, schema.Projection{}); err != nil || o.read.faults+e.base.faults > 0 {
		return o, err
	}
	if o.overload, err = e.overloadWith(ctx, o); o.overload != nil {
		o.read.faults++
	}
	return o, err
}

// optionsOn returns the ways in which an index can serve a lookup: with all that it needs, and by fetching the items.
func (e *explorer) optionsOn(l *lookup, c *candidate) []*option {
	covering := e.coveringOption(l, c)
	if covering == nil {
		return nil
	}
	options := []*option{covering}
	// An entry that holds what is tested saves fetches, but one without it is not written when that changes.
	for _, needs := range []schema.Projection{e.projectionOf(c, l.find.Where.Attributes()), {}} {
		if e.Extend == nil && !sameProjection(needs, options[len(options)-1].needs) {
			fetching := *covering
			fetching.fetch, fetching.needs = true, needs
			options = append(options, &fetching)
		}
	}
	return options
}

// coveringOption returns nil unless the planner would take the index for the lookup, were it the only way.
func (e *explorer) coveringOption(l *lookup, c *candidate) *option {
	if !e.isOpen(l) || l.find.Consistent && !c.local || !e.hasMarksOf(l, c) {
		return nil
	}
	if l.order != "" && slices.ContainsFunc(c.derived, isShard) {
		return nil // without an ORDER BY, the shards' rows are not merged
	}
	find := e.rewritten(l.Step, c.derived, workload.Path{}).Find
	stored, written := e.fit(e.variant(c.derived), c.key)
	for _, promise := range []bool{false, true} {
		if promise && stored.Incomplete+written.Incomplete > 0 {
			break
		}
		ix := c.index(trialName, schema.Projection{All: true})
		ix.KeysTogether = promise
		table := &schema.Table{Definition: e.table}
		table.Indexes = []schema.Index{ix}
		table.SetStateOf(trialName, schema.IndexState{Mistyped: stored.Mistyped > 0, Missized: stored.Missized > 0})
		if route, ok := access.Through(table, find, &table.Indexes[0]); ok && l.accepts(route) {
			o := &option{lookup: l, index: c, promise: promise, needs: schema.Projection{All: true}}
			o.sorted, o.filters = route.Sorted, route.Filter != nil
			if !find.NeedsAll {
				o.needs = e.projectionOf(c, slices.Concat(find.Needs, find.Where.Attributes()))
			}
			return o
		}
	}
	return nil
}

// hasMarksOf reports whether the lookup asks only for items that a sparse index has.
func (e *explorer) hasMarksOf(l *lookup, c *candidate) bool {
	return !slices.ContainsFunc(c.derived, func(d *Derived) bool { return !isShard(d) && !slices.Contains(l.marks, d) })
}

// projectionOf returns the narrowest projection with which an index holds some attributes.
func (e *explorer) projectionOf(c *candidate, attributes []string) schema.Projection {
	include := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(attributes))), func(name string) bool {
		return e.table.Key.Has(name) || c.key.Has(name)
	})
	if len(include) > schema.IncludeQuota {
		return schema.Projection{All: true}
	}
	return schema.Projection{Include: include}
}

func sameProjection(a, b schema.Projection) bool {
	return a.All == b.All && slices.Equal(a.Include, b.Include)
}

// addSharded adds a twin of a hot index, with enough shards to cool it if its traffic spreads over them.
func (e *explorer) addSharded(c *candidate, headroom float64) {
	const mostShards, unevenness = 96, 1.35 // an IN takes up to 100 values
	if c.local || e.Unrated || slices.ContainsFunc(c.derived, isShard) {
		return
	}
	shards := math.Ceil(unevenness * LeastHeadroom / headroom)
	if shards > mostShards {
		return
	}
	if d := e.shardFor(c.key, int(shards)); d != nil {
		key := schema.Key{
			Attributes: slices.Insert(slices.Clone(c.key.Attributes), c.key.Partitions, d.attribute()),
			Partitions: c.key.Partitions + 1,
		}
		e.addCandidate(&candidate{key: key, derived: append(slices.Clone(c.derived), d)})
	}
}
