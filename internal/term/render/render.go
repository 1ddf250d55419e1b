// Package render shows rows, status lines, errors and warnings.
package render

import (
	"io"

	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/rowformat"
	"github.com/keyql/keyql/value"
)

// Formats lists the output formats, the default first.
var Formats = []string{"table", "vertical", "json", "jsonl", "csv", "ddbjson", "markdown"}

// Options say how output is to look.
type Options struct {
	Format   string // one of Formats; any other means the default
	Color    bool
	Terminal bool       // whether CSV must escape control characters, as the other formats always do
	Width    func() int // the columns that a table may fill; nil or 0 for no limit
}

// Writer writes the results of a run. Each statement is an optional Begin and
// its rows, then End or Abort.
type Writer struct {
	out        io.Writer
	encoder    rowformat.Encoder
	color      bool
	showStatus bool

	// Of the current statement.
	begun, hasRows bool
	layout         report.Layout
}

// New returns a Writer that makes many small writes to out.
func New(out io.Writer, options Options) *Writer {
	w := &Writer{out: out, color: options.Color}
	switch options.Format {
	case "json":
		w.encoder = rowformat.NewJSON(out)
	case "jsonl":
		w.encoder = rowformat.NewJSONLines(out)
	case "ddbjson":
		w.encoder = rowformat.NewTypedJSON(out)
	case "csv":
		w.encoder = rowformat.NewCSV(out, rowformat.CSVOptions{Printable: options.Terminal})
	case "markdown":
		w.encoder = &display{out: out, options: options}
	default:
		w.encoder = &display{out: out, options: options}
		w.showStatus = true
	}
	return w
}

// Begin starts a statement's rows.
func (w *Writer) Begin(header report.Header) error {
	w.begun = true
	w.layout = header.Layout
	return w.encoder.Begin(header)
}

// Row writes a row, or holds it until more is known about the columns.
func (w *Writer) Row(row value.Item) error {
	w.hasRows = true
	return w.encoder.Row(row)
}

// End completes the output of a statement that succeeded.
func (w *Writer) End(summary report.Summary) error {
	hadRows := w.hasRows
	bareDocument := w.begun && w.layout == report.Document && summary.Message == ""
	if err := w.finish(); err != nil || !w.showStatus || bareDocument {
		return err
	}
	line := dim.paint(statusLine(summary), w.color) + "\n"
	if hadRows {
		line += "\n"
	}
	_, err := io.WriteString(w.out, line)
	return err
}

// Abort completes the output of a statement that failed, keeping its rows so far.
func (w *Writer) Abort() error { return w.finish() }

func (w *Writer) finish() error {
	if !w.begun {
		return nil
	}
	w.begun = false
	w.hasRows = false
	return w.encoder.Finish()
}
