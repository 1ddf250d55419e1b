package forecast

import (
	"math"
	"slices"
	"time"

	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/design/cost"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/workload"
	"github.com/keyql/keyql/value"
)

// flow is a step that adds items to a table, or takes them out.
type flow struct {
	*workload.Step
	pattern *workload.Pattern
	rate    float64      // items a second
	items   []value.Item // that its calls would make; for a DELETE, their keys
	key     workload.Spread
	// lifetimes are the seconds until each of those items expires, which may be infinite.
	lifetimes []float64

	samples map[float64]*cost.Sample // by the window that they were drawn over
}

func (t *Table) newFlow(pattern *workload.Pattern, step *workload.Step) (*flow, error) {
	f := &flow{Step: step, pattern: pattern, samples: map[float64]*cost.Sample{}}
	var err error
	if f.items, err = t.itemsOf(step); err != nil {
		return nil, err
	}
	f.rate = float64(len(f.items)) * pattern.DrawRate()
	for _, item := range f.items {
		f.lifetimes = append(f.lifetimes, t.lifetime(item))
	}
	f.key = spreadOf(step, schema.Names(t.Key.Attributes), f.items)
	if step.Verb == workload.Insert && pattern.Draws == 1 && pattern.Redraw == nil {
		f.key.Fresh = true // it could work only once with that key, so the key is an example
	}
	return f, nil
}

// itemsOf returns what each draw of a step would store in an empty table. For a DELETE by key it returns the keys.
func (t *Table) itemsOf(step *workload.Step) (items []value.Item, err error) {
	var route access.Route
	if step.Find != nil {
		if route, err = access.Choose(t.Table, step.Find); err != nil || route.Method != access.Get {
			return nil, err
		}
	}
	for i := range step.Calls {
		call := &step.Calls[i]
		made := call.Items
		if step.Find != nil {
			if made, err = t.madeByKey(step, call, &route); err != nil {
				return nil, err
			}
		}
		items = append(items, slices.Repeat(made, call.Times)...)
	}
	return items, nil
}

func (t *Table) madeByKey(
	step *workload.Step,
	call *workload.Call,
	route *access.Route,
) (made []value.Item, err error) {
	ranges, err := route.Ranges(nil, call.Args)
	for _, keys := range ranges {
		item := t.Key.Item(keys.Equal)
		if step.Verb == workload.Upsert {
			if item, err = step.Apply(call, item); err != nil {
				return nil, nil //nolint:nilerr // it works only on an item that is there, so it makes none
			}
		}
		made = append(made, item)
	}
	return made, err
}

// lifetime returns the seconds from now until an item expires.
func (t *Table) lifetime(item value.Item) float64 {
	expiry, expires := t.Options.ExpiryOf(item)
	if t.Options.HasExpired(item, t.Now) {
		return 0
	}
	left := expiry - float64(t.Now.Unix())
	if !expires || left < 0 { // DynamoDB ignores a time that is too long ago
		return math.Inf(1)
	}
	return left
}

// window returns for how many of the last seconds the flow's items are still there, on average.
func (f *flow) window(seconds float64) (mean float64) {
	for _, lifetime := range f.lifetimes {
		mean += min(seconds, lifetime)
	}
	return mean / float64(len(f.lifetimes))
}

// spreadOf returns how some attributes are drawn together. What the step does not say is judged from the items.
func spreadOf(step *workload.Step, attributes []string, items []value.Item) workload.Spread {
	parts := make([]workload.Spread, len(attributes))
	for i, name := range attributes {
		var known bool
		if parts[i], known = step.Spreads[name]; known {
			continue
		}
		drawn := make([]value.Value, len(items))
		for j, item := range items {
			drawn[j] = item.Get(name)
		}
		distinct := cost.EstimateDistinct(drawn)
		if parts[i].Fresh = math.IsInf(distinct, 1); !parts[i].Fresh {
			parts[i] = workload.Spread{
				Template: "?",
				Axes:     []workload.Axis{{Low: 1, High: int64(math.Round(distinct))}},
			}
		}
	}
	return workload.Join(parts...)
}

// isTimed reports whether one of some attributes may hold the time of the call.
func (f *flow) isTimed(attributes []string) bool {
	return f.pattern.Redraw != nil && slices.ContainsFunc(attributes, func(name string) bool {
		_, known := f.Spreads[name]
		return !known && !f.items[0].Get(name).Missing()
	})
}

// sampleOver returns items like those that the flow has stored in the last so many seconds, or just now for 0.
func (t *Table) sampleOver(f *flow, window float64) (*cost.Sample, error) {
	if f.samples[window] != nil {
		return f.samples[window], nil
	}
	items := f.items
	if window > 0 {
		var err error
		if items, err = t.redrawn(f, window); err != nil {
			return nil, err
		}
	}
	seen := map[value.Item]bool{}
	f.samples[window] = cost.NewSample(slices.DeleteFunc(slices.Clone(items), func(item value.Item) bool {
		key := t.Key.Of(item)
		repeated := seen[key]
		seen[key] = true
		return repeated
	}))
	return f.samples[window], nil
}

func (t *Table) redrawn(f *flow, window float64) ([]value.Item, error) {
	const longest = 50 * 365 * secondsInDay // further back, a time would precede 1970
	pattern, err := f.pattern.Redraw(time.Duration(min(window, longest) * float64(time.Second)))
	if err != nil {
		return nil, err
	}
	if at := slices.Index(f.pattern.Steps, f.Step); len(pattern.Steps) == len(f.pattern.Steps) {
		return t.itemsOf(pattern.Steps[at])
	}
	return f.items, nil
}
