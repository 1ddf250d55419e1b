package storage

import (
	"context"
	"time"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/report"
)

// simulation is the store's settings and its clock. It is replaced, never changed.
type simulation struct {
	backend.Simulation
	clock
}

// clock is the store's one source of time, counted from when it was opened.
type clock struct {
	elapsed time.Duration // until since
	since   time.Time     // zero while the clock is manual
	origin  time.Time     // while it is manual, the date at which elapsed was 0
	durable bool          // whether the store has a file, which outlives any pretended time
}

// realTime is a variable so that tests can let time pass for a file.
var realTime = time.Now

// maxElapsed keeps the clock, and every sum of it, far from overflow.
const maxElapsed = 200 * 365 * 24 * time.Hour

func (c *clock) now() time.Duration {
	if c.since.IsZero() {
		return c.elapsed
	}
	return c.elapsed + time.Since(c.since)
}

// date returns the date and time.
func (c *clock) date() time.Time {
	if c.since.IsZero() {
		return c.origin.Add(c.elapsed)
	}
	return realTime()
}

// timestamp returns the date that what is stored counts its age from. In a file that is the real one.
func (c *clock) timestamp() time.Time {
	if c.durable {
		return realTime()
	}
	return c.date()
}

// agingDate returns the date up to which items and stream records have aged.
// The manual clock can hold back what is in a file, but never make it older than it is.
func (c *clock) agingDate() time.Time {
	date := c.date()
	if stamp := c.timestamp(); stamp.Before(date) {
		return stamp
	}
	return date
}

func (s *store) Now() time.Time { return s.simulation.Load().date() }

func (s *store) MoveTo(date time.Time) error {
	s.configuring.Lock()
	defer s.configuring.Unlock()
	moved := *s.simulation.Load()
	switch ahead := date.Sub(moved.date()); {
	case !moved.ManualClock:
		return diag.New(diag.InvalidSetting, "only the manual clock can be set").
			WithHint("first: SET clock = 'manual';")
	case ahead > maxElapsed-moved.elapsed:
		return diag.New(diag.InvalidSetting, "the clock runs for at most 200 years")
	case ahead > 0:
		moved.elapsed += ahead
	default:
		s.expireAll()
		moved.origin = date.Add(-moved.elapsed)
	}
	s.simulation.Store(&moved)
	return nil
}

func (sim *simulation) lagOf(tr *tree) time.Duration { return sim.lag(tr.global()) }

func (sim *simulation) lag(global bool) time.Duration {
	lag, _ := sim.LagOf(global)
	return lag
}

// viewOf returns a tree as a read sees it, which is consistent or is not, and is marked stale or is not.
func (sim *simulation) viewOf(tr *tree, consistent, stale bool) view {
	_, forFault := sim.LagOf(tr.global())
	return tr.view(capacity.StrongIf(consistent || forFault && !stale))
}

// commitTime is when a commit is applied. Its writes all have one time, so that they arrive together.
type commitTime struct {
	*simulation
	time time.Duration
}

func (s *store) Simulation() backend.Simulation { return s.simulation.Load().Simulation }

func (s *store) Configure(change func(*backend.Simulation)) {
	s.configuring.Lock()
	defer s.configuring.Unlock()
	before := s.simulation.Load()
	after := &simulation{Simulation: before.Simulation, clock: clock{durable: before.durable}}
	change(&after.Simulation)
	if after.lag(true) > before.lag(true) || after.lag(false) > before.lag(false) {
		s.eachTable(func(t *table) { t.catchUp(before) }) // a longer lag must not take back what has arrived
	}
	if after.Lingering() > before.Lingering() || before.ManualClock && !after.ManualClock {
		s.expireAll()
	}
	after.elapsed = before.now()
	after.origin = before.date().Round(0).Add(-after.elapsed)
	if !after.ManualClock {
		after.since = time.Now()
	}
	s.simulation.Store(after)
}

func (s *store) Wait(ctx context.Context, d time.Duration) error {
	if moved, err := s.moveClock(d); moved || err != nil {
		return err
	}
	return backend.Sleep(ctx, d)
}

// moveClock reports false if the clock is not manual. Each table catches up when it is next used.
func (s *store) moveClock(d time.Duration) (bool, error) {
	s.configuring.Lock()
	defer s.configuring.Unlock()
	later := *s.simulation.Load()
	if !later.ManualClock {
		return false, nil
	}
	if d > maxElapsed-later.elapsed {
		return false, diag.New(diag.InvalidValue, "the clock runs for at most 200 years")
	}
	later.elapsed += d
	s.simulation.Store(&later)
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
	sim := s.simulation.Load()
	s.eachTable(func(t *table) {
		now := sim.now()
		for _, tr := range t.trees {
			longest = max(longest, tr.backfill.left(now))
			if n := len(tr.lag.queue); n > 0 {
				longest = max(longest, sim.lagOf(tr)-(now-tr.lag.queue[n-1].at))
			}
		}
	})
	return longest
}
