package storage_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// scanUnordered returns the items in the order of their encodings. It calls meanwhile after each page.
func (s *seam) scanUnordered(read backend.Read, usage *capacity.Usage, meanwhile func()) (items []value.Item) {
	s.t.Helper()
	s.must(s.ScanUnordered(s.t.Context(), &read, usage, func(page *backend.Page) error {
		items = append(items, page.Items...)
		meanwhile()
		return nil
	}))
	return slices.Sorted(slices.Values(items))
}

func padded(item value.Item, bytes int) value.Item {
	return item.With("pad", value.String(strings.Repeat("x", bytes)))
}

func (s *seam) delete(table *schema.Table, key value.Item) {
	s.t.Helper()
	s.must(s.write(s.t.Context(), backend.SkipFailures, backend.Write{Verb: backend.Delete, Table: table, Item: key}))
}

func TestAnUnorderedScanFindsAndCostsWhatAnOrderedOneDoes(t *testing.T) {
	s, random := seamInMemory(t), rand.New(rand.NewPCG(1, 2))
	s.Configure(func(settings *backend.Simulation) { settings.ReadLag = time.Second })
	tables := []*schema.Table{s.create("one", globalByN), s.create("two")}
	filter := expr.NewTest(expr.Less, expr.Attribute("n"), expr.Operand{})

	for round := range 20 {
		table := tables[round%2]
		for range 300 {
			item := point(random.IntN(30), random.IntN(40), random.IntN(100))
			if random.IntN(4) == 0 {
				s.delete(table, table.Key.Of(item))
			} else {
				s.put(table, padded(item, 1<<random.IntN(17)))
			}
			s.must(s.Wait(t.Context(), 10*time.Millisecond))
		}

		read := backend.Read{Table: table, Consistent: round%4 < 2, Filter: filter, Args: expr.Args{value.Int(50)}}
		var unordered, ordered capacity.Usage
		got := s.scanUnordered(read, &unordered, func() {})
		s.wantItems(got, slices.Sorted(slices.Values(s.readAll(read)))...)

		var page backend.Page
		for more := true; more; more = read.Advance(&page) {
			s.must(s.Read(t.Context(), &read, &page, &ordered))
		}
		// Each page rounds up by itself.
		if got, want := unordered[0].Read, ordered[0].Read; math.Abs(got-want) > float64(read.PagesRead) {
			t.Fatalf("round %d: %v units, and %v in key order", round, got, want)
		}
	}
}

func TestAnUnorderedScanSeesOneMoment(t *testing.T) {
	s := seamInMemory(t)
	table := s.create("points")
	var items []value.Item
	for _, item := range column(1, 2000) {
		items = append(items, padded(item, 8000))
	}
	s.put(table, items...)

	last := len(items) - 1
	got := s.scanUnordered(backend.Read{Table: table}, &capacity.Usage{}, func() {
		s.delete(table, keyAt(1, last))
		s.put(table, point(1, last-1, -1), point(2, last, 0))
		last -= 2
	})
	s.wantItems(got, slices.Sorted(slices.Values(items))...)
}

func TestAnUnorderedScanStopsAtAnError(t *testing.T) {
	s := seamInMemory(t)
	table := s.create("points")
	for _, item := range column(1, 30) {
		s.put(table, padded(item, 300<<10))
	}

	pages, usage := 0, capacity.Usage{}
	err := s.ScanUnordered(t.Context(), &backend.Read{Table: table, Consistent: true}, &usage, func(*backend.Page) error {
		pages++
		return diag.New(diag.TooComplex, "enough")
	})
	s.wantCode(err, diag.TooComplex)
	if ofFourItems := 301.0; pages != 1 || usage[0].Read != ofFourItems {
		t.Errorf("visited %d pages, for %v units", pages, usage[0].Read)
	}
}
