package storage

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
func changeBoth(random *rand.Rand, rs *runs, model map[string]slot) {
	ops := make([]operation, 1<<random.IntN(11))
	shareRemoved := random.Float64()
	for i := range ops {
		op := operation{key: randomKey(random), slot: slot(random.Uint32())}
		switch {
		case random.IntN(10) == 0:
			op.action = countOnly
		case random.Float64() < shareRemoved:
			op.action = removeKey
			delete(model, op.key)
		default:
			model[op.key] = op.slot
		}
		ops[i] = op
	}
	sortOperations(ops)
	rs.change(lastOnEachKey(ops))
}

func firstInModel(model map[string]slot, keys span, way direction, limit int) (found []slot) {
	for _, key := range slices.Sorted(maps.Keys(model)) {
		if keys.contains(key) {
			found = append(found, model[key])
		}
	}
	if way == descending {
		slices.Reverse(found)
	}
	return found[:min(limit, len(found))]
}

func TestRunsHoldWhatASortedMapDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var rs runs
	defer rs.byBound.close()
	model := map[string]slot{}
	for batch := range 300 {
		changeBoth(random, &rs, model)
		low, high := randomKey(random), randomKey(random)
		for _, keys := range []span{allKeys, {low, high}, {low[:2], high[:3]}, {low, allKeys.high}, {"", high}} {
			way, limit := direction(random.IntN(2) == 0), 1<<random.IntN(12)
			var got []slot
			rs.each(keys, way, func(place slot) bool {
				got = append(got, place)
				return len(got) < limit
			})
			if want := firstInModel(model, keys, way, limit); !slices.Equal(got, want) {
				t.Fatalf("after batch %d, got %d keys, and want %d or others", batch, len(got), len(want))
			}
		}
	}
}

func TestRunsStayShortWhenKeysComeOneByOneInOrder(t *testing.T) {
	var rs runs
	defer rs.byBound.close()
	for n := range 5000 {
		rs.change([]operation{{key: fmt.Sprintf("%010d", n)}})
	}
	rs.byBound.each(allKeys, ascending, func(bound string, r run) bool {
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
		ops := make([]operation, keys)
		for i := range ops {
			ops[i] = operation{key: fmt.Sprintf(format, i, padding), slot: slot(i)}
		}
		rs.change(ops)
		stored := 0
		rs.byBound.each(allKeys, ascending, func(bound string, r run) bool {
			stored += len(bound) + len(r)
			return true
		})
		if stored/keys > mostBytes {
			t.Errorf("keys like %s take %d bytes each, want at most %d", format, stored/keys, mostBytes)
		}
	}
}
