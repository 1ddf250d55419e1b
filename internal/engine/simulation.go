package engine

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/keyql/keyql/internal/backend"
)

// Simulator returns the back end, unless it is remote.
func (e *Engine) Simulator() backend.Simulator { return e.simulator }

// Simulation returns the settings of the simulation, or DynamoDB's own limits.
func (e *Engine) Simulation() backend.Simulation {
	if e.simulator == nil {
		return backend.DefaultSimulation
	}
	return e.simulator.Simulation()
}

// Now returns the date and time on the back end's clock.
func (e *Engine) Now() time.Time {
	if e.simulator == nil {
		return time.Now()
	}
	return e.simulator.Now()
}

// Wait sleeps, or moves the manual clock.
func (e *Engine) Wait(ctx context.Context, d time.Duration) error {
	if e.simulator == nil {
		return backend.Sleep(ctx, d)
	}
	return e.simulator.Wait(ctx, d)
}

// KeepThrottle notes that the user has set throttle, so that RelaxThrottle leaves it alone.
func (e *Engine) KeepThrottle() { e.throttleChosen.Store(true) }

// RelaxThrottle gives an embedded engine the server's default: no throttling unless it was asked for.
func (e *Engine) RelaxThrottle() {
	if !e.throttleChosen.Load() {
		e.simulator.Configure(func(s *backend.Simulation) { s.Throttle = false })
	}
}

// SaveThrottle returns a function that puts the setting throttle back as it is now, chosen by the user or not.
// The engine must not be remote.
func (e *Engine) SaveThrottle() (restore func()) {
	enforced, chosen := e.Simulation().Throttle, e.throttleChosen.Load()
	return func() {
		e.simulator.Configure(func(s *backend.Simulation) { s.Throttle = enforced })
		e.throttleChosen.Store(chosen)
	}
}

// Random is the one source of chance, for faults and random functions, so that a seed makes a whole run repeatable.
// It is safe for concurrent use. The zero Random takes a seed of its own.
type Random struct {
	mu        sync.Mutex
	seed      uint64
	generator *rand.PCG
}

// largestOwnSeed keeps a seed that is shown short enough to type again.
const largestOwnSeed = 1_000_000_000

func (r *Random) ensureSeeded() {
	if r.generator == nil {
		r.seed = rand.Uint64N(largestOwnSeed)
		r.generator = rand.NewPCG(r.seed, 0)
	}
}

// Seed returns the seed that the numbers started from.
func (r *Random) Seed() uint64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ensureSeeded()
	return r.seed
}

// Reseed starts the numbers again.
func (r *Random) Reseed(seed uint64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.seed, r.generator = seed, rand.NewPCG(seed, 0)
}

// follow makes a new Random go on from where another is, so that it repeats none of the numbers drawn so far.
func (r *Random) follow(other *Random) {
	other.mu.Lock()
	defer other.mu.Unlock()
	other.ensureSeeded()
	r.seed, r.generator = other.seed, new(*other.generator)
}

// Uint64 implements rand.Source.
func (r *Random) Uint64() uint64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ensureSeeded()
	return r.generator.Uint64()
}
