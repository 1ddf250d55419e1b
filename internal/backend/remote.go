package backend

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/background"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// Remote is a Backend on the other side of a network.
type Remote interface {
	Backend
	// Location says in a few words where it is, for the prompt.
	Location() string
	// Await returns when the table and its indexes have no change under way.
	Await(ctx context.Context, table string, progress func(report.Progress)) error
	// Vet settles the Unchecked indexes and Untested promises of a table by reading it, if it is small.
	Vet(ctx context.Context, table string, usage *capacity.Usage) error
	// Trust takes one of a table's promises for true without a test.
	Trust(table string, promise schema.Promise)
	// Declare copies a definition's promises to the table with the same name and key, and its attributes
	// too if that table is Undeclared.
	Declare(definition *schema.Table)
	// Expire makes the next Describe of a table ask again.
	Expire(table string)
	// Written returns the items that it has put or updated in a table with a global index, which that may
	// lack yet. Each has only the attributes that are a key of the table or of an index.
	Written(ctx context.Context, table *schema.Table, usage *capacity.Usage) ([]value.Item, error)
	// Accepts reports whether the service can test a write's condition itself.
	Accepts(*Write) bool
	// These return, as lines of text, the first request that the call of the same name would send.
	ExplainGet(*Get) string
	ExplainRead(*Read) string
	ExplainWrite(*Write, Image) string
}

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

// RefusedError is a broken rule that DynamoDB reported: in our words, and in the service's own.
type RefusedError struct {
	Ours   *diag.Error
	Answer error
}

func (e *RefusedError) Error() string {
	return fmt.Sprintf("%s (DynamoDB: %s)", e.Ours.Message, e.Answer)
}

func (e *RefusedError) Unwrap() []error { return []error{e.Answer, e.Ours} }

// Refused returns an error of ours, followed by what DynamoDB answered.
func Refused(ours *diag.Error, answer error) *diag.Error {
	return diag.New(ours.Code, "%w", &RefusedError{ours, answer}).WithHint("%s", ours.Hint)
}
