package search

import (
	"cmp"
	"context"
	"slices"

	"github.com/keyql/keyql/internal/schema"
)

// The search for one key of the table stops at so many partial designs, or so many whole ones. A test lowers them.
var maxNodes, maxDesigns = 100_000, 1000

// newIndex is an index in the making, with the lookups that it serves.
type newIndex struct {
	*candidate
	projection    schema.Projection
	options       []*option
	upkeep, reads score
}

// explore finds the best designs that add indexes to a definition.
func (s *searcher) explore(ctx context.Context, table schema.Definition) (*explorer, error) {
	e := &explorer{searcher: s, table: table, prices: map[priceKey]score{}, wantsOne: s.Unrated}
	if err := e.priceBase(ctx); err != nil || s.leaders != nil && e.base.faults > s.leaders[0].score.faults {
		return e, err
	}
	if err := e.listOptions(ctx); err != nil {
		return nil, err
	}
	for i := range e.options {
		e.options[i] = e.undominated(e.options[i])
	}
	e.bounder = newBounder(e.candidates, e.options)
	return e, e.search(ctx)
}

func (e *explorer) search(ctx context.Context) error {
	if slices.ContainsFunc(e.options, func(options []*option) bool { return len(options) == 0 }) {
		return nil
	}
	// The dearest decisions come first, so that the bound soon cuts the rest short.
	slices.SortStableFunc(e.options, func(a, b []*option) int { return compareWholes(b[0], a[0]) })
	return cmp.Or(e.assign(ctx, &assignment{left: e.options, spent: e.base, bound: e.base}), ctx.Err())
}

// cheapestWithout returns the best design that does not divide the items in some way, or nil if there is none.
func (e *explorer) cheapestWithout(ctx context.Context, division string) (*Design, error) {
	other := &explorer{
		searcher: e.searcher, table: e.table, base: e.base, prices: e.prices, bounder: e.bounder, wantsOne: true,
	}
	for _, options := range e.options {
		other.options = append(other.options, slices.DeleteFunc(slices.Clone(options), func(o *option) bool {
			return o.division() == division
		}))
	}
	err := other.search(ctx)
	return other.best, err
}

// undominated leaves out the options whose reads cost more than their ceiling.
func (e *explorer) undominated(options []*option) []*option {
	slices.SortStableFunc(options, compareWholes)
	return slices.DeleteFunc(slices.Clone(options), func(o *option) bool {
		return o.index != nil && o.read.compare(e.ceiling(o, options)) > 0
	})
}

// whole returns the option's price if it has its index to itself.
func (o *option) whole() score { return o.read.plus(o.upkeep) }

func compareWholes(a, b *option) int { return a.whole().compare(b.whole()) }

// division returns the way in which the option's index divides the items, or "" for the table.
func (o *option) division() string {
	if o.index == nil {
		return ""
	}
	return divisionBy(o.index.key, o.index.derived)
}

// ceiling returns the most that an option's reads may cost, on an index that comes free, if it is to rival the best
// of some others with all its upkeep, or to stand in for that: as the alternative, or because that is refused.
func (e *explorer) ceiling(o *option, others []*option) score {
	if len(others) == 0 {
		return unbounded
	}
	best := slices.MinFunc(others, compareWholes)
	standsIn := func(other *option) bool {
		return other != best && (e.Extend != nil || other.division() != best.division())
	}
	rival := best.whole()
	rival.dollars *= 1 + uncertainty
	if !standsIn(o) {
		return rival
	}
	standIn := unbounded
	for _, other := range others {
		if standsIn(other) && other.whole().compare(standIn) < 0 {
			standIn = other.whole()
		}
	}
	return slices.MaxFunc([]score{rival, standIn}, score.compare)
}

// assignment is a design in the making: the ways to serve the first few lookups.
type assignment struct {
	chosen       []*newIndex
	byTable      []*option
	left         [][]*option // of the other lookups
	spent, bound score       // so far, and at least when it is whole
}

// mayMatter reports whether an assignment could lead to a finalist, or to the best design of this key,
// which may be the alternative.
func (e *explorer) mayMatter(a *assignment) bool {
	switch {
	case len(e.leaders) > 0 && a.bound.faults > e.leaders[0].score.faults:
		return false
	case e.best == nil || a.bound.compare(e.best.score) < 0:
		return true
	case e.wantsOne:
		return false
	}
	rivals := e.leaders[:rankOf(a.bound, e.leaders)]
	if len(rivals) < mostFinalists {
		return a.bound.isWithin(uncertainty, e.leaders[0].score)
	}
	const leeway = 0.01 // for the rough prices, which mostly err alike
	isAsSmall := func(d *Design) bool { return len(d.Table.Indexes) <= len(e.table.Indexes)+len(a.chosen) }
	return a.bound.isWithin(tolerance+leeway, e.leaders[0].score) && !slices.ContainsFunc(rivals, isAsSmall)
}

// rankOf returns how many of some designs, the best first, are at least as good as a score.
func rankOf(s score, designs []*Design) int {
	at, _ := slices.BinarySearchFunc(designs, s, func(d *Design, s score) int { return cmp.Or(d.score.compare(s), -1) })
	return at
}

// assign tries the ways to serve the lookups that are left.
func (e *explorer) assign(ctx context.Context, a *assignment) error {
	if !e.mayMatter(a) {
		return nil
	}
	if (e.leaders != nil || e.Extend != nil) && (e.nodes > maxNodes || e.designs > maxDesigns) {
		e.cutShort = true
		return nil
	}
	if len(a.left) == 0 {
		return e.consider(ctx, a)
	}
	next, err := e.successors(ctx, a)
	if err != nil {
		return err
	}
	slices.SortStableFunc(next, func(a, b *assignment) int { return a.bound.compare(b.bound) })
	for _, successor := range next {
		if err := cmp.Or(ctx.Err(), e.assign(ctx, successor)); err != nil {
			return err
		}
	}
	return nil
}

// successors returns an assignment with each way to serve its next lookup.
func (e *explorer) successors(ctx context.Context, a *assignment) (next []*assignment, err error) {
	for _, o := range a.left[0] {
		if o.index == nil {
			plain := *a
			plain.byTable, plain.spent = append(slices.Clip(a.byTable), o), a.spent.plus(o.read)
			next = append(next, e.advanced(plain))
			continue
		}
		for at, ix := range a.chosen {
			if ix.candidate != o.index {
				continue
			}
			// Pricing the wider index is most of the work, so first it is taken to cost no more than it must.
			atLeast := &newIndex{candidate: ix.candidate, reads: ix.reads.plus(o.read)}
			atLeast.upkeep.dollars = max(ix.upkeep.dollars, o.upkeep.dollars)
			if !e.mayMatter(e.withIndex(a, at, atLeast)) {
				continue
			}
			wider, err := e.joined(ctx, ix, o)
			if err != nil {
				return nil, err
			}
			next = append(next, e.withIndex(a, at, wider))
		}
		if e.hasRoomFor(a, o.index) {
			next = append(next, e.withIndex(a, len(a.chosen), &newIndex{o.index, o.needs, []*option{o}, o.upkeep, o.read}))
		}
	}
	return next, nil
}

// withIndex returns an assignment whose next lookup is served by an index, in place of a chosen one or after them all.
func (e *explorer) withIndex(a *assignment, at int, ix *newIndex) *assignment {
	next := *a
	next.chosen, next.spent = slices.Clone(a.chosen), a.spent.plus(ix.upkeep).plus(ix.reads)
	if at == len(a.chosen) {
		next.chosen = append(next.chosen, ix)
	} else {
		next.chosen[at], next.spent = ix, next.spent.minus(a.chosen[at].upkeep).minus(a.chosen[at].reads)
	}
	return e.advanced(next)
}

// advanced returns an assignment, whose next lookup has just been served, with the bound for the rest.
func (e *explorer) advanced(a assignment) *assignment {
	e.nodes++
	a.left = a.left[1:]
	a.bound = a.spent.plus(e.bounder.least(a.left, a.chosen))
	return &a
}

// joined returns an index that serves one more lookup.
func (e *explorer) joined(ctx context.Context, ix *newIndex, o *option) (wider *newIndex, err error) {
	wider = &newIndex{candidate: ix.candidate, options: append(slices.Clip(ix.options), o)}
	wider.projection = e.projectionOf(ix.candidate, slices.Concat(ix.projection.Include, o.needs.Include))
	if ix.projection.All || o.needs.All {
		wider.projection = schema.Projection{All: true}
	}
	if wider.upkeep, err = e.upkeepPrice(ctx, ix.candidate, wider.projection); err != nil {
		return nil, err
	}
	for _, member := range wider.options {
		read, err := e.readPrice(ctx, member, wider.projection)
		if err != nil {
			return nil, err
		}
		wider.reads = wider.reads.plus(score{member.read.faults, read.dollars})
	}
	return wider, nil
}

func (e *explorer) hasRoomFor(a *assignment, c *candidate) bool {
	count, quota := len(e.table.GlobalIndexes()), e.GlobalQuota
	if c.local {
		count, quota = len(e.table.LocalIndexes()), schema.LocalQuota
	}
	for _, ix := range a.chosen {
		if ix.local == c.local {
			count++
		}
	}
	return count < quota
}

// consider builds the design that has been assigned, and keeps it if it is among the best.
func (e *explorer) consider(ctx context.Context, a *assignment) error {
	for _, ix := range a.chosen {
		if ix.local && !slices.ContainsFunc(ix.options, func(o *option) bool { return o.find.Consistent }) {
			return nil
		}
	}
	e.designs++
	d := e.build(a)
	if d == nil || e.Allows != nil && !e.Allows(d.Table) {
		return nil
	}
	if err := e.findFaults(ctx, d); err != nil {
		return err
	}
	d.score = score{max(a.spent.faults, len(d.faults)), a.spent.dollars}
	if e.best == nil || d.score.compare(e.best.score) < 0 {
		e.best = d
	}
	e.leaders = e.finalists(slices.Insert(e.leaders, rankOf(d.score, e.leaders), d))
	return nil
}
