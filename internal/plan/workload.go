package plan

import (
	"time"

	"github.com/keyql/keyql/internal/plan/calc"
	"github.com/keyql/keyql/internal/schema"
)

// CreatePattern adds a pattern, whose statements have been found sound.
type CreatePattern struct {
	Common
	Name        Name
	Replace     bool
	Rate        float64 // calls a second
	Statements  []string
	Transaction bool
}

// DropPattern removes a pattern.
type DropPattern struct {
	Common
	Name     Name
	IfExists bool
}

// ShowWorkload shows what the patterns cost.
type ShowWorkload struct {
	Common
	ByIndex bool
	After   time.Duration // for which the patterns run first
}

// Assume makes a table's items a sample of a table of some size.
type Assume struct {
	Common
	Table    *schema.Table
	Items    float64
	Distinct map[string]float64 // how many values some attributes have
}

// Advise says which indexes to add, change or drop.
type Advise struct{ Common }

// Design searches for the best keys and indexes.
type Design struct {
	Common
	Tables []Name // or nil for all that a pattern uses
	Script bool   // whether the result is one text, to be run
}

// Assert tests each row of a statement.
type Assert struct {
	Common
	Condition *calc.Node
	Written   Name // the condition, as it was written
	Rows      Plan
}
