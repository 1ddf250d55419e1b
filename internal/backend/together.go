package backend

import (
	"cmp"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/keyql/keyql/internal/background"
	"github.com/keyql/keyql/internal/capacity"
)

// Workers is how many requests to a Remote are under way at once.
const Workers = 8

// ErrInDoubt is in the chain of a Remote's error when a write may have been made all the same.
var ErrInDoubt = errors.New("a request may or may not have taken effect")

// Together does n jobs, several at a time. After a failure it starts no more, waits for those
// under way, and returns the error of the first job that left a write in doubt, or else that failed.
func Together(n int, usage *capacity.Usage, do func(job int, usage *capacity.Usage) error) error {
	var (
		workers [Workers]*background.Job
		spent   [Workers]capacity.Usage
		next    atomic.Int64
		failed  = make([]error, n)
	)
	for worker := range min(n, Workers) {
		workers[worker] = background.Start("sending requests", func() {
			for job := int(next.Add(1)) - 1; job < n; job = int(next.Add(1)) - 1 {
				failed[job] = do(job, &spent[worker])
				if failed[job] != nil {
					next.Store(int64(n))
				}
			}
		})
	}
	for worker, job := range workers {
		job.Wait()
		for _, units := range spent[worker] {
			usage.Add(units)
		}
	}
	if i := slices.IndexFunc(failed, func(err error) bool { return errors.Is(err, ErrInDoubt) }); i >= 0 {
		return failed[i]
	}
	return cmp.Or(failed...)
}
