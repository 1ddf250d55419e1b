package keys

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// randomKey is mostly short, and sometimes longer than a whole run.
func randomKey(random *rand.Rand) string {
	n := random.IntN(600)
	padding := 0
	if n%50 == 0 {
		padding = 3 * runBytes
	}
	return fmt.Sprintf("%03d%s\x00\x01", n, strings.Repeat("\xFF", padding+n%20))
}

// changeBoth makes one random batch in the runs and in their model.
func changeBoth(random *rand.Rand, rs *runs, model map[string]Slot) {
	var b batch
	shareRemoved := random.Float64()
	for range 1 << random.IntN(11) {
		key, op := randomKey(random), Operation{Slot: Slot(random.Uint32())}
		switch {
		case random.IntN(10) == 0:
			op.Action = CountOnly
		case random.Float64() < shareRemoved:
			op.Action = Remove
			delete(model, key)
		default:
			model[key] = op.Slot
		}
		b.add([]byte(key), op)
	}
	b.sort()
	b.keepLastOnEachKey()
	rs.apply(b)
}

func firstInModel(model map[string]Slot, span Span, dir Direction, limit int) (found []Slot) {
	for _, key := range slices.Sorted(maps.Keys(model)) {
		if span.Contains(key) {
			found = append(found, model[key])
		}
	}
	if dir == Descending {
		slices.Reverse(found)
	}
	return found[:min(limit, len(found))]
}

func TestRunsHoldWhatASortedMapDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var rs runs
	defer rs.byBound.Close()
	model := map[string]Slot{}
	for batch := range 300 {
		changeBoth(random, &rs, model)
		low, high := randomKey(random), randomKey(random)
		for _, span := range []Span{All, {low, high}, {low[:2], high[:3]}, {low, All.High}, {"", high}} {
			dir, limit := Direction(random.IntN(2) == 0), 1<<random.IntN(12)
			var got []Slot
			rs.each(span, dir, func(slot Slot) bool {
				got = append(got, slot)
				return len(got) < limit
			})
			if want := firstInModel(model, span, dir, limit); !slices.Equal(got, want) {
				t.Fatalf("after batch %d, got %d keys, and want %d or others", batch, len(got), len(want))
			}
		}
	}
}

func TestRunsStayShortWhenKeysComeOneByOneInOrder(t *testing.T) {
	var rs runs
	defer rs.byBound.Close()
	for n := range 5000 {
		var b batch
		b.add(fmt.Appendf(nil, "%010d", n), Operation{})
		rs.apply(b)
	}
	rs.byBound.Each(All, Ascending, func(bound string, r run) bool {
		if len(r) > 2*runBytes || len(r) < runBytes/2 {
			t.Errorf("the run up to %.10q has %d bytes", bound, len(r))
		}
		return true
	})
}

func TestLongKeysAreNotStoredTwice(t *testing.T) {
	const keys, keyBytes = 2000, 3000
	padding := strings.Repeat("k", keyBytes)
	for format, mostBytes := range map[string]int{"%[2]s%06[1]d": keyBytes / 20, "%06[1]d%[2]s": keyBytes * 13 / 10} {
		var rs runs
		var b batch
		for i := range keys {
			b.add(fmt.Appendf(nil, format, i, padding), Operation{Slot: Slot(i)})
		}
		rs.apply(b)
		stored := 0
		rs.byBound.Each(All, Ascending, func(bound string, r run) bool {
			stored += len(bound) + len(r)
			return true
		})
		if stored/keys > mostBytes {
			t.Errorf("keys like %s take %d bytes each, want at most %d", format, stored/keys, mostBytes)
		}
	}
}
