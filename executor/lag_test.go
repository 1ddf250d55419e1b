package executor_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/testkit/randomsql"
	"github.com/keyql/keyql/value"
)

// history is the model of lag: every state that the table has had.
type history struct {
	now    time.Duration
	times  []time.Duration
	states [][]value.Item
	lags   map[string]time.Duration // by the setting's name
	// arrived is the latest state that each kind of lag has let through. A longer lag takes none back.
	arrived map[string]int
	// created is the state from which an index added later was filled.
	created map[string]int
}

func (h *history) record(items []value.Item) {
	h.times, h.states = append(h.times, h.now), append(h.states, items)
	for setting, lag := range h.lags {
		for next := h.arrived[setting] + 1; next < len(h.times) && h.times[next] <= h.now-lag; next++ {
			h.arrived[setting] = next
		}
	}
}

func (h *history) present() []value.Item { return h.states[len(h.states)-1] }

// seenBy returns the table as a read of it, or of one of its indexes, sees it.
func (h *history) seenBy(ix *randomsql.Index, consistency capacity.Consistency) []value.Item {
	switch {
	case consistency == capacity.Strong:
		return h.present()
	case ix == nil || ix.Local:
		return h.states[h.arrived["read_lag"]]
	}
	return h.states[max(h.arrived["gsi_lag"], h.created[ix.Name])]
}

func TestALaggedReadSeesThePast(t *testing.T) {
	stale := 0
	forEachWorld(t, func(w *world) {
		// A twin without lag is given the same writes, to tell what the present is.
		twin := *w
		twin.session = memoryDB(w).Session()
		twin.must(w.CreateTable())
		h := &history{
			lags:    map[string]time.Duration{"gsi_lag": 0, "read_lag": 0},
			arrived: map[string]int{}, created: map[string]int{},
		}
		h.record(nil)
		for step := range 100 {
			w.advance(h, &twin, step)
			h.record(twin.items())
			w.wantSame("a consistent scan", w.items(), h.present())
			for range 2 {
				if w.checkLaggedRead(h, w.Select()) {
					stale++
				}
			}
		}
	})
	if stale == 0 {
		t.Error("no read was stale")
	}
}

// advance changes a lag, the time, the indexes or the items.
func (w *world) advance(h *history, twin *world, step int) {
	someTime := time.Duration(w.IntN(6)) * time.Second
	switch n := w.IntN(25); {
	case step < 2 || n == 0:
		setting := []string{"gsi_lag", "read_lag"}[step%2]
		h.lags[setting] = 2 * someTime
		w.must(fmt.Sprintf("SET %s = '%s'", setting, h.lags[setting]))
	case n < 5:
		h.now += someTime
		w.must(fmt.Sprintf("WAIT '%s'", someTime))
	case n == 5:
		statement := w.ChangeIndexes()
		w.must(statement)
		twin.must(statement)
		if strings.HasPrefix(statement, "CREATE") {
			h.created[w.Indexes[len(w.Indexes)-1].Name] = len(h.states)
		}
	case n < 10:
		for range 4 {
			w.markThroughIndex(h, twin, step)
		}
	default:
		for _, statement := range w.Write() {
			got, gotErr := w.try(statement)
			want, wantErr := twin.try(statement)
			w.wantSame(statement, got, want)
			if fmt.Sprint(gotErr) != fmt.Sprint(wantErr) {
				w.failf("%s\nwith lag: %v\nwithout: %v", statement, gotErr, wantErr)
			}
		}
	}
}

// markThroughIndex updates through a stale index, which must change just the items that match now.
func (w *world) markThroughIndex(h *history, twin *world, step int) {
	i := slices.IndexFunc(w.Indexes, func(ix randomsql.Index) bool { return ix.All && !ix.Local })
	if i < 0 {
		return
	}
	s := randomsql.Select{Index: &w.Indexes[i], Where: new(w.Condition(w.Indexes[i].Key))}
	statement := fmt.Sprintf("UPDATE things USING INDEX %s SET mark = %d WHERE %s ALLOW SCAN RETURNING NEW",
		s.Index.Name, step, s.Where)
	got, err := w.try(statement)
	w.checkRefusal(s, err)
	if err != nil {
		return
	}
	var want []value.Item
	for _, item := range w.withKeysOf(w.matching(s, h.present()), h.present()) {
		want = append(want, item.With("mark", value.Int(int64(step))))
		twin.must("UPDATE things SET mark = ? WHERE "+equalTo(item.Pick(w.Key.Attributes())).String(),
			value.Int(int64(step)))
	}
	w.wantSame(statement, got, want)
}

// withKeysOf returns the items that have the table key of one of those found.
func (w *world) withKeysOf(found, items []value.Item) []value.Item {
	key := w.Key.Attributes()
	return keep(items, func(item value.Item) bool {
		return slices.ContainsFunc(found, func(other value.Item) bool { return other.Pick(key) == item.Pick(key) })
	})
}

// checkLaggedRead reports whether the right answer differed from the present one.
func (w *world) checkLaggedRead(h *history, s randomsql.Select) bool {
	w.Helper()
	plans, err := w.try("EXPLAIN " + s.String())
	w.checkRefusal(s, err)
	if err != nil {
		return false
	}
	used := w.index(plans[0].Get("index").Text())
	matches := w.matching(s, w.inIndex(used, h.seenBy(used, capacity.StrongIf(s.Consistent))))
	if used != nil && !used.Local && plans[0].Get("fetch").Bool() {
		// The keys are as old as the index, but the items as old as the table.
		s.Where, s.Order = nil, nil
		matches = w.withKeysOf(w.inIndex(used, h.seenBy(used, capacity.Eventual)), h.seenBy(nil, capacity.Eventual))
	}
	w.checkRows(s, w.must(s.String()), matches)
	return !slices.Equal(matches, w.matching(s, h.present()))
}
