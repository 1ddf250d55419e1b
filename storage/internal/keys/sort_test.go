package keys

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/keyql/keyql/value"
)

func TestOperationsSortByKeyAndThenByArrival(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	// Few letters and a long run of one give shared prefixes that end anywhere in a word.
	text := func() value.Value {
		ending := make([]byte, random.IntN(3))
		for i := range ending {
			ending[i] = "\x00\x01a\xff"[random.IntN(4)]
		}
		return value.Binary(append([]byte(strings.Repeat("a", random.IntN(20))), ending...))
	}
	for _, count := range []int{0, 1, 2, 3, 50, 20_000} {
		got := make([]Operation, count)
		for i := range got {
			got[i] = Operation{Key: string(Append(nil, text(), text())), Bytes: int32(i)}
		}
		want := slices.Clone(got)
		slices.SortStableFunc(want, func(a, b Operation) int { return strings.Compare(a.Key, b.Key) })
		sortOperations(got)
		if !slices.Equal(got, want) {
			t.Errorf("%d operations are not in the order of a stable sort", count)
		}
	}
}
