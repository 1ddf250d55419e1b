// Package fault says which of DynamoDB's rules was broken, as data.
//
// The code that guards a rule builds a Cause and writes no sentence. SQL's words for it are in
// this package; the wire server finds the Cause with Of, and gives it the service's words.
package fault

import (
	"errors"
	"fmt"

	"github.com/keyql/keyql/diag"
)

// Cause is a broken rule and what broke it. Each Reason fills the fields that it needs.
type Cause struct {
	Reason    Reason
	Owner     Owner
	Attribute string // or a path, as a statement spells it
	Other     string // a second path, or an operator's or a function's name
	Want, Got Type
	Value     fmt.Stringer // the value or key at fault
	Limit     int64
	Actual    int64
	Names     []string // those that exist, where one was not found; or those at fault
	Throttle  Throttle
	Fix       string // SQL that mends it, where that takes the whole definition to write
}

// Owner is a table, or one of its indexes.
type Owner struct {
	Table string
	Index string // empty for the table itself
	Local bool
}

// Type is a value.Kind. It is an interface because package value reports faults too.
type Type interface {
	String() string
	Code() string
}

func (c *Cause) Error() string { return c.sqlError().Message }

// Err returns the cause as an error in SQL's words.
func (c Cause) Err() *diag.Error {
	worded := c.sqlError()
	err := diag.New(worded.Code, "%w", &c)
	err.Hint = worded.Hint
	return err
}

// Of returns the cause in an error's chain, or nil.
func Of(err error) *Cause {
	cause, _ := errors.AsType[*Cause](err)
	return cause
}

// Is reports whether an error has a cause with this reason.
func Is(err error, reason Reason) bool {
	cause := Of(err)
	return cause != nil && cause.Reason == reason
}

func (c *Cause) sqlError() *diag.Error {
	for _, describe := range [...]func() *diag.Error{
		c.definitionError, c.itemError, c.expressionError, c.serviceError,
	} {
		if err := describe(); err != nil {
			return err
		}
	}
	panic(fmt.Sprintf("fault: reason %d has no words", c.Reason))
}

// ErrDenied is in the chain of a remote service's error when the caller lacks the right.
var ErrDenied = errors.New("access is denied")

// MaxDepth is DynamoDB's limit on nesting; a top-level attribute is level 1.
// It is defined here because package value enforces it too, and imports this one.
const MaxDepth = 32

// NestedTooDeep returns the error for a value past MaxDepth.
func NestedTooDeep() error { return Cause{Reason: TooDeep}.Err() }
