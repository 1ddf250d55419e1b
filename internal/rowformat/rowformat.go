// Package rowformat writes rows as CSV and JSON, for the shell's output and for
// EXPORT alike. It also holds the rules for a CSV cell that IMPORT must undo.
package rowformat

import "github.com/keyql/keyql/internal/report"

// An Encoder writes the rows of one statement after another in one format.
type Encoder interface {
	report.Sink
	// Finish writes whatever is held or still open, and forgets the statement.
	Finish() error
}
