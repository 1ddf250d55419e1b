package datafile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"sort"

	"github.com/keyql/keyql/internal/text/fileerror"
	"github.com/keyql/keyql/value"
)

// Series yields the items of a file, a folder or a pattern, with one file open at a
// time. Its positions are line numbers that run on from each file to the next.
type Series struct {
	files   []string
	options Options
	reader  *Reader
	starts  []int // for each file opened so far, the position before its first line
	last    int   // the position of the latest item
	rows    int   // how many items have been read

	done, total     int64 // the bytes of the finished files, and of all
	notes, warnings notes
}

// OpenSeries opens the first file that a path stands for. The caller must close the series.
func OpenSeries(path string, options Options) (s *Series, err error) {
	options.evidence = evidence{}
	s = &Series{options: options}
	s.files, err = filesAt(path, &s.notes)
	if err != nil {
		return nil, err
	}
	for _, file := range s.files {
		info, err := os.Stat(file)
		if err != nil {
			return nil, fileerror.Cannot("read", file, err)
		}
		if !info.Mode().IsRegular() { // a pipe can be opened only once
			continue
		}
		s.total += info.Size()
		if len(s.files) > 1 { // so that a column has one type in all of them
			r, err := examine(file, options)
			if err != nil {
				return nil, err
			}
			r.Close()
		}
	}
	if len(s.files) > 1 {
		s.notes.add("%d files", len(s.files))
	}
	return s, s.openNext()
}

func (s *Series) openNext() (err error) {
	s.options.afterFirstFile = len(s.starts) > 0
	s.reader, err = Open(s.files[len(s.starts)], s.options)
	s.starts = append(s.starts, s.last)
	return err
}

// Next returns the next item and its position, or io.EOF at the end.
func (s *Series) Next() (item value.Item, position int, err error) {
	for {
		item, line, err := s.reader.Next()
		if err == nil {
			s.last = s.starts[len(s.starts)-1] + line
			s.rows++
			return item, s.last, nil
		}
		if !errors.Is(err, io.EOF) || len(s.starts) == len(s.files) {
			return "", 0, err
		}
		s.done += s.reader.source.size
		s.Close()
		if err := s.openNext(); err != nil {
			return "", 0, err
		}
	}
}

// Rows returns how many items have been read.
func (s *Series) Rows() int { return s.rows }

// Locate returns the name of the file and the line that a position stands for.
func (s *Series) Locate(position int) (file string, line int) {
	at := max(sort.SearchInts(s.starts, position)-1, 0)
	return filepath.Base(s.files[at]), position - s.starts[at]
}

// Progress returns how many bytes have been read, and how many there are, which is 0 for a pipe.
func (s *Series) Progress() (done, total int64) { return s.done + s.reader.source.read, s.total }

// Close closes the open file, and keeps its remarks.
func (s *Series) Close() {
	if s.reader == nil {
		return
	}
	prefix := ""
	if len(s.files) > 1 {
		prefix = filepath.Base(s.reader.path) + ": "
	}
	for _, note := range s.reader.Notes() {
		if note != emptyNote || len(s.files) == 1 { // an export has a file for each empty partition
			s.notes.add("%s%s", prefix, note)
		}
	}
	for _, warning := range s.reader.Warnings() {
		s.warnings = append(s.warnings, prefix+warning)
	}
	s.reader.Close()
	s.reader = nil
}

// Remarks returns the notes and the warnings of the files that have been closed.
func (s *Series) Remarks() (notes, warnings []string) { return s.notes, s.warnings }
