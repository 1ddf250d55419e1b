// Package search finds the cheapest sound design of a table for its items and patterns.
//
// For each key that the table could have, it lists the ways to serve each lookup: by the table, or by an index
// on what the lookup tests. Package cost prices each on a few of the patterns' calls. Branch and bound then
// finds the cheapest assignments, and those few are priced on all the calls.
package search

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/keyql/keyql/internal/design/forecast"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/workload"
)

// LeastHeadroom is how many times the rates of a sound design can grow.
const LeastHeadroom = 2

// tolerance is the share by which a design may cost more than the cheapest, and win for being simpler.
const tolerance = 0.02

// Problem is a table to design.
type Problem struct {
	Table           *forecast.Table
	Over            forecast.Period
	CollectionLimit int64
	GlobalQuota     int

	// Extend, if set, is a definition to which the search may only add indexes. A scan is then judged by its price alone.
	Extend *schema.Definition
	// Serve is the steps that those indexes may be for. Any USING clause of theirs must change no row, as it is dropped.
	Serve []*workload.Step
	// Allows, if set, may refuse a design for the sake of statements that are not among the table's patterns.
	Allows func(*schema.Table) bool
	// Unrated says that the rates are mere counts, so nothing has a price. The search then adds the fewest indexes
	// that end every scan and waste. It goes with Extend.
	Unrated bool
}

// Result is what a search found.
type Result struct {
	Present     *Design
	Best        *Design // which is Present if that is the choice
	Alternative *Design // the next best with other partition keys, if there is one
	Unserved    []Unserved
	CutShort    bool    // whether there were too many designs to try them all
	Move        float64 // dollars to copy the items, if Best needs a new table

	problem  Problem
	searcher *searcher
}

// searcher holds what one search has worked out.
type searcher struct {
	Problem
	lookups  []*lookup
	writes   []*write
	derived  map[string]*Derived // by name
	variants map[string]*variant
	steps    map[stepKey]*workload.Step
	leaders  []*Design // the finalists so far, the best first
	cutShort bool
}

// Run searches. The table's patterns must all run on it as it is, or as Extend has it.
func Run(ctx context.Context, problem Problem) (*Result, error) {
	s := &searcher{
		Problem: problem,
		derived: map[string]*Derived{}, variants: map[string]*variant{}, steps: map[stepKey]*workload.Step{},
	}
	if err := s.readPatterns(ctx); err != nil {
		return nil, err
	}
	present := s.present()
	if err := s.assess(ctx, present); err != nil {
		return nil, err
	}

	tables, err := s.tables(ctx, present)
	if err != nil {
		return nil, err
	}
	var explorers []*explorer
	for _, table := range tables {
		e, err := s.explore(ctx, table)
		if err != nil {
			return nil, err
		}
		explorers = append(explorers, e)
	}

	result := &Result{Present: present, problem: problem, searcher: s}
	if result.Best, err = s.choose(ctx, present, s.leaders); err != nil {
		return nil, err
	}
	for s.Extend == nil {
		other, err := s.alternative(ctx, result.Best, explorers)
		if err != nil {
			return nil, err
		}
		if other == nil || result.Best.score.isWithin(tolerance, other.score) {
			result.Alternative = other
			break
		}
		// Where a search was cut short, that for the alternative may find a better design.
		if result.Best, err = s.choose(ctx, present, []*Design{other}); err != nil {
			return nil, err
		}
	}
	result.Unserved, result.CutShort = s.unserved(result.Best), s.cutShort
	if best := result.Best; best.needsNewTable(s.start()) {
		result.Move = best.contents.CopyCost(best.Table.Definition, s.Over.Prices)
	}
	if s.Extend == nil {
		s.forget()
	}
	return result, nil
}

// forget frees what the search has worked out. Its result would keep all that while other tables are searched.
func (s *searcher) forget() {
	for _, v := range s.variants {
		v.full.Forget()
	}
	clear(s.variants)
	clear(s.derived)
	s.leaders = nil
}

// start returns the definition that the patterns run on today.
func (s *searcher) start() schema.Definition {
	if s.Extend != nil {
		return *s.Extend
	}
	return s.Table.Definition
}

// choose prices the most promising designs in full, and returns the simplest of those that cost about the least.
func (s *searcher) choose(ctx context.Context, present *Design, finalists []*Design) (*Design, error) {
	designs := []*Design{present}
	for _, design := range finalists {
		for _, d := range s.withPresentIndexes(design) {
			if err := s.assess(ctx, d); err != nil {
				return nil, err
			}
			if !d.isThrottled(s.start()) || s.Extend == nil {
				designs = append(designs, d)
			}
		}
	}

	least := slices.MinFunc(designs, func(a, b *Design) int { return a.score.compare(b.score) }).score
	designs = slices.DeleteFunc(designs, func(d *Design) bool { return !d.score.isWithin(s.tolerance(), least) })
	best := slices.MinFunc(designs, func(a, b *Design) int { return cmp.Or(s.compareSimplicity(a, b), a.compareCosts(b)) })
	if s.Extend != nil {
		return best, nil
	}
	best, err := s.provisioned(ctx, best)
	if err != nil {
		return nil, err
	}
	if best.distanceFrom(s.start()) == 0 && best.Table.Equal(present.Table.Definition) {
		return present, s.measureHeadroom(ctx, present)
	}
	return best, s.measureHeadroom(ctx, best)
}

func (s *searcher) tolerance() float64 {
	if s.Unrated {
		return 0
	}
	return tolerance
}

const mostFinalists = 4

// finalists returns those of some designs, the best first, that may win once they are priced in full:
// the cheapest few, and any that is simpler than all the cheaper ones.
func (s *searcher) finalists(found []*Design) (kept []*Design) {
	for _, d := range found {
		isAsSimple := func(cheaper *Design) bool { return s.compareSimplicity(cheaper, d) <= 0 }
		if d.score.isWithin(uncertainty, found[0].score) &&
			(len(kept) < mostFinalists || !slices.ContainsFunc(kept, isAsSimple)) {
			kept = append(kept, d)
		}
	}
	return kept
}

// compareSimplicity puts first the design with fewer indexes, and then the one nearer to the present one.
func (s *searcher) compareSimplicity(a, b *Design) int {
	return cmp.Or(len(a.Table.Indexes)-len(b.Table.Indexes), a.distanceFrom(s.start())-b.distanceFrom(s.start()))
}

// alternative returns the cheapest real alternative to the best design, if it is as sound.
func (s *searcher) alternative(ctx context.Context, best *Design, explorers []*explorer) (*Design, error) {
	var found []*Design
	for _, e := range explorers {
		if e.best == nil {
			continue
		}
		found = append(found, e.best)
		if e.best.isAlternativeTo(best) {
			continue
		}
		for _, division := range best.divisions()[1:] {
			d, err := e.cheapestWithout(ctx, division)
			if err != nil {
				return nil, err
			}
			found = append(found, d)
		}
	}
	found = slices.DeleteFunc(found, func(d *Design) bool { return d == nil || !d.isAlternativeTo(best) })
	if len(found) == 0 {
		return nil, nil
	}
	d := slices.MinFunc(found, func(a, b *Design) int { return a.score.compare(b.score) })
	if err := s.assess(ctx, d); err != nil || d.score.faults > best.score.faults {
		return nil, err
	}
	return d, nil
}

// score is how bad a design, or a part of one, is.
type score struct {
	faults  int // the conditions of a sound design that it breaks
	dollars float64
}

// unbounded is worse than any score.
var unbounded = score{faults: math.MaxInt}

func (s score) plus(more score) score { return score{s.faults + more.faults, s.dollars + more.dollars} }

func (s score) minus(less score) score {
	return score{s.faults - less.faults, s.dollars - less.dollars}
}

func (s score) compare(other score) int {
	return cmp.Or(cmp.Compare(s.faults, other.faults), cmp.Compare(s.dollars, other.dollars))
}

// isWithin reports whether the score is no worse than another, but for a share more dollars.
func (s score) isWithin(share float64, other score) bool {
	other.dollars *= 1 + share
	return s.compare(other) <= 0
}
