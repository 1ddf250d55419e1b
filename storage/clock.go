package storage

import (
	"context"
	"time"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/schema"
)

// clock is the store's one source of time, counted from when it was opened.
type clock struct {
	elapsed time.Duration // until since
	since   time.Time     // zero while the clock is manual
}

// horizon keeps the clock, and every sum of it, far from overflow.
const horizon = 200 * 365 * 24 * time.Hour

func (c *clock) now() time.Duration {
	if c.since.IsZero() {
		return c.elapsed
	}
	return c.elapsed + time.Since(c.since)
}

func (c *clock) setManual(manual bool) {
	if *c = (clock{elapsed: c.now()}); !manual {
		c.since = time.Now()
	}
}

func (s *store) Simulation() backend.Simulation {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.settings
}

func (s *store) Simulate(change func(*backend.Simulation)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.catchUp() // a longer lag must not take back what has arrived
	change(&s.settings)
	s.clock.setManual(s.settings.ManualClock)
	s.catchUp()
}

func (s *store) Wait(ctx context.Context, d time.Duration) error {
	if moved, err := s.moveClock(d); moved || err != nil {
		return err
	}
	return backend.Sleep(ctx, d)
}

// moveClock reports false if the clock is not manual.
func (s *store) moveClock(d time.Duration) (bool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.settings.ManualClock {
		return false, nil
	}
	if d > horizon-s.clock.elapsed {
		return false, diag.New(diag.InvalidValue, "the clock runs for at most 200 years")
	}
	s.clock.elapsed += d
	s.catchUp()
	return true, nil
}

// WaitForIndexes waits for what is under way now, not for what others start meanwhile.
func (s *store) WaitForIndexes(ctx context.Context, progress func(report.Progress)) error {
	const tick = 100 * time.Millisecond
	total := s.untilSettled()
	if moved, err := s.moveClock(total); moved || err != nil {
		return err
	}
	for start := time.Now(); time.Since(start) < total; {
		done := time.Since(start)
		progress(report.Progress{Task: "waiting for indexes", Done: done.Milliseconds(), Total: total.Milliseconds()})
		if err := backend.Sleep(ctx, min(tick, total-done)); err != nil {
			return err
		}
	}
	return nil
}

// untilSettled returns how long it is until every backfill has ended and every write has arrived.
func (s *store) untilSettled() (longest time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := s.clock.now()
	for _, t := range s.tables {
		for _, tr := range t.trees {
			longest = max(longest, tr.backfill.left(now))
			if n := len(tr.trail.changes); n > 0 {
				longest = max(longest, s.lagOf(tr)-(now-tr.trail.changes[n-1].at))
			}
		}
	}
	return longest
}

// backfill is the time that a global index added later spends CREATING. Its entries are there from the start.
type backfill struct{ began, takes time.Duration }

func (b backfill) left(now time.Duration) time.Duration { return b.takes - (now - b.began) }

func (s *store) statusOf(tr *tree) schema.Status {
	if tr.backfill.takes > 0 && tr.backfill.left(s.clock.now()) > 0 {
		return schema.Creating
	}
	return schema.Active
}
