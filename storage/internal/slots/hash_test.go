package slots

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/keyql/keyql/storage/internal/keys"
)

func TestAHashIndexKeepsWhatAListDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var index hashIndex
	var list []cell
	for step := range 5000 {
		if fills := step/500%2 == 0; len(list) > 0 && (random.IntN(4) == 0) == fills {
			at := random.IntN(len(list))
			index.remove(list[at])
			list = slices.Delete(list, at, at+1)
		} else {
			// Few hashes, about the end of the cells, make long chains that wrap round.
			c := cell{1<<20 - 100 + random.Uint32N(200), keys.Slot(step)}
			index.add(c)
			list = append(list, c)
		}

		for _, c := range list {
			if !slices.Contains(slices.Collect(index.slotsOf(c.hash)), c.slot) {
				t.Fatalf("step %d: %v is lost", step, c)
			}
		}
		held := slices.DeleteFunc(slices.Clone(index.cells), func(c cell) bool { return c.hash == 0 })
		if len(held) != len(list) || index.count != len(list) {
			t.Fatalf("step %d: it holds %d cells and counts %d, want %d", step, len(held), index.count, len(list))
		}
	}
}
