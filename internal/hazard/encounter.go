package hazard

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/backend"
)

// retried are the faults that make a client send a request again.
const retried = backend.Throttle | backend.ServerError | backend.Conflict | backend.Unprocessed | backend.LostReply

// Encounter is one request, and the faults that it meets. A nil Encounter meets none.
type Encounter struct {
	Request
	drawn, exposed, struck backend.Faults
	left                   []Target // that the client must send again
	shape                  *Shape
}

// awaited is a target that a client must send again.
type awaited struct {
	shape *Shape
	fault backend.Faults
}

// Attends reports whether requests must go through Begin and End. Mostly they need not.
func (l *Log) Attends(settings *backend.FaultSettings) bool {
	return settings.Kinds != 0 || l.listening.Load() || l.awaiting.Load()
}

// Struck returns how many requests have been struck.
func (l *Log) Struck() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.struck
}

// RestartCount forgets how many requests have been struck.
func (l *Log) RestartCount() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.struck = 0
}

// Begin draws the faults that may strike a request.
func (l *Log) Begin(r Request, settings *backend.FaultSettings, random rand.Source) *Encounter {
	l.mu.Lock()
	defer l.mu.Unlock()
	e := &Encounter{Request: r, shape: l.shapeOf(&r)}
	isRetry := l.arrive(&r)
	if !selects(settings, &r) || settings.Limit > 0 && l.struck >= settings.Limit {
		return e
	}
	for fault := range settings.Kinds.Each() {
		if rand.New(random).Float64() < settings.Rate {
			e.drawn |= fault
		}
	}
	if settings.Pace == backend.Gentle && (isRetry || !e.shape.isDue()) {
		e.drawn &^= retried
	}
	if e.drawn != 0 {
		l.struck++ // now, so that requests side by side keep to the limit; End takes it back if nothing came of it
	}
	return e
}

func selects(s *backend.FaultSettings, r *Request) bool {
	return (s.On == backend.AllRequests || r.Writes == (s.On == backend.Writes)) &&
		(s.Table == "" || s.Table == r.Table) &&
		(s.Operation == "" || strings.EqualFold(s.Operation, r.Operation)) &&
		(s.Shapes == "" || strings.Contains(s.Shapes, r.ID))
}

// isDue spares more and more of a shape's requests, since each retry costs the client a pause.
func (s *Shape) isDue() bool {
	const always = 32
	s.chances++
	return s.Struck < always || bits.OnesCount(uint(s.chances)) == 1
}

// arrive reports whether a request sends again what a fault left undone, or in doubt.
func (l *Log) arrive(r *Request) (isRetry bool) {
	for _, target := range r.Targets {
		if was, ok := l.awaited[target]; ok {
			if was.shape.ID == r.ID && !isRetry {
				was.shape.Retried++
			}
			isRetry = true
			delete(l.awaited, target)
		}
	}
	l.awaiting.Store(len(l.awaited) > 0)
	return isRetry
}

// End notes what came of a request.
func (l *Log) End(e *Encounter) {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := e.shape
	if l.written = l.written || e.Writes; !l.written {
		e.exposed &^= backend.StaleRead | backend.StaleIndex | backend.Conflict
	}
	s.Exposed |= e.exposed
	if e.struck == 0 {
		if e.drawn != 0 {
			l.struck = max(0, l.struck-1)
		}
		return
	}

	if s.Struck++; s.Struck == 1 {
		s.describe(&e.Request)
	}
	if len(s.Tables) < maxTables && !slices.Contains(s.Tables, e.Table) {
		s.Tables = append(slices.Clip(s.Tables), strings.Clone(e.Table))
	}
	if l.awaited == nil || len(l.awaited) >= maxAwaited {
		l.awaited = map[Target]awaited{}
	}
	for _, target := range e.left {
		l.awaited[target] = awaited{s, e.struck}
	}
	l.awaiting.Store(len(l.awaited) > 0)
}

// Drew reports whether a fault may strike the request.
func (e *Encounter) Drew(fault backend.Faults) bool { return e != nil && e.drawn.Has(fault) }

// Expose notes that an application could be wrong about what a fault does to a request like this one.
func (e *Encounter) Expose(fault backend.Faults) {
	if e != nil {
		e.exposed |= fault
	}
}

// Strike notes that a fault has had an effect, after which the client must send some targets again.
func (e *Encounter) Strike(fault backend.Faults, left ...Target) {
	e.struck, e.left = e.struck|fault, append(e.left, left...)
}
