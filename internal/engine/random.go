package engine

import (
	"math/rand/v2"
	"sync"

	"github.com/keyql/keyql/internal/backend"
)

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

// Uint64 implements rand.Source.
func (r *Random) Uint64() uint64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ensureSeeded()
	return r.generator.Uint64()
}

// DrawFault returns the fault that is to strike a request, which is nearly always none.
func (e *Engine) DrawFault(request backend.FaultTarget) backend.Fault {
	settings := e.Simulation()
	exposed := settings.FaultOn == backend.AllRequests || settings.FaultOn == request
	if settings.Fault == backend.NoFault || !exposed || rand.New(&e.Random).Float64() >= settings.FaultRate {
		return backend.NoFault
	}
	return settings.Fault
}
