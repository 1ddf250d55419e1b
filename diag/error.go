// Package diag defines keyql's errors: a stable code, a position, a message and a hint.
package diag

import (
	"errors"
	"fmt"
)

// Error is an error that a user can act on. Test for one kind with
// errors.Is(err, diag.Throttled), or reach the fields with errors.As.
type Error struct {
	Code     Code
	Message  string
	Hint     string   // how to fix it, often a statement; may be empty or have several lines
	Position Position // zero when the error is not about a statement
	cause    error
}

// Position is the part of a statement that an error is about.
type Position struct {
	File         string
	Line, Column int // from 1; a column is a character
	// The source line, in three parts. Before and After are cut short on a long line.
	Before, Culprit, After string
}

// New returns an error with a message formatted as by fmt.Errorf, %w included.
func New(code Code, format string, args ...any) *Error {
	err := fmt.Errorf(format, args...)
	return &Error{Code: code, Message: err.Error(), cause: errors.Unwrap(err)}
}

// From returns the *Error in the chain of a non-nil err, or else err under the fallback code.
func From(err error, fallback Code) *Error {
	if coded, ok := errors.AsType[*Error](err); ok {
		return coded
	}
	return New(fallback, "%w", err)
}

// WithHint sets the hint, formatted as by fmt.Sprintf, and returns e.
func (e *Error) WithHint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

// Error returns the position, code and message on one line.
func (e *Error) Error() string {
	text := fmt.Sprintf("error[%s]: %s", string(e.Code), e.Message)
	if p := e.Position; p.Line > 0 {
		return fmt.Sprintf("%s:%d:%d: %s", p.File, p.Line, p.Column, text)
	}
	return text
}

// Is reports whether target is the error's code.
func (e *Error) Is(target error) bool { return target == e.Code }

// Unwrap returns the error that caused this one, if any.
func (e *Error) Unwrap() error { return e.cause }
