package hazard

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/backend"
)

// Encounter is one request, and the faults that it meets. A nil Encounter meets none.
type Encounter struct {
	Request
	drawn, exposed, struck backend.Faults
	left                   []Target // that the client must send again
	shape                  *Shape

	isGentle bool
	isRetry  bool // whether it sends again what a fault left undone, or in doubt
	isResent bool // whether it does so word for word, as an SDK does
}

// awaited is a target that a client must send again.
type awaited struct {
	shape *Shape
	fault backend.Faults
	first Target // of its request; what a batch leaves undone never includes that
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
	l.struck, l.pacer = 0, pacer{}
}

// Begin draws the faults that may strike a request.
func (l *Log) Begin(r Request, settings *backend.FaultSettings, random rand.Source) *Encounter {
	l.mu.Lock()
	defer l.mu.Unlock()
	e := &Encounter{Request: r, shape: l.shapeOf(&r), isGentle: settings.Pace == backend.Gentle}
	e.shape.noteTable(r.Table)
	l.arrive(e)
	if selects(settings, &r) && (settings.Limit == 0 || l.struck < settings.Limit) {
		for fault := range settings.Kinds.Each() {
			if rand.New(random).Float64() < settings.Rate {
				e.drawn |= fault
			}
		}
	}
	if e.isGentle {
		l.pacer.begin(e)
	}
	if e.drawn != 0 {
		l.struck++ // now, so that requests side by side keep to the limit; End takes it back if nothing came of it
	}
	return e
}

func selects(s *backend.FaultSettings, r *Request) bool {
	return (s.On == backend.AllRequests || r.Writes == (s.On == backend.Writes)) &&
		(s.Table == "" || s.Table == r.Table || slices.Contains(r.OtherTables, s.Table)) &&
		(s.Operation == "" || s.Operation == r.Operation) &&
		(s.Shapes == "" || strings.Contains(s.Shapes, r.ID))
}

// arrive works out whether a request is a retry. That takes no header, since not every client sends one.
func (l *Log) arrive(e *Encounter) {
	if was, ok := l.awaited[e.Whole]; ok {
		was.shape.Retried++
		e.isRetry, e.isResent = true, was.fault.Has(resent)
		delete(l.awaited, e.Whole)
	}
	for _, target := range e.Targets {
		was, ok := l.awaited[target]
		if !ok {
			continue
		}
		isRest := was.fault.Has(backend.Unprocessed) && !slices.Contains(e.Targets, was.first)
		if !e.isRetry && was.shape.Operation == e.Operation && (isRest || was.fault.Has(backend.Conflict)) {
			was.shape.Retried++
		}
		e.isRetry = true
		delete(l.awaited, target)
	}
	l.awaiting.Store(len(l.awaited) > 0)
}

// End notes what came of a request, which was answered with an error or was not.
func (l *Log) End(e *Encounter, failed bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := e.shape
	if l.written = l.written || e.Writes; !l.written {
		e.exposed &^= backend.StaleRead | backend.StaleIndex | backend.Conflict
	}
	s.Exposed |= e.exposed
	if e.isGentle {
		l.pacer.end(e, failed)
	}
	if e.struck == 0 {
		if e.drawn != 0 {
			l.struck = max(0, l.struck-1)
		}
		return
	}
	if s.Struck++; s.Struck == 1 {
		s.describe(&e.Request)
	}

	if e.struck.Has(resent | backend.Conflict) { // an SDK can be told to resend after a conflict too
		e.left = append(e.left, e.Whole)
	}
	if l.awaited == nil || len(l.awaited) >= maxTargets {
		l.awaited = map[Target]awaited{}
	}
	for _, target := range e.left {
		l.awaited[target] = awaited{s, e.struck, e.Targets[0]}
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
