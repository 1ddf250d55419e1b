package advisor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/design/cost"
	"github.com/keyql/keyql/internal/design/forecast"
	"github.com/keyql/keyql/internal/design/search"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/internal/workload"
	"github.com/keyql/keyql/value"
)

// readItems gets the table's items, and what the patterns do to them.
func (r *review) readItems(ctx context.Context, usage *capacity.Usage) (err error) {
	if r.priced() {
		r.items = r.Rated.Table(r.table.Name)
	}
	if r.items == nil {
		r.items = &forecast.Table{Table: r.table, Now: r.Now(), Effort: cost.FullEffort}
		if r.items.Sample, r.partial, err = forecast.Read(ctx, r.Engine, r.table, usage); err != nil {
			return err
		}
	}
	r.items.Progress = func() { r.Progress(r.table.Name) }
	r.present = r.items
	if r.today, err = r.items.After(ctx, 0); err != nil {
		return err
	}
	_, bills, err := r.items.Month(ctx, r.table.Definition, r.items.Patterns, forecast.Period{})
	for _, bill := range bills {
		r.changes = append(r.changes, bill.Changes...)
	}
	return err
}

func (r *review) model(table *schema.Table) *cost.Model {
	return cost.NewModel(table.Definition, r.today)
}

// modelAfter returns a state's model once its patterns have run for so many seconds.
func (r *review) modelAfter(ctx context.Context, s state, seconds float64) *cost.Model {
	statistics, err := s.items.After(ctx, seconds)
	if err != nil { // ADVISE has been stopped
		statistics = r.today
	}
	return cost.NewModel(s.Definition, statistics)
}

// halfway returns the time at which a steadily growing table has its mean size.
func (r *review) halfway() float64 { return r.Over.Seconds / 2 }

// grows reports whether the figures for that time are not today's.
func (r *review) grows() bool { return r.halfway() > 0 && r.present.Grows() }

func (r *review) meanSize(ctx context.Context, s state, index *schema.Index) cost.Size {
	return r.modelAfter(ctx, s, r.halfway()).Size(index)
}

// entries counts an index's entries, for a person.
func (r *review) entries(size cost.Size) string {
	text := quote.Count(int(size.Items), "entry")
	if r.partial {
		text += " in a sample of " + quote.Count(len(r.items.Sample.Items()), "item")
	}
	if r.grows() {
		text += " halfway to the horizon"
	}
	return text
}

// unitsPerWrite returns what an index of a size adds to writing one of its items.
func unitsPerWrite(size cost.Size) float64 {
	return capacity.WriteUnits(int(size.Bytes / max(1, size.Items)))
}

func (d *draft) sayCrowding(index *schema.Index, c search.Crowding) {
	if c.IsCrowded() {
		d.say("Beware: its partition key, %s, has %s, and %.100s holds %.0f%% of the entries. "+
			"If writes spread likewise, the index stops at %.0f WCU a second, and throttles the table.",
			quote.Names(schema.Names(index.Key.Partition())), quote.Count(c.Values, "value"),
			c.Fullest, 100*c.Share, capacity.PartitionWriteUnits/c.Share)
	}
}

// misread tells of an attribute that the route tests, and that the items have only in another type or letter case.
func (r *review) misread(rt route) string {
	equalities, ranges := rt.keyable()
	for _, a := range slices.Concat(equalities, ranges) {
		if slices.ContainsFunc(
			r.items.Sample.Items(),
			func(item value.Item) bool { return item.Get(a.Name).Kind() == a.Kind },
		) {
			continue
		}
		has := func(item value.Item) bool { return item.Get(a.Name).Kind().Ordered() }
		if i := slices.IndexFunc(r.items.Sample.Items(), has); i >= 0 {
			stored := r.items.Sample.Items()[i].Get(a.Name)
			return fmt.Sprintf(
				"It compares %s with a %s, but the items hold a %s such as %.40s, so that test is never true. "+
					"Change the value, or store the other type, as IMPORT does with COLUMNS.",
				quote.Name(a.Name),
				a.Kind,
				stored.Kind(),
				stored,
			)
		}
		if stored := r.otherCaseOf(a.Name); stored != "" {
			return fmt.Sprintf(
				"It tests %s, but the items have %s. Names are case-sensitive, so that test is never true.",
				quote.Name(a.Name),
				quote.Name(stored),
			)
		}
	}
	return ""
}

// otherCaseOf returns an attribute of the items that differs from the name only by case, or "".
func (r *review) otherCaseOf(name string) string {
	for _, stored := range r.items.Sample.Attributes() {
		if stored != name && strings.EqualFold(stored, name) {
			return stored
		}
	}
	return ""
}

// spread returns calls that a query has not had: its values, for partitions from the smallest to the largest.
func (r *review) spread(q *query) (calls []workload.Call) {
	const steps = 8
	if q.now.Method == access.Scan || q.now.Method == access.Get {
		return nil
	}
	bound := q.now.Table.KeyOf(q.now.Index).Partition()
	type partition struct {
		key   value.Value
		items []value.Item
	}
	var bySize []partition
	for key, items := range r.items.Sample.Groups([]string{bound[0].Name}) {
		bySize = append(bySize, partition{key, items})
	}
	slices.SortFunc(bySize, func(a, b partition) int {
		if len(a.items) != len(b.items) {
			return len(a.items) - len(b.items)
		}
		return value.Compare(a.key, b.key)
	})
	count := min(steps, len(bySize))
	for step := range count {
		items := bySize[step*(len(bySize)-1)/max(1, count-1)].items
		all, _ := q.now.keyable()
		calls = append(calls, q.like(items[0], bound), q.like(items[len(items)/2], all))
	}
	return calls
}

// like returns the query's run with an item's values where it sets these attributes equal.
func (q *query) like(item value.Item, attributes []schema.Attribute) workload.Call {
	run := q.Calls[0]
	run.Args = slices.Clone(run.Args)
	for test := range q.Find.Where.Tests() {
		test = test.KeyTest()
		if test == nil || !test.IsEquality() {
			continue
		}
		name := test.Operands[0].Path.Attribute
		if v := item.Get(name); !v.Missing() && v.Kind() == schema.KindOf(attributes, name) {
			run.Args[test.Operands[1].Slot] = v
		}
	}
	return run
}
