package forecast

import (
	"math"
	"slices"

	"github.com/keyql/keyql/internal/design/cost"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/workload"
)

// transition is an update that moves items from one state to another: one that its own condition
// does not hold after, such as from 'open' to 'sent'. Any other leaves the table looking as it did.
type transition struct {
	*workload.Step
	rate  float64
	guard *expr.Condition // the tests of what it changes
}

func (g *growth) addTransition(pattern *workload.Pattern, step *workload.Step) {
	changed := step.Update.Projection().Attributes()
	guards := slices.DeleteFunc(slices.Clone(step.Find.Where.Split(expr.And)), func(test *expr.Condition) bool {
		return !slices.ContainsFunc(test.Attributes(), func(name string) bool { return slices.Contains(changed, name) })
	})
	builds := func(a expr.Action) bool {
		return a.Verb == expr.Add || a.Verb == expr.Set && a.Value.Form != expr.Literal
	}
	isCounter := slices.ContainsFunc(step.Update, func(a expr.Action) bool {
		return builds(a) && slices.Contains(expr.Join(expr.And, guards).Attributes(), a.Path.Attribute)
	})
	if len(guards) > 0 && !isCounter {
		g.transitions = append(g.transitions, transition{step, pattern.RateOf(step), expr.Join(expr.And, guards)})
	}
}

// applyTransitions moves as many items as the updates would have. The newest go first,
// so a table whose items are moved as fast as they are made keeps the states that it has today.
func (g *growth) applyTransitions(statistics *cost.Statistics, seconds float64) {
	for _, t := range g.transitions {
		left := t.rate * seconds
		for i := len(statistics.Cohorts) - 1; i >= 0 && left > 0; i-- {
			left -= t.move(statistics.Cohorts[i], left)
		}
	}
}

// move updates up to so many of a cohort's items, and returns how many.
func (t transition) move(cohort *cost.Cohort, most float64) float64 {
	items := cohort.Items()
	var ready []int
	for i, item := range items {
		if t.guard.Holds(item, t.Calls[i%len(t.Calls)].Args) {
			ready = append(ready, i)
		}
	}
	available := cohort.Count * float64(len(ready)) / float64(max(1, len(items)))
	if available == 0 {
		return 0
	}

	share, moved := min(1, most/available), slices.Clone(items)
	for n, i := range ready {
		if math.Round(share*float64(n+1)) == math.Round(share*float64(n)) {
			continue
		}
		if after, err := t.Apply(&t.Calls[i%len(t.Calls)], items[i]); err == nil {
			moved[i] = after
		}
	}
	changed, distinct := t.Update.Projection().Attributes(), cohort.Distinct
	cohort.Sample = cohort.Changed(moved, changed)
	cohort.Distinct = func(attributes []string) float64 {
		if cohort.Drawn &&
			slices.ContainsFunc(attributes, func(name string) bool { return slices.Contains(changed, name) }) {
			return 0 // the pattern that made the items no longer tells
		}
		return distinct(attributes)
	}
	return share * available
}
