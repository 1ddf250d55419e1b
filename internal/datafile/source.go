package datafile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/keyql/keyql/diag"
)

const (
	bufferBytes = 64 << 10
	// maxRowBytes leaves room for a 400 KB item in the wordiest format.
	maxRowBytes = 4 << 20
	// A gzip file may grow to freeExpansion bytes, and past that maxExpansion-fold.
	freeExpansion = 32 << 20
	maxExpansion  = 200
)

var errFolder = errors.New("it is a folder")

// source is a file that can be read from its start several times, even if it is a pipe.
type source struct {
	file       *os.File
	size, read int64

	recorded    *os.File // what has been taken from a pipe
	lastReading bool     // whether this is the last reading, which need not be recorded
}

func openSource(path string) (*source, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	s := &source{file: file}
	info, err := file.Stat()
	switch {
	case err != nil:
	case info.IsDir():
		err = errFolder
	case info.Mode().IsRegular():
		s.size = info.Size()
	default:
		s.recorded, err = os.CreateTemp("", "keyql-import-")
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return s, nil
}

func (s *source) Read(p []byte) (n int, err error) {
	defer func() { s.read += int64(n) }()
	if s.recorded == nil {
		return s.file.ReadAt(p, s.read)
	}
	n, _ = s.recorded.ReadAt(p, s.read)
	if n > 0 {
		return n, nil
	}
	if s.lastReading {
		return s.file.Read(p)
	}
	return io.TeeReader(s.file, s.recorded).Read(p)
}

func (s *source) close() error {
	if s.recorded != nil {
		s.recorded.Close()
		os.Remove(s.recorded.Name())
	}
	return s.file.Close()
}

// window starts a new reading of the file, as UTF-8 text. It ends any earlier one.
func (s *source) window() (*window, error) {
	s.read = 0
	raw := bufio.NewReaderSize(s, bufferBytes)
	var plain io.Reader = raw
	if magic, _ := raw.Peek(2); string(magic) == "\x1f\x8b" {
		unzipped, err := gzip.NewReader(raw)
		if err != nil {
			return nil, damagedGzip(err)
		}
		plain = &expansion{unzipped: unzipped, source: s}
	}
	w := &window{in: transform.NewReader(plain, unicode.BOMOverride(transform.Nop)), line: 1}
	return w, w.grow()
}

// expansion stops a small gzip file from unpacking into a vast one.
type expansion struct {
	unzipped io.Reader
	source   *source
	size     int64
}

func (e *expansion) Read(p []byte) (int, error) {
	n, err := e.unzipped.Read(p)
	e.size += int64(n)
	if e.size > max(freeExpansion, maxExpansion*e.source.read) {
		return 0, diag.New(diag.Import, "the gzip data expands over %d-fold, to more than %d MB", maxExpansion,
			freeExpansion>>20).
			WithHint("if you trust the file, unpack it first")
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return n, damagedGzip(err)
	}
	return n, err
}

func damagedGzip(err error) error {
	if _, unreadable := errors.AsType[*os.PathError](err); unreadable {
		return err
	}
	return diag.New(diag.Import, "the gzip data is damaged or cut short: %v", err)
}

// window is the text that has been read but not yet decoded. It is a string, so
// that cells and names are cut from it without being copied.
type window struct {
	text  string
	line  int  // of the start of text
	ended bool // whether text is all that is left

	in    io.Reader
	chunk bytes.Buffer
}

var errRowTooLong = errors.New("the row is too long")

// grow at least doubles the text, so that a decoder can start a long row again
// after each call and still take linear time.
func (w *window) grow() error {
	if len(w.text) >= maxRowBytes {
		return errRowTooLong
	}
	wanted := min(max(bufferBytes, len(w.text)), maxRowBytes-len(w.text))
	w.chunk.Reset()
	w.chunk.WriteString(w.text)
	_, err := io.CopyN(&w.chunk, w.in, int64(wanted))
	w.ended = errors.Is(err, io.EOF)
	if err != nil && !w.ended {
		return err
	}
	w.text = w.chunk.String()
	return nil
}

const byteOrderMark = "\uFEFF"
