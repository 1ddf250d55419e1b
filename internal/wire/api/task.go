package api

import (
	"github.com/keyql/keyql/internal/hazard"
	"github.com/keyql/keyql/internal/schema"
)

// Prepare reads a call and checks it, and touches no item.
type Prepare func(*Call) (Task, error)

// Task is the work of a call that has been prepared.
type Task interface {
	Scope() Scope
	// Request describes a task that has actions, so that faults can be aimed at it. It is seldom called.
	Request(c *Call) hazard.Request
	// Run does the work, adds its cost to the call's Usage, and returns a reply for encoding/json.
	Run(c *Call, allowed Allowance) (reply any, err error)
	// RecordTraffic counts the call in the workload. It is called even if a fault kept Run from being called.
	RecordTraffic(c *Call)
}

// Scope is what decides which faults can strike a task. None strikes a task that has no actions.
type Scope struct {
	Grouping Grouping
	Writes   bool
	Table    *schema.Table // of its first action
	Actions  int           // on items; a page of a query is one
}

// Grouping is how a call holds its actions, and so how it tells of one that was not done.
type Grouping uint8

// The groupings.
const (
	Single         Grouping = iota
	Batch                   // returns them as unprocessed, and fails if it did none
	StatementBatch          // gives each an error of its own
	Transaction             // is cancelled
)

// Allowance is how much of a batch a fault lets it try.
type Allowance struct {
	Actions int                       // how many, from the first
	Denial  func(*schema.Table) error // the error of a later one, given its table
}

// Operation answers, in one step, a call that is not on items. As a Task it meets no fault and is no traffic.
type Operation func(*Call) (reply any, err error)

// Prepare leaves all to Run.
func (op Operation) Prepare(*Call) (Task, error) { return op, nil }

// Scope implements Task.
func (Operation) Scope() Scope { return Scope{} }

// Request implements Task.
func (Operation) Request(*Call) hazard.Request { return hazard.Request{} }

// Run implements Task.
func (op Operation) Run(c *Call, _ Allowance) (any, error) { return op(c) }

// RecordTraffic implements Task.
func (Operation) RecordTraffic(*Call) {}
