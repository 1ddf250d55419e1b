package advisor

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/engine"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// remoteSampleBytes is how much of a remote table is read, since that is paid for.
const remoteSampleBytes = 4 << 20

// sample is a table's items: all of them, or the start of a remote table.
type sample struct {
	items   []value.Item
	partial bool
	groups  map[string]map[value.Value][]value.Item // by an attribute and its value, as far as they were asked for
}

func takeSample(ctx context.Context, from *engine.Engine, table *schema.Table, usage *capacity.Usage) (*sample, error) {
	remote := from.IsRemote()
	s := &sample{groups: map[string]map[value.Value][]value.Item{}}
	bytes := 0
	request := backend.Read{Table: table, Consistent: !remote, Billing: backend.Free}
	var page backend.Page
	for {
		if err := from.Read(ctx, &request, &page, usage); err != nil {
			return nil, err
		}
		for _, item := range page.Items {
			s.items = append(s.items, item)
			bytes += len(item)
		}
		s.partial = request.Advance(&page)
		if !s.partial || remote && bytes >= remoteSampleBytes {
			return s, ctx.Err()
		}
	}
}

// reading is what one run of a query takes.
type reading struct {
	read, returned int
	units          float64
}

// wasteful reports whether a query reads far more than it returns.
func (r reading) wasteful() bool {
	const ratio, fewest = 5, 10
	return r.read >= max(fewest, ratio*r.returned)
}

// price works out what a route reads in a run, on average.
func (s *sample) price(rt route) reading {
	var sum reading
	count := 0.0
	for _, run := range rt.runs {
		if one, ok := rt.with(run); ok {
			cost := s.priceRun(one)
			sum = reading{sum.read + cost.read, sum.returned + cost.returned, sum.units + cost.units}
			count++
		}
	}
	if count == 0 {
		return s.priceRun(rt)
	}
	mean := func(n int) int { return int(math.Round(float64(n) / count)) }
	return reading{mean(sum.read), mean(sum.returned), sum.units / count}
}

// priceRun works out what a route reads with its present values. It rounds once, where DynamoDB rounds each page.
func (s *sample) priceRun(rt route) reading {
	var total reading
	var bytes int
	for _, item := range s.reached(rt) {
		if rt.Index != nil {
			bytes += rt.Table.EntrySize(rt.Index, item, item.Size())
		} else {
			bytes += item.Size()
		}
		total.read++
		if rt.Fetch {
			total.units += capacity.ReadUnits(item.Size(), rt.Consistency())
		}
		if rt.Where.Holds(item, rt.args) {
			total.returned++
		}
		if rt.stopsEarly() && total.returned == rt.limit {
			break
		}
	}
	if rt.limit > 0 {
		total.returned = min(total.returned, rt.limit)
	}
	total.units += max(capacity.ReadUnits(bytes, rt.Consistency()), float64(max(1, len(rt.ranges)))*capacity.ReadUnits(0, rt.Consistency()))
	return total
}

// reached returns the items in the route's key ranges, if need be in the order of reading.
func (s *sample) reached(rt route) []value.Item {
	if rt.Method == access.Scan && rt.Index == nil {
		return s.items
	}
	key := rt.Table.KeyOf(rt.Index)
	var items []value.Item
	for _, item := range s.near(rt) {
		if rt.KeyCondition.Holds(item, rt.args) && key.FitOf(item) == schema.Fits {
			items = append(items, item)
		}
	}
	if rt.stopsEarly() {
		slices.SortStableFunc(items, func(a, b value.Item) int {
			return slices.CompareFunc(key.Values(nil, a), key.Values(nil, b), value.Compare)
		})
		if rt.Reverse {
			slices.Reverse(items)
		}
	}
	return items
}

// near returns the items that have the first value of one of the route's key ranges.
func (s *sample) near(rt route) (items []value.Item) {
	if rt.Method == access.Scan {
		return s.items
	}
	groups := s.groupedBy(rt.Table.KeyOf(rt.Index).Attributes[0].Name)
	seen := map[value.Value]bool{}
	for _, keys := range rt.ranges {
		if first := keys.Equal[0]; !seen[first] {
			seen[first] = true
			items = append(items, groups[first]...)
		}
	}
	return items
}

func (s *sample) groupedBy(attribute string) map[value.Value][]value.Item {
	groups, known := s.groups[attribute]
	if known {
		return groups
	}
	groups = map[value.Value][]value.Item{}
	for _, item := range s.items {
		if v := item.Get(attribute); v.Kind().Ordered() {
			groups[v] = append(groups[v], item)
		}
	}
	s.groups[attribute] = groups
	return groups
}

// misread tells of an attribute that the route tests, and that the items have only with another type or in another case.
func (s *sample) misread(rt route) string {
	equalities, ranges := rt.keyable()
	for _, a := range slices.Concat(equalities, ranges) {
		if slices.ContainsFunc(s.items, func(item value.Item) bool { return item.Get(a.Name).Kind() == a.Kind }) {
			continue
		}
		if i := slices.IndexFunc(s.items, func(item value.Item) bool { return item.Get(a.Name).Kind().Ordered() }); i >= 0 {
			stored := s.items[i].Get(a.Name)
			return fmt.Sprintf("It compares %s with a %s, but the items hold a %s such as %.40s, so that test is never true. "+
				"Change the value, or store the other type, as IMPORT does with COLUMNS.", quote.Name(a.Name), a.Kind, stored.Kind(), stored)
		}
		if stored := s.otherCaseOf(a.Name); stored != "" {
			return fmt.Sprintf("It tests %s, but the items have %s. Names are case-sensitive, so that test is never true.", quote.Name(a.Name), quote.Name(stored))
		}
	}
	return ""
}

// otherCaseOf returns an attribute of the items that differs from the name only by case, or "".
func (s *sample) otherCaseOf(name string) string {
	for _, item := range s.items {
		for stored := range item.All() {
			if stored != name && strings.EqualFold(stored, name) {
				return stored
			}
		}
	}
	return ""
}
