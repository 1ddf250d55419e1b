package patterns

import (
	"fmt"
	"slices"
	"testing"
)

func TestParallelWorkLooksLikeALoop(t *testing.T) {
	const count, firstToFail = 200, 150
	var shown []int
	done := make([]bool, count)
	err := inParallel("testing", count, func(i int) { shown = append(shown, i) }, func(i int, progress func()) error {
		progress()
		if done[i] = true; i >= firstToFail {
			return fmt.Errorf("%d failed", i)
		}
		return nil
	})

	if want := fmt.Sprint(firstToFail, " failed"); err == nil || err.Error() != want {
		t.Errorf("got the error %v, want %q", err, want)
	}
	if at := slices.Index(done[:firstToFail], false); at >= 0 {
		t.Errorf("%d was left undone", at)
	}
	if len(shown) <= firstToFail || shown[0] != 0 || !slices.IsSorted(shown) {
		t.Errorf("the progress was %v", shown)
	}
}
