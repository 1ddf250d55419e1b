package storage_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

func (s *seam) wantOutcomes(batch backend.Batch, want ...backend.Outcome) {
	s.t.Helper()
	got, err := s.Write(s.t.Context(), &batch, &capacity.Usage{})
	s.must(err)
	if !slices.Equal(got, want) {
		s.t.Fatalf("got %v, want %v", got, want)
	}
}

func checkThatNIs(table *schema.Table, key value.Item, n int64) backend.Write {
	return backend.Write{Verb: backend.Check, Table: table, Item: key, Condition: nIs(), Args: expr.Args{value.Int(n)}}
}

func TestAnUpdateMakesItsItemIfNeedBe(t *testing.T) {
	s := seamOnFile(t)
	table := s.create("points", globalByN)
	upsert := backend.Batch{Writes: []backend.Write{increment(table, point(1, 1, 99))}} // only its key matters
	s.wantOutcomes(upsert, backend.Outcome{Status: backend.Made, New: point(1, 1, 1)})
	s.wantOutcomes(upsert, backend.Outcome{Status: backend.Made, Old: point(1, 1, 1), New: point(1, 1, 2)})
	s.checkIndexes(table)
	s.reopen()
	s.wantItems(s.scan(table), point(1, 1, 2))
}

func TestACheckGuardsATransactionAndChangesNothing(t *testing.T) {
	s := seamInMemory(t)
	guards, log := s.create("guards"), s.create("log")
	s.put(guards, point(1, 1, 7))
	for _, guard := range []backend.Write{checkThatNIs(guards, keyAt(1, 1), 8), checkThatNIs(guards, keyAt(2, 2), 7)} {
		err := s.write(t.Context(), backend.Transaction, increment(log, keyAt(1, 1)), guard)
		if !fault.Is(err, fault.ConditionFailed) {
			t.Fatalf("got %v, want a failed condition", err)
		}
	}
	s.must(s.write(t.Context(), backend.Transaction, increment(log, keyAt(1, 1)), checkThatNIs(guards, keyAt(1, 1), 7)))
	s.wantItems(s.scan(guards), point(1, 1, 7))
	s.wantItems(s.scan(log), point(1, 1, 1))
}

func TestACancelledTransactionPaysForEveryWrite(t *testing.T) {
	s := seamInMemory(t)
	table := s.create("points", globalByN)
	writes := []backend.Write{
		increment(table, keyAt(1, 1)),
		checkThatNIs(table, keyAt(1, 2), 7),
		increment(table, keyAt(1, 3)),
	}
	var usage capacity.Usage
	_, err := s.Write(t.Context(), &backend.Batch{Writes: writes, Mode: backend.Transaction}, &usage)
	if want := (capacity.Usage{{Table: "points", Write: 6}}); !fault.Is(err, fault.ConditionFailed) ||
		!slices.Equal(usage, want) {
		t.Errorf("got %v and the units %v, want a failed condition and %v", err, usage, want)
	}
}

func TestArgumentsCountTowardATransactionsSize(t *testing.T) {
	s := seamInMemory(t)
	table := s.create("points")
	var writes []backend.Write
	for y := range 11 {
		write := increment(table, keyAt(1, y))
		write.Update[0].Verb = expr.Set
		write.Args = expr.Args{value.String(strings.Repeat("x", 390<<10))}
		writes = append(writes, write)
	}
	s.must(s.write(t.Context(), backend.Transaction, writes[:10]...))
	s.wantCode(s.write(t.Context(), backend.Transaction, writes...), diag.TransactionInvalid)
}

func TestARequestIsRefusedByATableMadeAgainWithAnotherKey(t *testing.T) {
	s := seamInMemory(t)
	old := s.create("points")
	s.must(s.DropTable(t.Context(), "points"))
	s.must(
		s.CreateTable(
			t.Context(),
			&schema.Table{Definition: schema.Definition{Name: "points", Key: numberKey("y", "x")}},
		),
	)
	_, loadErr := s.Load(t.Context(), &backend.Load{Table: old, Rows: rowsOf(point(1, 2, 3))}, &capacity.Usage{})
	for request, err := range map[string]error{
		"write": s.tryPut(old, point(1, 2, 3)),
		"get":   s.Get(t.Context(), &backend.Get{Lookups: []backend.Lookup{lookup(old, 1, 2)}}, &backend.Page{}, &capacity.Usage{}),
		"read":  s.Read(t.Context(), &backend.Read{Table: old}, &backend.Page{}, &capacity.Usage{}),
		"load":  loadErr,
	} {
		if !fault.Is(err, fault.TableReplaced) {
			t.Errorf("%s: got %v, want it refused for a replaced table", request, err)
		}
	}
}
