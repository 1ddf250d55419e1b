package advisor_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// world makes a skewed table and a workload for it.
type world struct{ *rand.Rand }

// skewed draws a number below n, the small ones far more often.
func (w world) skewed(n int) int { return int(float64(n) * w.Float64() * w.Float64() * w.Float64()) }

func (w world) table() string {
	indexes := []string{
		"", "", ", GLOBAL INDEX old (owner, day)", ", GLOBAL INDEX old (status, owner) PROJECTION KEYS_ONLY",
		", LOCAL INDEX old (day) PROJECTION KEYS_ONLY", ", GLOBAL INDEX old (owner, due)",
	}
	items := make([]string, 500)
	for id := range items {
		due := ""
		if w.IntN(3) == 0 {
			due = fmt.Sprintf(", due: %d", w.IntN(30))
		}
		items[id] = fmt.Sprintf("{org: %d, id: %d, status: %d, owner: %d, day: %d, note: '%s'%s}",
			w.skewed(20), id, w.skewed(6), w.skewed(60), id, strings.Repeat("x", 100+w.IntN(500)), due)
	}
	return "CREATE TABLE app (org NUMBER PARTITION KEY, id NUMBER SORT KEY, " +
		"status NUMBER, owner NUMBER, day NUMBER, due NUMBER" +
		indexes[w.IntN(len(indexes))] + "); INSERT INTO app VALUES " + strings.Join(
		items,
		", ",
	)
}

// shape returns a statement with a marker in place of each value.
// Any LIMIT follows a total order, so it has one answer.
func (w world) shape() string {
	tests := []string{
		"org = <org>",
		"org = <org>",
		"status = <status>",
		"owner = <owner>",
		"day > <day>",
		"due < 9",
		"id >= 0",
	}
	var chosen []string
	for _, i := range w.Perm(len(tests))[:1+w.IntN(3)] {
		if !slices.Contains(chosen, tests[i]) {
			chosen = append(chosen, tests[i])
		}
	}
	columns := []string{"*", "id", "id, note"}[w.IntN(3)]
	ending := []string{"", "", " CONSISTENT", " ORDER BY day DESC LIMIT 3", " ORDER BY id LIMIT 2"}[w.IntN(5)]
	return "SELECT " + columns + " FROM app WHERE " + strings.Join(chosen, " AND ") + ending + " ALLOW SCAN"
}

func (w world) fill(shape string) string {
	draw := func(n int) string { return fmt.Sprint(w.IntN(n)) }
	return strings.NewReplacer("<org>", draw(12), "<status>", draw(5), "<owner>", draw(40), "<day>", draw(500)).
		Replace(shape)
}

func TestFixesKeepRowsAndCostNoMoreWithFreshValues(t *testing.T) {
	const seeds = 12
	improved := 0
	for seed := range uint64(seeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			w := world{rand.New(rand.NewPCG(seed, 12))}
			s, judge := newEmpty(t), newEmpty(t)
			table := w.table()
			s.script(table)
			judge.script(table)
			shapes := []string{w.shape(), w.shape(), w.shape(), w.shape()}
			for _, shape := range shapes {
				for range 1 + w.IntN(5) {
					s.rows(w.fill(shape))
				}
			}
			fixes := s.applyFixes()
			var before, after float64
			for _, shape := range shapes {
				for range 15 {
					query := w.fill(shape)
					if got, want := s.answer(query), judge.answer(query); !slices.Equal(got, want) {
						t.Fatalf("%s gives %d rows, and gave %d others before:\n%s", query, len(got), len(want), fixes)
					}
					before += judge.run(query).ReadUnits
					after += s.run(query).ReadUnits
				}
			}
			if after > before {
				t.Errorf("%v RCU became %v for\n%s\nafter\n%s", before, after, strings.Join(shapes, "\n"), fixes)
			}
			if after < before {
				improved++
			}
		})
	}
	if improved < seeds/2 {
		t.Errorf("only %d of %d workloads became cheaper", improved, seeds)
	}
}
