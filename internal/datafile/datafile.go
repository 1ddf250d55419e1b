// Package datafile streams items out of the files that IMPORT reads, and into
// those that EXPORT writes.
package datafile

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/fileerror"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// Options say how to read a file.
type Options struct {
	Format    string             // in lower case; empty to go by the file's extension or content
	Delimiter string             // of CSV; empty to detect it
	Decimal   string             // the decimal mark of CSV; empty to detect it
	Columns   []schema.Attribute // of CSV; a kind may be missing
	Dates     map[string]string  // those of Columns that hold dates, each with "DMY", "MDY" or ""
	Table     *schema.Table      // where the items go; its key also tells a header from a title

	// ReadingAhead, if set, is told the progress while Open looks through a CSV
	// file for its columns' types. An error from it ends Open.
	ReadingAhead func(done, total int64) error

	evidence       evidence // of all the files, in a series
	afterFirstFile bool
}

// A decoder reads one format from a window. Its error is io.EOF at the end, a
// *diag.Error about that line, or else a failure to read.
type decoder interface {
	next() (item value.Item, line int, err error)
	warnings() []string
}

const emptyNote = "the file is empty"

// Reader yields a file's items one at a time.
type Reader struct {
	path    string
	source  *source
	decoder decoder
	notes   notes
	survey  *survey // of a CSV file
}

// Open opens a data file. The caller must close it.
func Open(path string, options Options) (*Reader, error) {
	if options.evidence == nil {
		options.evidence = evidence{}
	}
	r, err := examine(path, options)
	if err != nil || r.survey == nil {
		return r, err
	}
	if err := r.startRows(); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// startRows acts on the survey, and begins the last reading.
func (r *Reader) startRows() error {
	if line, err := r.survey.conclude(); err != nil {
		return r.explain(line, err)
	}
	if err := r.survey.options.evidence.check(); err != nil {
		return err
	}
	r.source.lastReading = true
	if err := r.survey.rewind(r.source); err != nil {
		return r.explain(0, err)
	}
	return nil
}

// examine opens a file and, if it is CSV, surveys it.
func examine(path string, options Options) (*Reader, error) {
	source, err := openSource(path)
	r := &Reader{path: path, source: source}
	if err != nil {
		return nil, r.explain(0, err)
	}
	if options.Table == nil {
		options.Table = &schema.Table{}
	}
	if err := r.start(options); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *Reader) start(options Options) error {
	in, err := r.source.window()
	if err != nil {
		return r.explain(0, err)
	}
	format, err := importFormat(r.path, options, in.text)
	if err != nil {
		return err
	}
	if in.ended && strings.TrimSpace(in.text) == "" {
		r.notes.add(emptyNote)
	}
	if format != formatCSV && format != formatTSV {
		r.source.lastReading = true
		r.decoder = newJSONDecoder(in, options.Table, format, &r.notes)
		return nil
	}
	delimiters, err := delimitersToTry(options.Delimiter, format)
	if err != nil {
		return err
	}
	layout, err := findLayout(in, delimiters, options, &r.notes)
	if err != nil {
		return r.explain(layout.line, err)
	}
	rows, err := newCSVDecoder(layout, &r.notes, options)
	if err != nil {
		return r.explain(0, err)
	}
	r.decoder, r.survey = rows, &survey{csvDecoder: rows, file: r.source, path: r.path, options: options}
	if line, err := r.survey.run(); err != nil {
		return r.explain(line, err)
	}
	return nil
}

// Next returns the next item and the line that it starts on, or io.EOF at the end.
func (r *Reader) Next() (item value.Item, line int, err error) {
	item, line, err = r.decoder.next()
	if err != nil && !errors.Is(err, io.EOF) {
		return "", line, r.explain(line, err)
	}
	return item, line, err
}

// Progress returns how many bytes of the file have been read, and its size,
// which is 0 for a pipe.
func (r *Reader) Progress() (done, total int64) { return r.source.read, r.source.size }

// Notes returns short remarks on what has been skipped or decided so far.
func (r *Reader) Notes() []string { return r.notes }

// Warnings tells of what has been read so far in one of two possible ways.
func (r *Reader) Warnings() []string {
	return r.decoder.warnings()
}

// Close closes the file.
func (r *Reader) Close() error { return r.source.close() }

func (r *Reader) explain(line int, err error) error { return inFile(r.path, line, err) }

// inFile names the file in an error, and the line unless it is 0.
func inFile(path string, line int, err error) error {
	bad, ok := errors.AsType[*diag.Error](err)
	if !ok {
		return fileerror.Cannot("read", path, err)
	}
	place := filepath.Base(path)
	if line > 0 {
		place = fmt.Sprintf("%s:%d", place, line)
	}
	code := diag.Import
	if bad.Code == diag.Unsupported {
		code = bad.Code
	}
	return diag.New(code, "%s: %s", place, bad.Message).WithHint("%s", bad.Hint)
}

func inAttribute(name string, err error) error {
	cause := diag.From(err, diag.Import)
	return diag.New(diag.Import, "attribute %.200s: %s", quote.Name(name), cause.Message).WithHint("%s", cause.Hint)
}

// notes are few and distinct, so that they fit a status line.
type notes []string

func (n *notes) add(format string, args ...any) {
	const most = 6
	if note := fmt.Sprintf(format, args...); len(*n) < most && !slices.Contains(*n, note) {
		*n = append(*n, note)
	}
}
