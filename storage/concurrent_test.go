package storage_test

import (
	"slices"
	"sync"
	"testing"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// The items of a column are enough for an update of them all to be shared among goroutines.
const columnLen = 2100

// addToColumn adds a number to every n of the column at x = 1, in one commit.
func (s *seam) addToColumn(table *schema.Table, delta int64) {
	_, err := s.Write(s.t.Context(), addToN(table, column(1, columnLen), value.Int(delta)), &capacity.Usage{})
	s.must(err)
}

// countVisit adds 1 to the visits of one of the column's items.
func (s *seam) countVisit(table *schema.Table, y int) {
	batch := addToN(table, []value.Item{keyAt(1, y)}, value.Int(1))
	batch.Writes[0].Update[0].Path.Attribute = "visits"
	_, err := s.Write(s.t.Context(), batch, &capacity.Usage{})
	s.must(err)
}

// moveMarker replaces the one item at x = 2 by the next, in all the tables at once. That frees a slot and reuses it.
func (s *seam) moveMarker(tables []*schema.Table, from int) {
	var writes []backend.Write
	for _, table := range tables {
		writes = append(writes, backend.Write{Verb: backend.Delete, Table: table, Item: keyAt(2, from)})
		writes = append(writes, puts(table, point(2, from+1, 0))...)
	}
	s.must(s.write(s.t.Context(), backend.Transaction, writes...))
}

// tally is what the writes above have made of a table.
type tally struct{ added, visits, marker int }

// tallyOf scans a table, and fails if it finds a part of any commit.
func (s *seam) tallyOf(table *schema.Table) (found tally) {
	s.t.Helper()
	var added, markers []int
	for _, item := range s.scanUnordered(backend.Read{Table: table, Consistent: true}, &capacity.Usage{}, func() {}) {
		number := func(name string) int { return nOf(value.Item("").With("n", item.Get(name))) }
		if number("x") == 2 {
			markers = append(markers, number("y"))
			continue
		}
		added = append(added, number("n")-number("y"))
		found.visits += number("visits")
	}
	if len(added) != columnLen || slices.Min(added) != slices.Max(added) || len(markers) != 1 {
		s.t.Fatalf("%s has markers at %v, and %d other items, which gained %v",
			table.Name, markers, len(added), slices.Compact(slices.Sorted(slices.Values(added))))
	}
	found.added, found.marker = added[0], markers[0]
	return found
}

// checkCopy wants a copy to be of one moment, and to be changed by its own writes alone.
func (s *seam) checkCopy(tables []*schema.Table) {
	copied, err := s.Copy(false)
	s.must(err)
	defer func() { s.must(copied.Close()) }()
	c := &seam{Simulator: copied, t: s.t}

	want := c.tallyOf(tables[0])
	if other := c.tallyOf(tables[1]); other.marker != want.marker {
		s.t.Fatalf("the copy's markers are at %d and %d", want.marker, other.marker)
	}
	c.addToColumn(tables[0], 1000)
	want.added += 1000
	if got := c.tallyOf(tables[0]); got != want {
		s.t.Fatalf("the copy has %+v, want %+v", got, want)
	}
	c.checkIndexes(tables[0])
}

func TestGoroutinesScanAndCopyWholeCommitsAmidLargeUpdates(t *testing.T) {
	const rounds, smallWritesInARound = 4, 20
	const smallWrites = rounds * smallWritesInARound
	s := seamOnFile(t) // where a small write is pending while it is flushed
	local := schema.Index{Name: "local", Local: true, Key: numberKey("x", "n")}
	tables := []*schema.Table{s.create("one", local, globalByN), s.create("two", globalByN)}
	items := []value.Item{point(2, 0, 0)}
	for _, item := range column(1, columnLen) {
		items = append(items, padded(item, 600).With("visits", value.Int(0))) // so that they fill more than a page
	}
	for _, table := range tables {
		s.put(table, items...)
	}

	var clients sync.WaitGroup
	start := func(name string, steps int, step func(client *seam, i int)) {
		clients.Go(func() {
			t.Run(name, func(t *testing.T) {
				client := &seam{Simulator: s.Simulator, t: t}
				for i := range steps {
					step(client, i)
				}
			})
		})
	}
	for number, table := range tables {
		for range 2 {
			start("large updates", rounds, func(c *seam, _ int) { c.addToColumn(table, int64(1+number)) })
		}
		start("single writes", smallWrites, func(c *seam, i int) { c.countVisit(table, i*25) })
		start("scans", 2*rounds, func(c *seam, _ int) { c.tallyOf(table) })
	}
	start("transactions", smallWrites, func(c *seam, i int) { c.moveMarker(tables, i) })
	start("copies", rounds, func(c *seam, _ int) { c.checkCopy(tables) })
	clients.Wait()

	for range 2 { // as the tables are in memory, and then in the file
		for number, table := range tables {
			want := tally{added: 2 * rounds * (1 + number), visits: smallWrites, marker: smallWrites}
			if got := s.tallyOf(table); got != want {
				t.Errorf("%s has %+v, want %+v", table.Name, got, want)
			}
			s.checkIndexes(table)
		}
		s.reopen()
	}
}
