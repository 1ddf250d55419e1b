// Package plan holds what the planner decided about a statement. Every statement has a plan, and a plan is never
// changed. That of a read or a write holds none of the statement's values, unless it computes, so it serves every
// statement of its shape.
package plan

import "github.com/keyql/keyql/internal/source"

// Plan is a pointer to one of this package's statement types.
type Plan interface {
	// Shared returns what every plan has.
	Shared() *Common
}

// Common is what every plan has.
type Common struct {
	Warnings []string
	OneOff   bool // whether a read or a write holds some of the statement's values, and so serves no other
}

// Shared implements Plan.
func (c *Common) Shared() *Common { return c }

// Name is a name or a text, with its place in the statement.
type Name struct {
	Text string
	Span source.Span
}

// Begin starts a transaction.
type Begin struct{ Common }

// Commit ends one, and makes its writes.
type Commit struct{ Common }

// Rollback ends one, and discards them.
type Rollback struct{ Common }

// Set changes a setting.
type Set struct {
	Common
	Setting, Value Name
}

// Wait lets time pass.
type Wait struct {
	Common
	Duration Name
}

// WaitForIndexes waits until every index has caught up.
type WaitForIndexes struct{ Common }

// ResetCapacity forgets the units spent.
type ResetCapacity struct{ Common }

// ResetDatabase puts a server's tables back as they were at its start.
type ResetDatabase struct{ Common }

// Truncate removes all of a table's items.
type Truncate struct {
	Common
	Table Name
}

// Help explains a topic.
type Help struct {
	Common
	Topic string
}
