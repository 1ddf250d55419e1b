package patterns

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/keyql/keyql/internal/design/forecast"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/internal/workload"
	"github.com/keyql/keyql/value"
)

// assumptionOf returns what ASSUME last said of a table.
func (s *Set) assumptionOf(table string) forecast.Assumption {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.assumed[table]
}

func (s *Set) assume(table string, assumption forecast.Assumption) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.assumed == nil {
		s.assumed = map[string]forecast.Assumption{}
	}
	s.assumed[table] = assumption
}

// Assume runs ASSUME. It warns of what the items at hand do not bear out.
func (s Source) Assume(ctx context.Context, p *plan.Assume) (warnings []string, err error) {
	if s.Engine.IsRemote() {
		return nil, s.refuseSampling(ctx)
	}
	sample, _, err := forecast.Read(ctx, s.Engine, p.Table, s.Usage)
	if err != nil {
		return nil, err
	}
	s.Set.assume(p.Table.Name, forecast.Assumption{Items: p.Items, Distinct: p.Distinct})

	table, items := quote.Name(p.Table.Name), len(sample.Items())
	if items == 0 {
		return []string{table + " has no items to be the sample, so it is forecast as empty until you load some"}, nil
	}
	if float64(items) > p.Items {
		warnings = append(warnings, fmt.Sprintf("%s already has more: %s", table, quote.Count(items, "item")))
	}
	for _, name := range slices.Sorted(maps.Keys(p.Distinct)) {
		values := 0
		for range sample.Groups([]string{name}) {
			values++
		}
		if float64(values) > p.Distinct[name] {
			warnings = append(warnings, fmt.Sprintf("%s already has %s in %s, and forecasts count them all",
				quote.Name(name), quote.Count(values, "value"), table))
		}
		if values == 0 && !s.isInAPattern(ctx, p.Table.Name, name) {
			warnings = append(warnings,
				fmt.Sprintf("no item or pattern of %s has %s; check its spelling", table, quote.Name(name)))
		}
	}
	return warnings, nil
}

// isInAPattern reports whether a pattern tests or stores an attribute of a table.
func (s Source) isInAPattern(ctx context.Context, table, attribute string) bool {
	has := func(item value.Item) bool { return !item.Get(attribute).Missing() }
	names := func(step *workload.Step) bool {
		return step.Table == table && (slices.ContainsFunc(step.Calls[0].Items, has) ||
			slices.Contains(step.Update.Projection().Attributes(), attribute) ||
			step.Find != nil && slices.Contains(step.Find.Where.Attributes(), attribute))
	}
	return slices.ContainsFunc(s.Set.All(), func(definition Definition) bool {
		pattern, err := s.draw(ctx, definition, s.Engine.Now(), 1, 0)
		return err == nil && slices.ContainsFunc(pattern.Steps, names) // a forecast reports a broken pattern
	})
}
