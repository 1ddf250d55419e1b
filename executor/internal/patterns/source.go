package patterns

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/design/cost"
	"github.com/keyql/keyql/internal/design/forecast"
	"github.com/keyql/keyql/internal/engine"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/internal/workload"
)

// Source is what a statement about patterns works from.
type Source struct {
	Engine   *engine.Engine
	Set      *Set
	Select   Selector
	Prices   capacity.Prices
	Horizon  time.Duration   // how far ahead ADVISE and DESIGN look
	Samples  int             // how many calls of each pattern are drawn
	Usage    *capacity.Usage // gets what a remote back end charges for a look at its items
	Progress func(report.Progress)
}

// workload draws the patterns, and reads the tables that they use.
func (s Source) workload(ctx context.Context) (*forecast.Workload, error) {
	if s.Engine.IsRemote() {
		return nil, s.refuseSampling(ctx)
	}
	w := &forecast.Workload{
		Prices:          s.Prices,
		CollectionLimit: s.Engine.Simulation().CollectionLimit,
		Samples:         s.Samples,
	}
	now, definitions := s.Engine.Now(), s.Set.All()
	byTable := map[string][]*workload.Pattern{}
	for i, definition := range definitions {
		s.Progress(report.Progress{Task: "drawing the patterns' calls", Done: int64(i), Total: int64(len(definitions))})
		pattern, err := s.draw(ctx, definition, now, s.Samples, 0)
		if err != nil {
			return nil, err
		}
		w.Patterns = append(w.Patterns, pattern)
		for _, name := range pattern.Tables() {
			byTable[name] = append(byTable[name], pattern)
		}
	}

	for _, name := range slices.Sorted(maps.Keys(byTable)) {
		table := &forecast.Table{Patterns: byTable[name], Now: now, Assumed: s.Set.Assumed(name), Effort: cost.FullEffort}
		var err error
		if table.Table, err = s.Engine.Describe(ctx, name); err != nil {
			return nil, err
		}
		if table.Sample, _, err = forecast.Read(ctx, s.Engine, table.Table, s.Usage); err != nil {
			return nil, err
		}
		w.Tables = append(w.Tables, table)
	}
	return w, nil
}

// workloadIfAny returns nil unless there are patterns, and they can be drawn.
func (s Source) workloadIfAny(ctx context.Context) (*forecast.Workload, error) {
	if s.Engine.IsRemote() || len(s.Set.All()) == 0 {
		return nil, nil
	}
	return s.workload(ctx)
}

func (s Source) refuseSampling(ctx context.Context) error {
	table := "my_table"
	if names, err := s.Engine.Tables(ctx); err == nil && len(names) == 1 {
		table = quote.Name(names[0])
	}
	return diag.New(diag.Unsupported, "sampling patterns on DynamoDB would spend real units").
		WithHint(`copy a sample to the embedded store. Here:
SHOW CREATE TABLE %s;
EXPORT (SELECT * FROM %[1]s LIMIT 10000) TO 'sample.ddbjson';
then, in keyql without --aws or --endpoint-url, that CREATE TABLE, your patterns, and:
IMPORT INTO %[1]s FROM 'sample.ddbjson';`, table)
}

// period returns the time that ADVISE and DESIGN price.
func (s Source) period() forecast.Period {
	return forecast.Period{Seconds: s.Horizon.Seconds(), Prices: s.Prices}
}
