package forecast

import (
	"context"
	"math"
	"slices"
	"sort"

	"github.com/keyql/keyql/internal/design/cost"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/workload"
	"github.com/keyql/keyql/value"
)

const secondsInDay = 24 * 60 * 60

// growth works out how a table's items come and go.
type growth struct {
	*Table
	creators    []*flow
	deleters    []*flow // by key
	purged      float64 // items a second, by the deletes that look for theirs
	transitions []transition
	lifetimes   []float64 // of the stored items that expire, sorted
	tested      []string  // the attributes that some pattern has a condition on

	overlaps map[*flow]float64 // the share of each one's calls that have a stored key
}

func (t *Table) newGrowth(ctx context.Context) (*growth, error) {
	g := &growth{Table: t, overlaps: map[*flow]float64{}}
	for _, pattern := range t.Patterns {
		for _, step := range pattern.Steps {
			if step.Table != t.Name {
				continue
			}
			if err := g.add(ctx, pattern, step); err != nil {
				return nil, Blame(pattern, err)
			}
		}
	}
	if t.Options.TTL != "" {
		for _, item := range t.Sample.Items() {
			if lifetime := t.lifetime(item); !math.IsInf(lifetime, 1) {
				g.lifetimes = append(g.lifetimes, lifetime)
			}
		}
		slices.Sort(g.lifetimes)
	}
	return g, nil
}

func (g *growth) add(ctx context.Context, pattern *workload.Pattern, step *workload.Step) error {
	if step.Find != nil {
		g.tested = append(g.tested, step.Find.Where.Attributes()...)
	}
	if step.Verb == workload.Update {
		g.addTransition(pattern, step)
	}
	if !step.Verb.Creates() && step.Verb != workload.Delete {
		return nil
	}

	f, err := g.newFlow(pattern, step)
	switch {
	case err != nil:
		return err
	case len(f.items) > 0 && step.Verb == workload.Delete:
		g.deleters = append(g.deleters, f)
	case len(f.items) > 0:
		g.creators = append(g.creators, f)
	case step.Verb == workload.Delete:
		bill, err := cost.NewModel(g.Definition, g.today()).Price(ctx, pattern.Only(step))
		if err != nil {
			return err
		}
		g.purged += bill.Matched * pattern.Rate
	}
	return nil
}

func (g *growth) isStill() bool {
	return len(g.creators)+len(g.deleters)+len(g.transitions)+len(g.lifetimes) == 0 && g.purged == 0
}

// population is how many items there are at some time, by their origin.
type population struct {
	unexpired  float64 // the share of the stored items
	stored     float64
	made       map[*flow]float64
	overwrites map[*workload.Step]float64
}

func (g *growth) populationAfter(seconds float64) (*population, error) {
	p := &population{unexpired: 1, made: map[*flow]float64{}, overwrites: map[*workload.Step]float64{}}
	if len(g.lifetimes) > 0 && seconds > 0 {
		expired := sort.SearchFloat64s(g.lifetimes, math.Nextafter(seconds, math.Inf(1)))
		p.unexpired = 1 - float64(expired)/float64(len(g.Sample.Items()))
	}
	p.stored = g.Count() * p.unexpired

	spaces, fresh, err := g.keySpaces(seconds)
	if err != nil {
		return nil, err
	}
	deleted := g.purged
	for _, f := range g.deleters {
		if g.alwaysFinds(f, fresh) {
			deleted += f.rate
		} else {
			spaces = addToSpace(spaces, f, f.key)
		}
	}
	for _, space := range spaces {
		g.settle(space, seconds, p)
	}
	p.addFresh(fresh, deleted, seconds)
	return p, nil
}

// alwaysFinds reports whether every call of a delete is taken to remove an item, beside some flows of new keys.
// Nobody can write out the keys of items yet to be made, or of those that a sample lacks.
func (g *growth) alwaysFinds(deleter *flow, fresh []*flow) bool {
	return deleter.key.Fresh || len(fresh) > 0 || g.Assumed.Items > 0
}

// keySpaces divides the creators into those that draw from each set of keys, and those whose keys are always new.
func (g *growth) keySpaces(seconds float64) (spaces []*keySpace, fresh []*flow, err error) {
	key := schema.Names(g.Key.Attributes)
	for _, f := range g.creators {
		spread := f.key
		if window := f.window(seconds); !spread.Fresh && window > 0 && f.isTimed(key) {
			items, err := g.redrawn(f, window)
			if err != nil {
				return nil, nil, err
			}
			spread = spreadOf(f.Step, key, items)
		}
		if spread.Fresh {
			fresh = append(fresh, f)
		} else {
			spaces = addToSpace(spaces, f, spread)
		}
	}
	return spaces, fresh, nil
}

// addFresh adds the items of flows whose keys are always new, while so many a second are deleted.
func (p *population) addFresh(flows []*flow, deleted, seconds float64) {
	added := 0.0
	for _, f := range flows {
		added += f.rate
		p.overwrites[f.Step] = 0
	}
	if deleted >= added {
		left := max(0, 1-(deleted-added)*seconds/max(1, p.total()))
		p.stored *= left
		for f := range p.made {
			p.made[f] *= left
		}
		return
	}
	for _, f := range flows {
		window, left := f.window(seconds), 1-deleted/added
		if window < seconds && deleted > 0 {
			left = deleted / added / -math.Log(left) // an item that is deleted early would have expired anyway
		}
		p.made[f] = f.rate * window * left
	}
}

func (p *population) total() float64 {
	total := p.stored
	for _, count := range p.made {
		total += count
	}
	return total
}

// statistics describes the table after so many seconds. Times in items count back from now, as the patterns' do.
func (g *growth) statistics(seconds float64) (*cost.Statistics, error) {
	if seconds == 0 && g.Assumed.Items == 0 {
		return g.today(), nil
	}
	p, err := g.populationAfter(seconds)
	if err != nil {
		return nil, err
	}
	sample := g.Sample
	if p.unexpired < 1 {
		expired := func(item value.Item) bool { return g.lifetime(item) <= seconds }
		sample = cost.NewSample(slices.DeleteFunc(slices.Clone(sample.Items()), expired))
	}
	statistics, err := g.cohorts(p, sample, seconds, slices.Concat(g.tested, schema.Names(g.Key.Attributes)))
	if err == nil {
		g.applyTransitions(statistics, seconds)
	}
	return statistics, err
}

// cohorts gives a population its items. Where some attributes hold the time of a write, they get a spread of times.
func (g *growth) cohorts(
	p *population,
	stored *cost.Sample,
	seconds float64,
	timed []string,
) (*cost.Statistics, error) {
	statistics := &cost.Statistics{
		Cohorts:    []*cost.Cohort{g.stored(stored, p.stored)},
		Overwrites: p.overwrites,
		Effort:     g.Effort,
	}
	for _, f := range g.creators {
		count, window := p.made[f], 0.0
		if count <= 0 {
			continue
		}
		if f.isTimed(timed) {
			window = f.window(seconds)
		}
		sample, err := g.sampleOver(f, window)
		if err != nil {
			return nil, err
		}
		statistics.Cohorts = append(statistics.Cohorts, g.madeBy(f, sample, count, f.rate*f.window(seconds)))
	}
	return statistics, nil
}

// madeBy returns the cohort of the items that so many calls of a flow have left.
func (g *growth) madeBy(f *flow, sample *cost.Sample, count, calls float64) *cost.Cohort {
	return &cost.Cohort{Sample: sample, Count: count, Drawn: true, Distinct: func(attributes []string) float64 {
		if g.identifies(attributes) {
			return count
		}
		return min(count, spreadOf(f.Step, attributes, sample.Items()).Distinct(calls))
	}}
}
