package search

import (
	"cmp"
	"context"
	"slices"

	"github.com/keyql/keyql/internal/schema"
)

// The search for one key of the table stops at so many partial designs, or so many whole ones.
const (
	maxNodes   = 200_000
	maxDesigns = 1000
)

// newIndex is an index in the making, with the lookups that it serves.
type newIndex struct {
	*candidate
	projection schema.Projection
	options    []*option
	price      score // of its upkeep and their reads
}

// explore finds the best designs that add indexes to a definition.
func (s *searcher) explore(ctx context.Context, table schema.Definition) (*explorer, error) {
	e := &explorer{searcher: s, table: table, prices: map[priceKey]score{}, wantsOne: s.Unrated}
	if err := e.priceBase(ctx); err != nil || e.base.faults > s.leader.faults {
		return e, err
	}
	if err := e.listOptions(ctx); err != nil {
		return nil, err
	}
	for i := range e.options {
		e.options[i] = e.undominated(e.options[i])
		for _, c := range e.candidates {
			if slices.ContainsFunc(e.options[i], func(o *option) bool { return o.index == c }) {
				c.serves++
			}
		}
	}
	return e, e.search(ctx)
}

func (e *explorer) search(ctx context.Context) error {
	if slices.ContainsFunc(e.options, func(options []*option) bool { return len(options) == 0 }) {
		return nil
	}
	// The dearest decisions come first, so that the bound soon cuts the rest short.
	slices.SortStableFunc(e.options, func(a, b []*option) int { return e.least(b).compare(e.least(a)) })
	return cmp.Or(e.assign(ctx, e.options, e.base), ctx.Err())
}

// cheapestWithout returns the best design that does not divide the items in some way, or nil if there is none.
func (e *explorer) cheapestWithout(ctx context.Context, division string) (*Design, error) {
	other := &explorer{searcher: e.searcher, table: e.table, base: e.base, prices: e.prices, wantsOne: true}
	for _, options := range e.options {
		other.options = append(other.options, slices.DeleteFunc(slices.Clone(options), func(o *option) bool {
			return o.division() == division
		}))
	}
	if err := other.search(ctx); err != nil || len(other.found) == 0 {
		return nil, err
	}
	return other.found[0], nil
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

// least returns a score that no way to serve a lookup beats, given the indexes chosen so far.
func (e *explorer) least(options []*option) score {
	least := unbounded
	for _, o := range options {
		price := o.read
		if o.index != nil &&
			!slices.ContainsFunc(e.chosen, func(ix *newIndex) bool { return ix.candidate == o.index }) {
			price.dollars += o.upkeep.dollars / float64(o.index.serves)
		}
		if price.compare(least) < 0 {
			least = price
		}
	}
	return least
}

// mayMatter reports whether the indexes chosen so far, at some score or a worse one, could lead to a finalist
// or to the best design of this key, which may be the alternative.
func (e *explorer) mayMatter(bound score) bool {
	rivals := e.found[:e.rankOf(bound)]
	switch {
	case bound.faults > e.leader.faults:
		return false
	case len(rivals) == 0:
		return true
	case e.wantsOne || !bound.isWithin(uncertainty, e.leader):
		return false
	}
	isAsSmall := func(d *Design) bool { return len(d.Table.Indexes) <= len(e.table.Indexes)+len(e.chosen) }
	return len(rivals) < mostFinalists || !slices.ContainsFunc(rivals, isAsSmall)
}

// rankOf returns how many of the designs that were found are at least as good as a score.
func (e *explorer) rankOf(s score) int {
	at, _ := slices.BinarySearchFunc(e.found, s, func(d *Design, s score) int { return cmp.Or(d.score.compare(s), -1) })
	return at
}

// move is one way to serve the next lookup.
type move struct {
	*option
	at    int // of the chosen index that it joins, or past them for a new one
	index *newIndex
	total score
}

// assign tries the ways to serve the lookups that are left, given what those before them cost.
func (e *explorer) assign(ctx context.Context, left [][]*option, spent score) error {
	bound := spent
	for _, options := range left {
		bound = bound.plus(e.least(options))
	}
	if e.nodes++; !e.mayMatter(bound) {
		return nil
	}
	if (e.leader != unbounded || e.Extend != nil) && (e.nodes > maxNodes || e.designs > maxDesigns) {
		e.cutShort = true
		return nil
	}
	if len(left) == 0 {
		return e.consider(ctx, spent)
	}

	moves, err := e.moves(ctx, left[0], spent)
	if err != nil {
		return err
	}
	chosen, byTable := e.chosen, e.byTable
	for _, m := range moves {
		e.chosen, e.byTable = chosen, byTable
		switch {
		case m.index == nil:
			e.byTable = append(slices.Clip(byTable), m.option)
		case m.at == len(chosen):
			e.chosen = append(slices.Clip(chosen), m.index)
		default:
			e.chosen = slices.Replace(slices.Clone(chosen), m.at, m.at+1, m.index)
		}
		if err := cmp.Or(ctx.Err(), e.assign(ctx, left[1:], m.total)); err != nil {
			return err
		}
	}
	e.chosen, e.byTable = chosen, byTable
	return nil
}

// moves returns the ways to serve a lookup next, the most promising first.
func (e *explorer) moves(ctx context.Context, options []*option, spent score) (moves []move, err error) {
	for _, o := range options {
		if o.index == nil {
			moves = append(moves, move{option: o, total: spent.plus(o.read)})
			continue
		}
		for at, ix := range e.chosen {
			if ix.candidate != o.index {
				continue
			}
			wider, err := e.joined(ctx, ix, o)
			if err != nil {
				return nil, err
			}
			total := spent.plus(wider.price).plus(score{-ix.price.faults, -ix.price.dollars})
			moves = append(moves, move{o, at, wider, total})
		}
		if e.hasRoomFor(o.index) {
			own := &newIndex{o.index, o.needs, []*option{o}, o.read.plus(o.upkeep)}
			moves = append(moves, move{o, len(e.chosen), own, spent.plus(own.price)})
		}
	}
	promise := func(m move) score {
		if m.index != nil && m.at == len(e.chosen) { // later lookups may share its upkeep
			m.total.dollars -= m.upkeep.dollars * (1 - 1/float64(m.option.index.serves))
		}
		return m.total
	}
	slices.SortStableFunc(moves, func(a, b move) int { return promise(a).compare(promise(b)) })
	return moves, nil
}

// joined returns an index that serves one more lookup.
func (e *explorer) joined(ctx context.Context, ix *newIndex, o *option) (wider *newIndex, err error) {
	wider = &newIndex{candidate: ix.candidate, options: append(slices.Clip(ix.options), o)}
	wider.projection = e.projectionOf(ix.candidate, slices.Concat(ix.projection.Include, o.needs.Include))
	if ix.projection.All || o.needs.All {
		wider.projection = schema.Projection{All: true}
	}
	if wider.price, err = e.upkeepPrice(ctx, ix.candidate, wider.projection); err != nil {
		return nil, err
	}
	for _, member := range wider.options {
		read, err := e.readPrice(ctx, member, wider.projection)
		if err != nil {
			return nil, err
		}
		wider.price = wider.price.plus(score{member.read.faults, read.dollars})
	}
	return wider, nil
}

func (e *explorer) hasRoomFor(c *candidate) bool {
	count, quota := len(e.table.GlobalIndexes()), e.GlobalQuota
	if c.local {
		count, quota = len(e.table.LocalIndexes()), schema.LocalQuota
	}
	for _, ix := range e.chosen {
		if ix.local == c.local {
			count++
		}
	}
	return count < quota
}

// consider builds the design that has been assigned, and keeps it if it is among the best.
func (e *explorer) consider(ctx context.Context, estimate score) error {
	for _, ix := range e.chosen {
		if ix.local && !slices.ContainsFunc(ix.options, func(o *option) bool { return o.find.Consistent }) {
			return nil
		}
	}
	e.designs++
	d := e.build()
	if d == nil || e.Allows != nil && !e.Allows(d.Table) {
		return nil
	}
	if err := e.findFaults(ctx, d); err != nil {
		return err
	}
	d.score = score{max(estimate.faults, len(d.faults)), estimate.dollars}
	e.found = e.finalists(slices.Insert(e.found, e.rankOf(d.score), d))
	if d.score.compare(e.leader) < 0 {
		e.leader = d.score
	}
	return nil
}
