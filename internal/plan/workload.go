package plan

import "github.com/keyql/keyql/internal/plan/calc"

// CreatePattern adds a pattern, whose statement has been found sound.
type CreatePattern struct {
	Common
	Rate float64 // calls a second
}

// Assert tests each row of a statement.
type Assert struct {
	Common
	Condition *calc.Node
	Rows      Inner
}
