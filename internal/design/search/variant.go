package search

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/design/cost"
	"github.com/keyql/keyql/internal/design/forecast"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/workload"
	"github.com/keyql/keyql/value"
)

// The search tries each part of a design on so few calls, and lets each step examine so few items.
const (
	roughDraws  = 96
	roughEffort = 3000
)

// uncertainty is how far the price of a design on those few calls may be from that on all, and the tolerance besides.
const uncertainty = 0.06

// variant is the table with some derived attributes in its items, and with writes that keep them.
type variant struct {
	full, rough *forecast.Table
	written     *cost.Sample // what the writes leave
}

func (s *searcher) variant(derived []*Derived) *variant {
	derived = distinct(derived)
	var name string
	for _, d := range derived {
		name += d.Name + "\x00"
	}
	if known := s.variants[name]; known != nil {
		return known
	}

	v := &variant{full: s.Table}
	if len(derived) > 0 {
		v.full = s.tableWith(derived)
	}
	rough := make([]*workload.Pattern, len(v.full.Patterns))
	for i, pattern := range v.full.Patterns {
		rough[i] = pattern.Thinned(roughDraws)
	}
	v.rough = v.full.With(v.full.Sample, rough, roughEffort)

	var written []value.Item
	for _, w := range s.writes {
		for _, change := range w.changes {
			if change.After != "" && change.After != change.Before {
				written = append(written, change.After)
			}
		}
	}
	v.written = cost.NewSample(withAll(derived, written))
	s.variants[name] = v
	return v
}

func distinct(derived []*Derived) []*Derived {
	byName := func(a, b *Derived) int { return strings.Compare(a.Name, b.Name) }
	return slices.Compact(slices.SortedFunc(slices.Values(derived), byName))
}

func (s *searcher) tableWith(derived []*Derived) *forecast.Table {
	patterns := make([]*workload.Pattern, len(s.Table.Patterns))
	for i, pattern := range s.Table.Patterns {
		patterns[i] = keeping(derived, pattern, i)
	}
	others, last := derived[:len(derived)-1], derived[len(derived)-1]
	if last.column == nil {
		for i, item := range s.Table.Sample.Items() {
			last.column = append(last.column, last.valueIn(item, i))
		}
	}
	sample := s.variant(others).full.Sample.With(last.Name, last.column)
	table := s.Table.With(sample, patterns, s.Table.Effort)
	table.Assumed.Distinct = map[string]float64{}
	maps.Copy(table.Assumed.Distinct, s.Table.Assumed.Distinct)
	for _, d := range derived {
		table.Assumed.Distinct[d.Name] = float64(len(d.values()))
	}
	return table
}

func withAll(derived []*Derived, items []value.Item) []value.Item {
	items = slices.Clone(items)
	for _, d := range derived {
		for i, item := range items {
			items[i] = d.added(item, i)
		}
	}
	return items
}

// keeping returns the nth pattern with writes that keep some derived attributes.
func keeping(derived []*Derived, pattern *workload.Pattern, n int) *workload.Pattern {
	changed := *pattern
	changed.Steps = slices.Clone(pattern.Steps)
	for _, d := range derived {
		if d.Shards > 0 && changed.Draws == 1 &&
			slices.ContainsFunc(slices.Collect(maps.Keys(d.upkeep)), func(at place) bool { return at.pattern == n }) {
			changed = *changed.Repeated(d.Shards) // it now draws a shard
		}
		for i, step := range changed.Steps {
			if work := d.upkeep[place{n, i}]; work != 0 {
				changed.Steps[i] = d.keptBy(step, work)
			}
		}
	}
	if pattern.Redraw != nil {
		changed.Redraw = func(window time.Duration) (*workload.Pattern, error) {
			again, err := pattern.Redraw(window)
			if err != nil {
				return nil, err
			}
			return keeping(derived, again, n), nil
		}
	}
	return &changed
}

// keptBy returns a write that also keeps the attribute.
func (d *Derived) keptBy(step *workload.Step, work upkeep) *workload.Step {
	if step.Find == nil {
		changed := new(*step)
		changed.Calls = slices.Clone(step.Calls)
		for i := range changed.Calls {
			changed.Calls[i].Items = []value.Item{d.added(step.Calls[i].Items[0], i)}
		}
		return changed
	}

	action := expr.Action{
		Verb:  expr.Set,
		Path:  expr.Path{Attribute: d.Name},
		Value: expr.Operand{Slot: len(step.Calls[0].Args)},
	}
	if work == remove {
		action.Verb = expr.Remove
	}
	changed := step.WithArgs(func(call int) []value.Value {
		if d.Shards > 0 {
			return []value.Value{d.shardOf(call)}
		}
		return []value.Value{mark}
	})
	changed.Update = append(slices.Clone(step.Update), action)
	return changed
}

// stepKey is how a lookup reads on some design.
type stepKey struct {
	step  *workload.Step
	tests string
	path  workload.Path
}

// rewritten returns a lookup's step with tests of derived attributes, and by a path. It is always
// the same pointer, since package cost remembers what it has priced by that.
func (s *searcher) rewritten(step *workload.Step, derived []*Derived, path workload.Path) *workload.Step {
	if len(derived) == 0 && path == pathOf(step.Find) {
		return step
	}
	key := stepKey{step: step, path: path}
	for _, d := range derived {
		key.tests += d.Name + "\x00"
	}
	if s.steps[key] != nil {
		return s.steps[key]
	}

	changed, find := new(*step), *step.Find
	find.Primary, find.Index, find.Fetch, find.Scans = path.Primary, path.Index, path.Fetch, false
	for _, d := range derived {
		find.Where = expr.Join(expr.And, []*expr.Condition{find.Where, d.test(len(changed.Calls[0].Args))})
		values := d.values()
		changed = changed.WithArgs(func(int) []value.Value { return values })
	}
	changed.Find = &find
	s.steps[key] = changed
	return changed
}

func pathOf(find *access.Pattern) workload.Path {
	return workload.Path{Primary: find.Primary, Index: find.Index, Fetch: find.Fetch}
}
