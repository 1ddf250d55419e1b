// Package patterns runs the statements about patterns: it keeps them, draws their calls, and words what
// the packages under internal/design make of them.
package patterns

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/design/forecast"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/internal/workload"
)

// maxPatterns bounds the work of one forecast.
const maxPatterns = 500

// Definition is a pattern as it was written.
type Definition struct {
	Name        string
	Rate        float64 // calls a second
	Statements  []string
	Transaction bool
}

// text returns what follows AS.
func (d Definition) text() string {
	if d.Transaction {
		return "(" + strings.Join(d.Statements, "; ") + ")"
	}
	return d.Statements[0]
}

// sql returns the statement that makes the pattern, or changes it to this.
func (d Definition) sql() string {
	return fmt.Sprintf("CREATE OR REPLACE PATTERN %s RATE %s AS %s;",
		quote.Name(d.Name), workload.FormatRate(d.Rate), d.text())
}

// Set is a database's patterns, in the order of their making, and what is assumed of its tables.
// It is safe for concurrent use, and the zero Set is empty.
type Set struct {
	mu  sync.Mutex
	all []Definition
	// An assumption goes by its table's name, as a pattern does, so it holds for a table that is rebuilt.
	assumed map[string]forecast.Assumption
}

// All returns a copy of the patterns.
func (s *Set) All() []Definition {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.all)
}

// CopyFrom fills a new set with what another has.
func (s *Set) CopyFrom(other *Set) {
	other.mu.Lock()
	defer other.mu.Unlock()
	s.all, s.assumed = slices.Clone(other.all), maps.Clone(other.assumed)
}

func (s *Set) position(name string) int {
	return slices.IndexFunc(s.all, func(p Definition) bool { return p.Name == name })
}

// create adds a pattern whose name is free.
func (s *Set) create(pattern Definition) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.position(pattern.Name) >= 0 {
		return diag.New(diag.PatternExists, "pattern %s already exists", quote.Name(pattern.Name)).
			WithHint("CREATE OR REPLACE PATTERN changes it")
	}
	return s.add(pattern)
}

// replace adds a pattern, or puts it in the place of the one with its name.
func (s *Set) replace(pattern Definition) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	at := s.position(pattern.Name)
	if at < 0 {
		return s.add(pattern)
	}
	s.all[at] = pattern
	return nil
}

func (s *Set) add(pattern Definition) error {
	if len(s.all) == maxPatterns {
		return diag.New(diag.TooComplex, "there can be at most %d patterns", maxPatterns)
	}
	s.all = append(s.all, pattern)
	return nil
}

// drop removes a pattern.
func (s *Set) drop(name string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	at := s.position(name)
	if at < 0 {
		return diag.New(diag.PatternNotFound, "there is no pattern %s", quote.Name(name)).
			WithHint("SHOW WORKLOAD lists the patterns")
	}
	s.all = slices.Delete(s.all, at, at+1)
	return nil
}

// Create runs CREATE PATTERN, and returns its status line.
func (s *Set) Create(p *plan.CreatePattern) (string, error) {
	add := s.create
	if p.Replace {
		add = s.replace
	}
	err := add(Definition{Name: p.Name.Text, Rate: p.Rate, Statements: p.Statements, Transaction: p.Transaction})
	return "created pattern " + quote.Name(p.Name.Text), source.At(p.Name.Span, err)
}

// Drop runs DROP PATTERN, and returns its status line.
func (s *Set) Drop(p *plan.DropPattern) (string, error) {
	err := s.drop(p.Name.Text)
	if err != nil && p.IfExists {
		return "there is no pattern " + quote.Name(p.Name.Text), nil
	}
	return "dropped pattern " + quote.Name(p.Name.Text), source.At(p.Name.Span, err)
}
