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
	now := s.Engine.Now()
	var err error
	if w.Patterns, err = s.drawPatterns(ctx, now); err != nil {
		return nil, err
	}
	byTable := map[string][]*workload.Pattern{}
	for _, pattern := range w.Patterns {
		for _, name := range pattern.Tables() {
			byTable[name] = append(byTable[name], pattern)
		}
	}

	names := slices.Sorted(maps.Keys(byTable))
	w.Tables = make([]*forecast.Table, len(names))
	show := func(i int) { s.Progress(report.Progress{Task: "reading " + quote.Name(names[i])}) }
	err = inParallel("reading a table", len(names), show, func(i int, progress func()) (err error) {
		progress()
		w.Tables[i], err = s.readTable(ctx, names[i], byTable[names[i]], now)
		return err
	})
	return w, err
}

// readTable reads a table of the embedded store, which is free.
func (s Source) readTable(
	ctx context.Context, name string, patterns []*workload.Pattern, now time.Time,
) (table *forecast.Table, err error) {
	table = &forecast.Table{Patterns: patterns, Now: now, Assumed: s.Set.assumptionOf(name), Effort: cost.FullEffort}
	if table.Table, err = s.Engine.Describe(ctx, name); err != nil {
		return nil, err
	}
	table.Sample, _, err = forecast.Read(ctx, s.Engine, table.Table, new(capacity.Usage))
	return table, err
}

func (s Source) drawPatterns(ctx context.Context, now time.Time) ([]*workload.Pattern, error) {
	const task = "drawing the patterns' calls"
	definitions := s.Set.All()
	patterns := make([]*workload.Pattern, len(definitions))
	show := func(i int) { s.Progress(report.Progress{Task: task, Done: int64(i), Total: int64(len(patterns))}) }
	err := inParallel(task, len(patterns), show, func(i int, progress func()) (err error) {
		progress()
		patterns[i], err = s.draw(ctx, definitions[i], now, s.Samples, 0)
		return err
	})
	return patterns, err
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
