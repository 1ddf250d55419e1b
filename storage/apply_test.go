package storage_test

import (
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// addToN returns a batch that adds a value to the n of each item.
func addToN(table *schema.Table, items []value.Item, v value.Value) *backend.Batch {
	add := expr.Update{{Verb: expr.Add, Path: expr.Path{Attribute: "n"}}}
	write := backend.Write{Verb: backend.Update, Table: table, Update: add, Args: expr.Args{v}}
	return &backend.Batch{Writes: []backend.Write{write}, Targets: items}
}

func TestManyTargetsAreWrittenAsFewAre(t *testing.T) {
	s, items := seamOnFile(t), column(1, 5000)
	atOnce, inParts := s.create("at_once", globalByN), s.create("in_parts", globalByN)
	s.put(atOnce, items...)
	s.put(inParts, items...)

	var usage capacity.Usage
	_, err := s.Write(t.Context(), addToN(atOnce, items, value.Int(7)), &usage)
	s.must(err)
	for part := range slices.Chunk(items, 100) {
		_, err := s.Write(t.Context(), addToN(inParts, part, value.Int(7)), &usage)
		s.must(err)
	}

	for index, want := range map[string]float64{"": 5000, "by_n": 10_000} {
		if a, b := usage.Of(atOnce.Name, index).Write, usage.Of(inParts.Name, index).Write; a != want || b != want {
			t.Errorf("index %q: %v units at once and %v in parts, want %v", index, a, b, want)
		}
	}
	s.checkIndexes(atOnce)
	s.reopen()
	s.wantItems(s.scan(atOnce), s.scan(inParts)...)
	s.wantItems(s.get(lookup(atOnce, 1, 4999)), point(1, 4999, 5006))
}

func TestOfManyTargetsTheFirstThatFailsIsNamedAndNoneIsWritten(t *testing.T) {
	s, items := seamInMemory(t), column(1, 7000)
	table := s.create("points")
	for _, at := range []int{3000, 6500} {
		items[at] = items[at].With("n", value.String("text"))
	}
	s.put(table, items...)

	_, err := s.Write(t.Context(), addToN(table, items, value.Int(1)), &capacity.Usage{})
	s.wantCode(err, diag.InvalidExpression)
	if failed, _ := errors.AsType[*backend.ItemError](err); failed.Position != 3000 {
		t.Errorf("the error names item %d", failed.Position)
	}
	s.wantItems(s.scan(table), items...)
}

// totals returns the size and the units of each partition, by its key.
func (s *seam) totals(table *schema.Table, index string) map[string]backend.Partition {
	partitions, err := s.Partitions(s.t.Context(), table.Name, index, &capacity.Usage{})
	s.must(err)
	totals := map[string]backend.Partition{}
	for _, p := range partitions {
		totals[p.Key[0].String()] = p
	}
	return totals
}

func TestEntriesMovedAtOnceEndAsThoseMovedOneByOne(t *testing.T) {
	s, random := seamInMemory(t), rand.New(rand.NewPCG(3, 4))
	local := schema.Index{Name: "local", Local: true, Key: numberKey("x", "n")}
	atOnce, inParts := s.create("at_once", local, globalByN), s.create("in_parts", local, globalByN)
	var items []value.Item
	for y := range 7000 {
		item := point(random.IntN(1+random.IntN(50)), y, random.IntN(1+random.IntN(300)))
		if y%10 == 0 {
			item = atOnce.Key.Of(item) // in neither index at first
		}
		items = append(items, item)
	}
	s.put(atOnce, items...)
	s.put(inParts, items...)

	for round, count := range []int{7000, 2100, 5000, 3000} {
		s.Configure(func(settings *backend.Simulation) { settings.GSILag = time.Duration(round%2) * time.Hour })
		random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
		_, err := s.Write(t.Context(), addToN(atOnce, items[:count], value.Int(95)), &capacity.Usage{})
		s.must(err)
		for part := range slices.Chunk(items[:count], 100) {
			_, err := s.Write(t.Context(), addToN(inParts, part, value.Int(95)), &capacity.Usage{})
			s.must(err)
		}

		for _, index := range []string{local.Name, globalByN.Name} {
			s.wantItems(s.readAll(backend.Read{Table: atOnce, Index: atOnce.Index(index)}),
				s.readAll(backend.Read{Table: inParts, Index: inParts.Index(index)})...)
			if !reflect.DeepEqual(s.totals(atOnce, index), s.totals(inParts, index)) {
				t.Fatalf("round %d: the partitions of %s differ", round, index)
			}
		}
		s.checkIndexes(atOnce)
	}
}
