package forecast

import (
	"slices"
	"sync"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/text/quote"
)

// maxPatterns bounds the work of one forecast.
const maxPatterns = 500

// Pattern is a read or a write that an application makes at a steady rate.
type Pattern struct {
	Name      string
	Rate      float64 // calls a second
	Statement string
}

// Patterns is a database's patterns, in the order of their making. It is safe for concurrent use, and the zero Patterns is empty.
type Patterns struct {
	mu  sync.Mutex
	all []Pattern
}

// All returns a copy of the patterns.
func (ps *Patterns) All() []Pattern {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	return slices.Clone(ps.all)
}

func (ps *Patterns) position(name string) int {
	return slices.IndexFunc(ps.all, func(p Pattern) bool { return p.Name == name })
}

// Create adds a pattern whose name is free.
func (ps *Patterns) Create(pattern Pattern) error {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	if ps.position(pattern.Name) >= 0 {
		return diag.New(diag.PatternExists, "pattern %s already exists", quote.Name(pattern.Name)).WithHint("CREATE OR REPLACE PATTERN changes it")
	}
	return ps.add(pattern)
}

// Replace adds a pattern, or puts it in the place of the one with its name.
func (ps *Patterns) Replace(pattern Pattern) error {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	at := ps.position(pattern.Name)
	if at < 0 {
		return ps.add(pattern)
	}
	ps.all[at] = pattern
	return nil
}

func (ps *Patterns) add(pattern Pattern) error {
	if len(ps.all) == maxPatterns {
		return diag.New(diag.TooComplex, "there can be at most %d patterns", maxPatterns)
	}
	ps.all = append(ps.all, pattern)
	return nil
}

// Drop removes a pattern.
func (ps *Patterns) Drop(name string) error {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	at := ps.position(name)
	if at < 0 {
		return diag.New(diag.PatternNotFound, "there is no pattern %s", quote.Name(name)).WithHint("SHOW WORKLOAD lists the patterns")
	}
	ps.all = slices.Delete(ps.all, at, at+1)
	return nil
}
