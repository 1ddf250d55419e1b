package engine

import "github.com/keyql/keyql/internal/backend"

// SaveThrottle returns a function that puts the setting throttle back as it is now, chosen by the user or not.
// The engine must not be remote.
func (e *Engine) SaveThrottle() (restore func()) {
	enforced, chosen := e.Simulation().Throttle, e.throttleChosen.Load()
	return func() {
		e.simulator.Configure(func(s *backend.Simulation) { s.Throttle = enforced })
		e.throttleChosen.Store(chosen)
	}
}
