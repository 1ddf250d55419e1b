package datafile

import (
	"bufio"
	"compress/gzip"
	"errors"
	"io"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/rowformat"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/fileerror"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// WriteOptions say how to write a file.
type WriteOptions struct {
	Format string        // in lower case; empty to go by the file's extension
	Table  *schema.Table // the table that is read, or nil if the rows come from none
	Whole  bool          // whether the rows are all of the table's items, not a query's result

	// IsDatabase, if set, tells from its first bytes a file that must not be overwritten.
	IsDatabase func(head []byte) bool
}

// Writer writes rows to a file, which appears whole at Commit or not at all.
type Writer struct {
	path    string
	file    *pendingFile
	zipper  *gzip.Writer // nil for a file that is not compressed
	buffer  *bufio.Writer
	encoder rowformat.Encoder
}

// Create starts a file. The caller must call Commit or Abort.
func Create(path string, options WriteOptions) (*Writer, error) {
	format, err := exportFormat(path, options.Format)
	if err != nil {
		return nil, err
	}
	if format == formatSQL && options.Table == nil {
		return nil, diag.New(diag.Unsupported, "these rows come from no table, so an INSERT could not put them back").
			WithHint("choose another format, such as csv or jsonl")
	}
	file, err := createPending(path, options.IsDatabase)
	if err != nil {
		return nil, writeError(path, err)
	}
	w := &Writer{path: path, file: file}
	var out io.Writer = file
	if _, zipped := extension(path); zipped {
		w.zipper = gzip.NewWriter(file)
		out = w.zipper
	}
	w.buffer = bufio.NewWriterSize(out, bufferBytes)
	w.encoder = newEncoder(w.buffer, format, options)
	return w, nil
}

func newEncoder(out *bufio.Writer, format string, options WriteOptions) rowformat.Encoder {
	switch format {
	case formatSQL:
		return &scriptEncoder{out: out, table: options.Table, whole: options.Whole}
	case formatCSV:
		return rowformat.NewCSV(out, rowformat.CSVOptions{Delimiter: ',', ForImport: true})
	case formatTSV:
		return rowformat.NewCSV(out, rowformat.CSVOptions{Delimiter: '\t', ForImport: true})
	case formatJSON:
		return rowformat.NewJSON(out)
	case formatLines:
		return rowformat.NewJSONLines(out)
	default:
		return rowformat.NewTypedJSON(out)
	}
}

// Begin implements report.Sink.
func (w *Writer) Begin(header report.Header) error { return w.explain(w.encoder.Begin(header)) }

// Row implements report.Sink.
func (w *Writer) Row(row value.Item) error { return w.explain(w.encoder.Row(row)) }

// Commit puts the finished file in its place.
func (w *Writer) Commit() error {
	defer w.Abort()
	err := w.encoder.Finish()
	if err == nil {
		err = w.buffer.Flush()
	}
	if err == nil && w.zipper != nil {
		err = w.zipper.Close()
	}
	if err == nil {
		err = w.file.commit()
	}
	return w.explain(err)
}

// Abort leaves the path as it was. After Commit it does nothing.
func (w *Writer) Abort() {
	w.buffer.Reset(refusingWriter{}) // so that the encoder drops its held rows without writing them
	_ = w.encoder.Finish()
	w.file.discard()
}

func (w *Writer) explain(err error) error {
	if err == nil {
		return nil
	}
	return writeError(w.path, err)
}

func writeError(path string, err error) error {
	if coded, ok := errors.AsType[*diag.Error](err); ok {
		return coded
	}
	return fileerror.Cannot("write", path, err)
}

type refusingWriter struct{}

func (refusingWriter) Write([]byte) (int, error) { return 0, io.ErrClosedPipe }

// Each INSERT is a commit, so it takes many items, but stays far below the limits on a statement.
const (
	insertItems = 100
	insertBytes = 256 << 10
)

// scriptEncoder writes statements that put the rows back.
type scriptEncoder struct {
	out   *bufio.Writer
	table *schema.Table
	whole bool

	closing      string // the statements after the last INSERT
	items, bytes int    // of the open INSERT
}

// Begin defines the table, if the rows are all of it.
func (e *scriptEncoder) Begin(report.Header) error {
	if !e.whole {
		return nil
	}
	first, later := e.table.AroundItems()
	for _, ix := range later {
		e.closing += ifNotExists("CREATE GLOBAL INDEX ", e.table.CreateIndexSQL(&ix))
	}
	opening := ifNotExists("CREATE TABLE ", first.SQL())
	if !e.table.Throughput.OnDemand() {
		opening += "SET throttle = FALSE;\n"
		e.closing += "SET throttle = PREVIOUS;\n"
	}
	_, err := e.out.WriteString(opening)
	return err
}

func ifNotExists(verb, statement string) string {
	return verb + "IF NOT EXISTS " + strings.TrimPrefix(statement, verb) + ";\n"
}

func (e *scriptEncoder) Row(row value.Item) error {
	if err := e.table.CheckKey(row); err != nil {
		bad := diag.From(err, diag.KeyMissing)
		return diag.New(bad.Code, "an INSERT could not put this row back: %s", bad.Message).
			WithHint("select the table's key too, or choose another format")
	}
	lead := ",\n  "
	if e.items == 0 {
		lead = "INSERT INTO " + quote.Name(e.table.Name) + " VALUES\n  "
	}
	n, err := e.out.WriteString(lead + row.String())
	e.items++
	e.bytes += n
	if e.items == insertItems || e.bytes >= insertBytes {
		return e.endInsert()
	}
	return err
}

func (e *scriptEncoder) endInsert() (err error) {
	if e.items > 0 {
		_, err = e.out.WriteString(";\n")
	}
	e.items = 0
	e.bytes = 0
	return err
}

func (e *scriptEncoder) Finish() error {
	if err := e.endInsert(); err != nil {
		return err
	}
	_, err := e.out.WriteString(e.closing)
	return err
}
