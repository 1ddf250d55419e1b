package patterns

import (
	"cmp"
	"sync"

	"github.com/keyql/keyql/internal/background"
)

// inParallel calls work with each number below count, on all the cores. To its caller that looks like a loop:
// the error is that of the lowest number, and whenever some work calls progress, show gets the lowest number
// that is not done, and never two at once.
func inParallel(task string, count int, show func(i int), work func(i int, progress func()) error) error {
	var mu sync.Mutex
	done, errs, current := make([]bool, count), make([]error, count), 0
	progress := func() {
		mu.Lock()
		defer mu.Unlock()
		for current < count-1 && done[current] {
			current++
		}
		show(current)
	}
	background.Each(task, count, func(i int) {
		mu.Lock()
		err := cmp.Or(errs[:i]...)
		mu.Unlock()
		if err == nil {
			err = work(i, progress)
		}
		mu.Lock()
		done[i], errs[i] = true, err
		mu.Unlock()
	})
	return cmp.Or(errs...)
}
