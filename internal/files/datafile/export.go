package datafile

import (
	"bufio"
	"compress/gzip"
	"errors"
	"io"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/shell/render"
	"github.com/keyql/keyql/value"
)

// WriteOptions say how to write a file.
type WriteOptions struct {
	Format string        // in lower case; empty to go by the file's extension
	Table  *schema.Table // the table that is read
	Whole  bool          // whether the rows are all of the table's items, not a query's result
}

// An encoder writes the rows of one statement in one format.
type encoder interface {
	report.Sink
	End(report.Summary) error
	Abort() error
}

// Writer writes rows to a file, which appears whole at Commit or not at all.
type Writer struct {
	path    string
	file    *pendingFile
	zipper  *gzip.Writer // nil for a file that is not compressed
	buffer  *bufio.Writer
	encoder encoder
}

// Create starts a file. The caller must call Commit or Abort.
func Create(path string, options WriteOptions) (*Writer, error) {
	format, err := exportFormat(path, options.Format)
	if err != nil {
		return nil, err
	}
	file, err := createPending(path)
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
	switch format {
	case formatSQL:
		w.encoder = &scriptEncoder{out: w.buffer, table: options.Table, whole: options.Whole}
	case formatCSV:
		w.encoder = render.NewCSVFile(w.buffer, ',')
	case formatTSV:
		w.encoder = render.NewCSVFile(w.buffer, '\t')
	default:
		w.encoder = render.New(w.buffer, render.Options{Format: format})
	}
	return w, nil
}

// Begin implements report.Sink.
func (w *Writer) Begin(header report.Header) error { return w.explain(w.encoder.Begin(header)) }

// Row implements report.Sink.
func (w *Writer) Row(row value.Item) error { return w.explain(w.encoder.Row(row)) }

// Commit puts the finished file in its place.
func (w *Writer) Commit() error {
	defer w.Abort()
	err := w.encoder.End(report.Summary{})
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
	_ = w.encoder.Abort()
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
	return diag.New(diag.IO, "cannot write %s: %w", path, systemCause(err))
}

type refusingWriter struct{}

func (refusingWriter) Write([]byte) (int, error) { return 0, io.ErrClosedPipe }
