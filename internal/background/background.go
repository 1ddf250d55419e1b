// Package background runs work on other goroutines, and hands a panic there to whoever waits for
// the work. Left alone it would end the process; this way a server can fail just one request.
package background

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync/atomic"
)

// Job is work under way. The nil Job is done.
type Job struct {
	done    chan struct{}
	failure error // set before done is closed
}

// Start begins the work. The task names it in the report of a panic.
func Start(task string, work func()) *Job {
	job := &Job{done: make(chan struct{})}
	go func() {
		defer close(job.done)
		defer func() {
			if cause := recover(); cause != nil {
				job.failure = fmt.Errorf("panic while %s: %v\n%s", task, cause, debug.Stack())
			}
		}()
		work()
	}()
	return job
}

// Done is closed when the work has ended. Call Wait then, to hear of a panic.
func (j *Job) Done() <-chan struct{} { return j.done }

// Finish returns when the work has ended, with its panic as an error.
func (j *Job) Finish() error {
	if j == nil {
		return nil
	}
	<-j.done
	return j.failure
}

// Wait returns when the work has ended. It panics, every time, if the work did.
func (j *Job) Wait() {
	if err := j.Finish(); err != nil {
		panic(err)
	}
}

// WaitOrStop is Wait, unless ctx ends first.
func (j *Job) WaitOrStop(ctx context.Context) error {
	if j == nil {
		return nil
	}
	select {
	case <-j.done:
		j.Wait()
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Each calls work with each number below count, on as many goroutines as there are cores, and waits for them all.
func Each(task string, count int, work func(i int)) {
	var next atomic.Int64
	jobs := make([]*Job, min(count, runtime.GOMAXPROCS(0)))
	for i := range jobs {
		jobs[i] = Start(task, func() {
			for taken := int(next.Add(1)); taken <= count; taken = int(next.Add(1)) {
				work(taken - 1)
			}
		})
	}
	for _, job := range jobs {
		_ = job.Finish() // so that none is still at work if Wait panics
	}
	for _, job := range jobs {
		job.Wait()
	}
}
