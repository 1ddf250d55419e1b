package storage_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/keyrange"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

func partitionOf(x int) *keyrange.Range {
	whole := keyrange.Interval{Low: keyrange.Cut{Edge: keyrange.Start}, High: keyrange.Cut{Edge: keyrange.End}}
	return &keyrange.Range{Equal: []value.Value{value.Int(int64(x))}, Interval: whole}
}

// nIs returns the condition that n equals the first argument.
func nIs() *expr.Condition {
	return expr.NewTest(expr.Equal, expr.Attribute("n"), expr.Operand{Form: expr.Literal})
}

func TestALimitCountsTheItemsExamined(t *testing.T) {
	s := seamInMemory(t)
	table := s.create("points")
	s.put(table, append(column(1, 10), column(2, 3)...)...)
	read := backend.Read{Table: table, Range: partitionOf(1), Limit: 4, Filter: nIs(), Args: expr.Args{value.Int(5)}}
	for _, want := range []backend.Page{
		{Read: 4, Last: keyAt(1, 3)},
		{Read: 4, Last: keyAt(1, 7), Items: []value.Item{point(1, 5, 5)}},
		{Read: 2},
	} {
		var page backend.Page
		s.must(s.Read(t.Context(), &read, &page, &capacity.Usage{}))
		if page.Read != want.Read || page.Last != want.Last || !slices.Equal(page.Items, want.Items) {
			t.Fatalf("got %v, want %v", page, want)
		}
		read.Advance(&page)
	}
}

func TestAReadGoesOnAfterAKeyThatNoItemHas(t *testing.T) {
	s := seamInMemory(t)
	table := s.create("points")
	s.put(table, point(1, 2, 0), point(1, 4, 0), point(1, 6, 0), point(2, 1, 0))
	s.wantItems(
		s.readAll(backend.Read{Table: table, Range: partitionOf(1), Start: keyAt(1, 3)}),
		point(1, 4, 0),
		point(1, 6, 0),
	)
	s.wantItems(
		s.readAll(backend.Read{Table: table, Range: partitionOf(1), Start: keyAt(1, 5), Descending: true}),
		point(1, 4, 0),
		point(1, 2, 0),
	)
	s.wantItems(s.readAll(backend.Read{Table: table, Start: keyAt(1, 9)}), point(2, 1, 0))
}

func TestAStartKeyThatTheReadCouldNotReturnIsRefused(t *testing.T) {
	s := seamInMemory(t)
	table := s.create("points", globalByN)
	s.put(table, point(1, 1, 1))
	low := partitionOf(1)
	low.High = keyrange.Cut{Edge: keyrange.Before, Value: value.Int(5)}
	otherSegment := backend.Segment{Total: 2}
	otherSegment.Number = len(s.readAll(backend.Read{Table: table, Segment: otherSegment}))
	for name, c := range map[string]struct {
		read backend.Read
		want fault.Reason
	}{
		"half a key":        {backend.Read{Start: keyAt(1, 1).Pick([]string{"x"})}, fault.StartKeyShape},
		"more than a key":   {backend.Read{Start: point(1, 1, 1)}, fault.StartKeyShape},
		"another type":      {backend.Read{Start: keyAt(1, 1).With("y", value.String("1"))}, fault.StartKeyShape},
		"no index key":      {backend.Read{Start: keyAt(1, 1), Index: table.Index("by_n")}, fault.StartKeyShape},
		"another partition": {backend.Read{Start: keyAt(2, 1), Range: partitionOf(3)}, fault.StartKeyOutside},
		"another segment":   {backend.Read{Start: keyAt(1, 1), Segment: otherSegment}, fault.StartKeyOutside},
		"beyond the range":  {backend.Read{Start: keyAt(1, 5), Range: low}, fault.StartKeyOutsideRange},
	} {
		c.read.Table = table
		if err := s.Read(t.Context(), &c.read, &backend.Page{}, &capacity.Usage{}); !fault.Is(err, c.want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// stir makes random writes, and returns the items that they leave.
func (s *seam) stir(random *rand.Rand, table *schema.Table, before []value.Item) []value.Item {
	items := slices.Clone(before)
	for range 40 {
		x, y := random.IntN(25), random.IntN(3)
		write := puts(table, point(x, y, random.IntN(12)))[0]
		items = slices.DeleteFunc(items, func(item value.Item) bool { return table.Key.Of(item) == keyAt(x, y) })
		if random.IntN(5) < 2 {
			write.Verb = backend.Delete
		} else {
			items = append(items, write.Item)
		}
		s.must(s.write(s.t.Context(), backend.SkipFailures, write))
	}
	return items
}

// wantSegments reads a scan in segments, and expects each item once and each partition in one segment.
func (s *seam) wantSegments(scan backend.Read, total int, want []value.Item) {
	s.t.Helper()
	var all []value.Item
	segmentOf := map[value.Value]int{}
	for number := range total {
		scan.Segment = backend.Segment{Number: number, Total: total}
		for _, item := range s.readAll(scan) {
			partition := item.Get(scan.Table.KeyOf(scan.Index).Attributes[0].Name)
			if other, met := segmentOf[partition]; met && other != number {
				s.t.Fatalf("the partition %s is in segments %d and %d", partition, other, number)
			}
			segmentOf[partition] = number
			all = append(all, item)
		}
	}
	slices.Sort(all)
	s.wantItems(all, slices.Sorted(slices.Values(want))...)
}

func TestSegmentsAreDisjointAndComplete(t *testing.T) {
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			s, random := seamInMemory(t), rand.New(rand.NewPCG(seed, 0))
			table := s.create("points", globalByN)
			s.Configure(
				func(settings *backend.Simulation) { settings.GSILag, settings.ReadLag = 2*time.Second, 2*time.Second },
			)
			states := make([][]value.Item, 2) // one for each second
			for range 8 {
				present := s.stir(random, table, states[len(states)-1])
				past := states[len(states)-2]
				total, limit := 1+random.IntN(7), random.IntN(4)
				s.wantSegments(backend.Read{Table: table, Limit: limit, Consistent: true}, total, present)
				s.wantSegments(backend.Read{Table: table, Limit: limit}, total, past)
				s.wantSegments(backend.Read{Table: table, Limit: limit, Index: table.Index("by_n")}, total, past)
				states = append(states, present)
				s.must(s.Wait(t.Context(), time.Second))
			}
		})
	}
}

func TestAGetMayReadSeveralTables(t *testing.T) {
	s := seamInMemory(t)
	first, second := s.create("first"), s.create("second")
	s.put(first, point(1, 1, 1))
	s.put(second, point(1, 1, 2), point(2, 1, 3))
	request := backend.Get{
		Transaction: true,
		Lookups:     []backend.Lookup{lookup(second, 1, 1), lookup(first, 2, 1), lookup(first, 1, 1)},
	}
	var page backend.Page
	var usage capacity.Usage
	s.must(s.Get(t.Context(), &request, &page, &usage))
	s.wantItems(page.Items, point(1, 1, 2), "", point(1, 1, 1))
	if page.Read != 2 || usage.Of("first", "").Read != 4 || usage.Of("second", "").Read != 2 {
		t.Errorf("got %d items read, and the units %v", page.Read, usage)
	}

	s.must(s.DropTable(t.Context(), "second"))
	s.wantCode(s.Get(t.Context(), &request, &page, &usage), diag.TableNotFound)
	s.wantItems(s.get(lookup(first, 1, 1)), point(1, 1, 1)) // so it was unlocked
}

func TestALongerLagTakesBackNothingThatHasArrived(t *testing.T) {
	s := seamInMemory(t)
	table := s.create("points")
	s.Configure(func(settings *backend.Simulation) { settings.ReadLag = time.Second })
	s.put(table, point(1, 1, 1))
	s.must(s.Wait(t.Context(), time.Second))
	s.Configure(func(settings *backend.Simulation) { settings.ReadLag = time.Hour })
	s.wantItems(s.readAll(backend.Read{Table: table}), point(1, 1, 1))
}
