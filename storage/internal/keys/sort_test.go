package keys

import (
	"bytes"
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
		var b batch
		for i := range count {
			b.add(Append(nil, text(), text()), Operation{Bytes: int32(i)})
		}
		want := slices.Clone(b.ops)
		slices.SortStableFunc(want, func(x, y Operation) int { return bytes.Compare(b.key(&x), b.key(&y)) })
		b.sort()
		if !slices.Equal(b.ops, want) {
			t.Errorf("%d operations are not in the order of a stable sort", count)
		}
	}
}
