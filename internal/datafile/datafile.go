// Package datafile streams items out of the files that IMPORT reads.
package datafile

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// Options say how to read a file.
type Options struct {
	Format    string // in lower case; empty to go by the file's extension
	Delimiter string
	Columns   []schema.Attribute
	Table     *schema.Table
}

const bufferBytes = 64 << 10

var errFolder = errors.New("it is a folder")

func systemCause(err error) error { return err }

// Notes returns remarks.
func (r *Reader) Notes() []string { return nil }

// A decoder reads one format from UTF-8 text. Its error is io.EOF at the end, a
// *diag.Error about the row on that line, or else a failure to read.
type decoder interface {
	next() (item value.Item, line int, err error)
}

// Reader yields a file's items one at a time.
type Reader struct {
	file    *countedFile
	size    int64
	decoder decoder
}

// Open opens a data file. The caller must close it.
func Open(path string, options Options) (*Reader, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, readError(path, err)
	}
	r, err := newReader(file, options)
	if err != nil {
		file.Close()
	}
	return r, err
}

func newReader(file *os.File, options Options) (*Reader, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, readError(file.Name(), err)
	}
	if info.IsDir() {
		return nil, readError(file.Name(), errors.New("it is a folder"))
	}
	r := &Reader{file: &countedFile{File: file}, size: info.Size()}
	text := transform.NewReader(r.file, unicode.BOMOverride(transform.Nop))
	extension := strings.ToLower(strings.TrimPrefix(filepath.Ext(info.Name()), "."))
	switch format := cmp.Or(options.Format, extension); {
	case format == "jsonl" || format == "ndjson":
		r.decoder = newJSONLines(text)
		return r, nil
	case options.Format != "":
		return nil, diag.New(diag.Unsupported, "IMPORT does not read the format %s", format).WithHint(formatHint)
	default:
		return nil, diag.New(diag.Import, "%s: the name does not end in .jsonl or .ndjson", info.Name()).WithHint(formatHint)
	}
}

const formatHint = "if the file has one JSON object on each line, say FORMAT jsonl"

// Next returns the next item and the line that it starts on, or io.EOF at the end.
func (r *Reader) Next() (item value.Item, line int, err error) {
	item, line, err = r.decoder.next()
	if err == nil || errors.Is(err, io.EOF) {
		return item, line, err
	}
	if bad, ok := errors.AsType[*diag.Error](err); ok {
		name := filepath.Base(r.file.Name())
		return "", line, diag.New(diag.Import, "%s:%d: %s", name, line, bad.Message).WithHint("%s", bad.Hint)
	}
	return "", line, readError(r.file.Name(), err)
}

// Progress returns how many bytes of the file have been read, and its size,
// which is 0 for a pipe.
func (r *Reader) Progress() (done, total int64) { return r.file.read, r.size }

// Close closes the file.
func (r *Reader) Close() error { return r.file.Close() }

func readError(path string, err error) error {
	if withPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = withPath.Err
	}
	return diag.New(diag.IO, "cannot read %s: %w", path, err)
}

// countedFile counts the bytes read from a file.
type countedFile struct {
	*os.File
	read int64
}

func (f *countedFile) Read(p []byte) (int, error) {
	n, err := f.File.Read(p)
	f.read += int64(n)
	return n, err
}
