package search

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/keyql/keyql/internal/schema"
)

// The search for one key of the table stops at so many partial designs, or so many whole ones.
const (
	maxNodes   = 200_000
	maxDesigns = 1000
)

// mostKept is how many designs of one key are remembered.
const mostKept = 12

// newIndex is an index in the making, with the lookups that it serves.
type newIndex struct {
	*candidate
	projection schema.Projection
	options    []*option
	price      score // of its upkeep and their reads
}

// explore returns the best designs that add indexes to a definition.
func (s *searcher) explore(ctx context.Context, table schema.Definition) ([]*Design, error) {
	e := &explorer{searcher: s, table: table, prices: map[priceKey]score{}}
	if !s.Unrated {
		var err error
		if e.base.dollars, err = e.writesAndStorage(ctx, nil, schema.Projection{}); err != nil {
			return nil, err
		}
	}
	if err := e.listOptions(ctx); err != nil {
		return nil, err
	}
	for i := range e.options {
		if e.options[i] = undominated(e.options[i]); len(e.options[i]) == 0 {
			return nil, nil
		}
		for _, c := range e.candidates {
			if slices.ContainsFunc(e.options[i], func(o *option) bool { return o.index == c }) {
				c.serves++
			}
		}
	}
	// The dearest decisions come first, so that the bound soon cuts the rest short.
	slices.SortStableFunc(e.options, func(a, b []*option) int { return e.least(b).compare(e.least(a)) })
	return e.found, cmp.Or(e.assign(ctx, e.options, e.base), ctx.Err())
}

// undominated leaves out the options that cost more, even on an index that comes free, than another with all its upkeep.
func undominated(options []*option) []*option {
	slices.SortStableFunc(options, func(a, b *option) int { return a.whole().compare(b.whole()) })
	if len(options) < 2 {
		return options
	}
	most := ceiling(options)
	return slices.DeleteFunc(options, func(o *option) bool { return o.index != nil && o.read.compare(most) > 0 })
}

// whole returns the option's price if it has its index to itself.
func (o *option) whole() score { return o.read.plus(o.upkeep) }

// ceiling returns the most that an option's reads may cost if it is to rival the best of two or more,
// or be the alternative to it.
func ceiling(options []*option) score {
	wholes := make([]score, len(options))
	for i, o := range options {
		wholes[i] = o.whole()
	}
	slices.SortFunc(wholes, score.compare)
	wholes[0].dollars *= 1 + uncertainty
	return slices.MaxFunc(wholes[:2], score.compare)
}

// least returns a score that no way to serve a lookup beats, given the indexes chosen so far.
func (e *explorer) least(options []*option) score {
	least := score{faults: math.MaxInt}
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

// mayMatter reports whether a design of some score could be the choice, or the alternative to it.
func (e *explorer) mayMatter(s score) bool {
	if len(e.found) == 0 {
		return true
	}
	if e.Unrated {
		return s.compare(e.found[0].score) < 0
	}
	best := e.found[0].score
	if other := e.alternative(); other >= 0 {
		return s.isWithin(uncertainty, best) || s.compare(e.found[other].score) < 0
	}
	return s.isWithin(uncertainty, best) || s.faults <= best.faults && e.designs < mostKept
}

// alternative returns where the best alternative to the first design stands, or -1.
func (e *explorer) alternative() int {
	return slices.IndexFunc(e.found, func(d *Design) bool { return d.isAlternativeTo(e.found[0]) })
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
	if (len(e.found) > 0 || e.Extend != nil) && (e.nodes > maxNodes || e.designs > maxDesigns) {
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
	at, _ := slices.BinarySearchFunc(e.found, d, func(a, b *Design) int { return cmp.Or(a.score.compare(b.score), -1) })
	e.found = slices.Insert(e.found, at, d)
	if len(e.found) > mostKept {
		e.found = e.withoutLeastUseful()
	}
	return nil
}

// withoutLeastUseful drops the dearest design that is neither the best with so few indexes nor the alternative.
func (e *explorer) withoutLeastUseful() []*Design {
	alternative := e.alternative()
	for i := len(e.found) - 1; i > 0; i-- {
		asSmall := func(d *Design) bool { return len(d.Table.Indexes) <= len(e.found[i].Table.Indexes) }
		if i != alternative && slices.ContainsFunc(e.found[:i], asSmall) {
			return slices.Delete(e.found, i, i+1)
		}
	}
	return e.found
}
