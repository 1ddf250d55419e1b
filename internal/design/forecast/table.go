package forecast

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/design/cost"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/workload"
	"github.com/keyql/keyql/value"
)

// Table is a table's items, and the patterns that change them as time passes. It is not safe for concurrent use.
type Table struct {
	*schema.Table
	Sample   *cost.Sample
	Patterns []*workload.Pattern // those that use it
	Now      time.Time
	Assumed  Assumption
	Effort   int    // as for cost.Statistics
	Progress func() // if set, it is called whenever something is priced

	growth *growth
	known  map[float64]*cost.Statistics // by seconds from now
	first  *cost.Statistics             // of those
}

// Assumption says what table the items are a sample of. The zero Assumption means that they are the whole.
type Assumption struct {
	Items    float64
	Distinct map[string]float64 // how many values some attributes have
}

// With returns the table with other items and patterns, and all else the same.
func (t *Table) With(sample *cost.Sample, patterns []*workload.Pattern, effort int) *Table {
	return &Table{
		Table: t.Table, Sample: sample, Patterns: patterns, Now: t.Now, Assumed: t.Assumed, Effort: effort,
		Progress: t.Progress,
	}
}

// Count returns how many items the table has today. Without a sample, nothing is known of those that are assumed.
func (t *Table) Count() float64 {
	if len(t.Sample.Items()) == 0 {
		return 0
	}
	return cmp.Or(t.Assumed.Items, float64(len(t.Sample.Items())))
}

// today returns the statistics of the stored items, or of so many like them.
func (t *Table) today() *cost.Statistics {
	return &cost.Statistics{Cohorts: []*cost.Cohort{t.stored(t.Sample, t.Count())}, Effort: t.Effort}
}

func (t *Table) stored(sample *cost.Sample, count float64) *cost.Cohort {
	if len(sample.Items()) == 0 {
		count = 0
	}
	return &cost.Cohort{Sample: sample, Count: count, Distinct: func(attributes []string) float64 {
		if t.identifies(attributes) {
			return count
		}
		if len(attributes) == 1 {
			return t.Assumed.Distinct[attributes[0]]
		}
		return 0
	}}
}

// identifies reports whether no two items agree in all of some attributes.
func (t *Table) identifies(attributes []string) bool {
	lacking := func(a schema.Attribute) bool { return !slices.Contains(attributes, a.Name) }
	return !slices.ContainsFunc(t.Key.Attributes, lacking)
}

// After returns the statistics of the table once its patterns have run for so many seconds.
func (t *Table) After(ctx context.Context, seconds float64) (*cost.Statistics, error) {
	if t.growth == nil {
		g, err := t.newGrowth(ctx)
		if err != nil {
			return nil, err
		}
		t.growth, t.known = g, map[float64]*cost.Statistics{}
	}
	if t.growth.isStill() {
		seconds = 0
	}
	if t.known[seconds] == nil {
		statistics, err := t.growth.statistics(seconds)
		if err != nil {
			return nil, err
		}
		statistics.Earlier = t.first
		t.known[seconds], t.first = statistics, cmp.Or(t.first, statistics)
	}
	return t.known[seconds], nil
}

// Forget frees what has been priced on the table. It is worked out again if it is asked for.
func (t *Table) Forget() {
	clear(t.known)
	t.first = nil
	*t.Sample = *cost.NewSample(t.Sample.Items())
}

// Grows reports whether the patterns can add items.
func (t *Table) Grows() bool {
	return slices.ContainsFunc(t.Patterns, func(p *workload.Pattern) bool {
		return slices.ContainsFunc(
			p.Steps,
			func(s *workload.Step) bool { return s.Table == t.Name && s.Verb.Creates() },
		)
	})
}

// maxRemoteBytes is how much of a remote table is read, since that is paid for.
const maxRemoteBytes = 4 << 20

// Read returns a table's items: all of them, or the start of a remote table. Usage gets what that costs.
func Read(
	ctx context.Context,
	from backend.Backend,
	table *schema.Table,
	usage *capacity.Usage,
) (sample *cost.Sample, partial bool, err error) {
	request := backend.Read{Table: table, Consistent: !table.Live, Billing: backend.Free}
	var page backend.Page
	var items []value.Item
	for bytes := 0; ; {
		if err := cmp.Or(ctx.Err(), from.Read(ctx, &request, &page, usage)); err != nil {
			return nil, false, err
		}
		items = append(items, page.Items...)
		for _, item := range page.Items {
			bytes += len(item)
		}
		if more := request.Advance(&page); !more || table.Live && bytes >= maxRemoteBytes {
			return cost.NewSample(items), more, nil
		}
	}
}
