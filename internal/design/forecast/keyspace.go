package forecast

import (
	"cmp"
	"math"
	"slices"

	"github.com/keyql/keyql/internal/workload"
)

// keySpace is the flows that draw from one limited set of keys. It fills up, since a key has at most one item.
type keySpace struct {
	flows   []*flow
	spreads []workload.Spread // of each flow's keys
}

func addToSpace(spaces []*keySpace, f *flow, key workload.Spread) []*keySpace {
	at := slices.IndexFunc(spaces, func(s *keySpace) bool { return s.spreads[0].Template == key.Template })
	if at < 0 {
		at, spaces = len(spaces), append(spaces, &keySpace{})
	}
	spaces[at].flows, spaces[at].spreads = append(spaces[at].flows, f), append(spaces[at].spreads, key)
	return spaces
}

// keyRates is how often one key is written, by the kind of write, in a second.
type keyRates struct {
	created, replaced, deleted float64 // every REPLACE creates too
	refreshed                  float64 // those creations that also give an item that is there a new lifetime
	window                     float64 // the seconds for which a new item has been able to stay
}

func (s *keySpace) ratesOf(class workload.Class, windows []float64) (r keyRates) {
	for i, f := range s.flows {
		rate := f.rate * class.Chances[i]
		if f.Verb == workload.Delete {
			r.deleted += rate
			continue
		}
		r.created += rate
		r.window += rate * windows[i]
		if f.Verb != workload.Insert {
			r.refreshed += rate
		}
		if f.Verb == workload.Replace {
			r.replaced += rate
		}
	}
	if r.created > 0 {
		r.window /= r.created
	}
	return r
}

// filled returns the chance that a key which had no item has one after so many seconds: that its last write made one.
func (r keyRates) filled(seconds float64) float64 {
	if r.created == 0 {
		return 0
	}
	within := func(window float64) float64 {
		return r.created / (r.created + r.deleted) * -math.Expm1(-(r.created+r.deleted)*window)
	}
	const roundingError = 1e-9
	if r.refreshed > 0 || r.window >= seconds*(1-roundingError) {
		return within(r.window)
	}
	// An INSERT leaves an item as it is, so the key is by turns empty and taken for one lifetime.
	life := r.window
	if r.deleted > 0 {
		life = -math.Expm1(-r.deleted*life) / r.deleted
	}
	return min(within(seconds), r.created*life/(1+r.created*life))
}

// settle adds to a population what becomes of a key space in so many seconds.
func (g *growth) settle(s *keySpace, seconds float64, p *population) {
	classes, windows := workload.Classes(s.spreads...), make([]float64, len(s.flows))
	for i, f := range s.flows {
		windows[i] = f.window(seconds)
	}
	for c, taken := range g.takenAtFirst(s, classes) {
		class, r := classes[c], s.ratesOf(classes[c], windows)
		taken *= p.unexpired
		present := r.filled(seconds) + taken*math.Exp(-(r.created+r.deleted)*seconds)
		original := min(present, taken*math.Exp(-(r.replaced+r.deleted)*seconds))
		p.stored = max(0, p.stored-class.Values*(taken-original))

		for i, f := range s.flows {
			if f.Verb != workload.Delete && r.created > 0 {
				p.made[f] += class.Values * (present - original) * f.rate * class.Chances[i] / r.created
				p.overwrites[f.Step] += class.Values * class.Chances[i] * present
			}
		}
	}
}

// takenAtFirst returns the share of each class's keys that have an item today. The likeliest are taken to have one first.
func (g *growth) takenAtFirst(s *keySpace, classes []workload.Class) []float64 {
	// The flow with the most keys tells most about them.
	widest, most := 0, 0.0
	for i, spread := range s.spreads {
		if keys := spread.Distinct(math.MaxFloat32); keys > most {
			widest, most = i, keys
		}
	}
	order := make([]int, len(classes))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(
		order,
		func(a, b int) int { return cmp.Compare(classes[b].Chances[widest], classes[a].Chances[widest]) },
	)

	taken, items, chance := make([]float64, len(classes)), g.Count(), g.overlap(s.flows[widest], most)
	for _, c := range order {
		if class := classes[c]; class.Chances[widest] > 0 {
			keys := max(0, min(class.Values, items, chance/class.Chances[widest]))
			taken[c], items, chance = keys/class.Values, items-keys, chance-keys*class.Chances[widest]
		}
	}
	return taken
}

// overlap returns the chance that a call of a flow, which has so many keys, meets a stored item.
func (g *growth) overlap(f *flow, keys float64) float64 {
	if g.Assumed.Items > 0 && f.Verb != workload.Insert {
		return 1 // a sample has few of the table's keys, and this write is meant for those
	}
	if _, known := g.overlaps[f]; !known {
		met := 0.0
		for _, item := range f.items {
			if g.Sample.Has(g.Key, item) {
				met++
			}
		}
		// Chance makes the count uncertain. If it allows that all the items are among the keys, they surely are.
		drawn := float64(len(f.items))
		if all := drawn * min(1, g.Count()/keys); met > 0 && math.Abs(met-all) <= 3*math.Sqrt(all*(1-all/drawn)) {
			met = max(met, all)
		}
		g.overlaps[f] = met / drawn
	}
	return g.overlaps[f]
}
