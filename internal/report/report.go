// Package report is what the executor says about a statement, before anyone has
// chosen how to show it.
package report

import (
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/value"
)

// Sink receives a statement's rows as they are read. Begin is called once,
// before any row, and not at all for a statement that returns none.
type Sink interface {
	Begin(Header) error
	Row(value.Item) error
}

// Client is whoever asked for a statement to be run.
type Client interface {
	Sink
	// Progress is called now and then during long work.
	Progress(Progress)
	// Confirm is called before a destructive change to a remote table.
	Confirm(question string) bool
}

// Header describes the rows to come. Its slice is shared and must not be changed.
type Header struct {
	Columns []string
	// Open means that rows may have attributes beyond Columns, as for SELECT *.
	Open   bool
	Layout Layout
}

// Layout is how rows are best shown to a person. Formats for programs ignore it.
type Layout uint8

// The layouts.
const (
	Grid     Layout = iota
	Tree            // EXPLAIN: one row, with a branch for each column that has a value
	Bars            // a grid with a bar for each row's "bytes"; the first row is the largest
	Document        // one column of text with line breaks, shown as it is
	Findings        // ADVISE: a paragraph for each row
	Designs         // DESIGN: a definition with its reasons for each row
	Changes         // keyql diff: a paragraph for each row
	Hazards         // a request and its bug for each row
)

// Progress is how far some long work has come.
type Progress struct {
	Task        string
	Done, Total int64 // Total is 0 when it is not known
	Bytes       bool  // whether those count bytes
}

// Summary is what a finished statement did.
type Summary struct {
	// Message says it in words, such as "created table songs". When it is empty,
	// Count and Verb say it: "3 items inserted", or "3 rows" if there is no verb.
	Message string
	Count   int
	Verb    string

	Path  Path
	Units capacity.Usage // valid until the session's next statement
	// After is the key that a page ended on, if more may follow, and NextPage the statement that goes on from there.
	After    value.Item
	NextPage string
	Paged    bool     // whether the statement had a PAGE, be it the last
	Notes    []string // further remarks for the status line
	Warnings []string // for standard error
}

// Path is how a statement found its items. It is zero if it looked for none.
type Path struct {
	Access     string // "get", "query" or "scan"
	Table      string
	Index      string // empty for the table itself
	Local      bool   // whether Index is a local index
	Fetch      bool   // whether whole items were fetched from the table
	Consistent bool
	Read       int // items read, before the filter
	Pending    int // writes that had not yet reached what was read
}
