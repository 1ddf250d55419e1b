package storage_test

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/storage/internal/journal/journaltest"
	"github.com/keyql/keyql/value"
)

// heldFlush is a disk whose next flush waits for the test to say how it ends.
type heldFlush struct {
	begun    chan struct{}
	result   chan error
	appended chan struct{} // one for each commit
	flushes  atomic.Int32
}

func (s *seam) holdNextFlush() *heldFlush {
	held := &heldFlush{begun: make(chan struct{}), result: make(chan error), appended: make(chan struct{}, 1000)}
	s.t.Cleanup(func() { close(held.result) })
	s.disk.Before = func(call, _ string) error {
		switch {
		case call == "write":
			held.appended <- struct{}{}
		case call == "sync" && held.flushes.Add(1) == 1:
			close(held.begun)
			return <-held.result
		}
		return nil
	}
	return held
}

// inBackground returns the channel on which the work's error will come.
func inBackground(work func() error) <-chan error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	return done
}

func TestGoroutinesShareAFlushAndWaitForIt(t *testing.T) {
	const writers = 32
	s := seamOnFile(t)
	table := s.create("points")
	held := s.holdNextFlush()
	results := make(chan error, writers)
	items := column(1, writers)
	for _, item := range items {
		go func() { results <- s.tryPut(table, item) }()
		<-held.appended
		<-held.begun
	}
	s.wantItems(s.scan(table))
	if len(results) > 0 {
		t.Fatal("a write returned before its flush")
	}
	held.result <- nil
	for range writers {
		s.must(<-results)
	}
	if got := held.flushes.Load(); got != 2 {
		t.Errorf("got %d flushes, want the first writer's and one for all the others", got)
	}
	s.wantItems(s.scan(table), items...)
}

func TestGoroutinesReadDuringAFlush(t *testing.T) {
	for name, count := range map[string]int{"a small commit": 1, "a large commit": 500} {
		t.Run(name, func(t *testing.T) {
			s := seamOnFile(t)
			busy, other := s.create("busy"), s.create("other")
			s.put(other, point(1, 0, 7))
			held := s.holdNextFlush()
			written := inBackground(func() error { return s.tryPut(busy, column(1, count)...) })
			<-held.begun
			s.wantItems(s.get(lookup(other, 1, 0), lookup(busy, 1, 0)), point(1, 0, 7), "")
			held.result <- nil
			s.must(<-written)
		})
	}
}

// Each of these changes nothing, given the pending write, and so has no flush of its own to fail.
func TestGoroutinesThatBuildOnAFailedFlushFailToo(t *testing.T) {
	again := func(table *schema.Table) []backend.Write { return puts(table, point(1, 1, 1)) }
	for name, c := range map[string]struct {
		batch           func(*schema.Table) backend.Batch
		collectionLimit int64
	}{
		"the same item": {func(table *schema.Table) backend.Batch { return backend.Batch{Writes: again(table)} }, 1 << 30},
		"a large batch": {func(table *schema.Table) backend.Batch {
			return backend.Batch{Writes: slices.Repeat(again(table), 200)}
		}, 1 << 30},
		"near a limit": {func(table *schema.Table) backend.Batch { return backend.Batch{Writes: again(table)} }, 500},
	} {
		t.Run(name, func(t *testing.T) {
			s := seamOnFile(t)
			table := s.create("points", schema.Index{Name: "by_n", Local: true, Key: numberKey("x", "n")})
			s.Configure(func(settings *backend.Simulation) { settings.CollectionLimit = c.collectionLimit })
			held := s.holdNextFlush()
			first := inBackground(func() error { return s.tryPut(table, point(1, 1, 1)) })
			<-held.begun

			// The flush fails as the batch's last write is worked out, so the others have seen the item.
			batch := c.batch(table)
			batch.Writes = append(batch.Writes, backend.Write{Verb: backend.Delete, Table: table, Item: keyAt(9, 9)})
			left := len(batch.Writes)
			ctx := watchedContext{t.Context(), func() {
				left--
				if left == 0 {
					held.result <- journaltest.ErrInjected
				}
			}}
			_, err := s.Write(ctx, &batch, &capacity.Usage{})
			s.wantCode(err, diag.IO)
			s.wantCode(<-first, diag.IO)
			s.wantItems(s.get(lookup(table, 1, 1)), "")
			s.checkIndexes(table)
		})
	}
}

// increment adds 1 to n, making the item if need be.
func increment(table *schema.Table, key value.Item) backend.Write {
	add := expr.Action{Verb: expr.Add, Path: expr.Path{Attribute: "n"}, Value: expr.Operand{Form: expr.Literal}}
	return backend.Write{
		Verb:   backend.Update,
		Table:  table,
		Item:   key,
		Update: expr.Update{add},
		Args:   expr.Args{value.Int(1)},
	}
}

func TestGoroutinesKeepExactlyWhatWasAcknowledgedWhenAFlushFails(t *testing.T) {
	const writers = 16
	for goodFlushes := range int32(12) {
		s := seamOnFile(t)
		counters, log := s.create("counters", globalByN), s.create("log", globalByN)
		var flushes atomic.Int32
		s.disk.Before = func(call, _ string) error {
			if call == "sync" && flushes.Add(1) == 2+goodFlushes {
				return journaltest.ErrInjected // only once, as a real disk may
			}
			return nil
		}
		s.put(counters, point(0, 0, 0))
		var acknowledged [writers][]value.Item
		var crowd sync.WaitGroup
		for x := range writers {
			crowd.Go(func() {
				for y := 0; ; y++ {
					err := s.write(
						t.Context(),
						backend.Transaction,
						increment(counters, keyAt(0, 0)),
						puts(log, point(x, y, y))[0],
					)
					if err != nil {
						if !errors.Is(err, diag.IO) {
							t.Errorf("got %v, want %s", err, diag.IO)
						}
						return
					}
					acknowledged[x] = append(acknowledged[x], point(x, y, y))
				}
			})
		}
		crowd.Wait()
		want := slices.Concat(acknowledged[:]...)
		for range 2 {
			s.wantItems(s.scan(log), want...)
			s.wantItems(s.scan(counters), point(0, 0, len(want)))
			s.checkIndexes(log)
			s.checkIndexes(counters)
			s.reopen()
		}
		if len(s.warnings) > 0 {
			t.Fatalf("got the warnings %q", s.warnings)
		}
	}
}
