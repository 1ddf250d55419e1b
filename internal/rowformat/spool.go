package rowformat

import (
	"bufio"
	"encoding/gob"
	"io"
	"os"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/text/fileerror"
	"github.com/keyql/keyql/value"
)

const (
	spoolBytes  = 4 << 20 // held in memory before rows go to a file
	rowOverhead = 16      // a string's header, so that empty rows count too
)

// spool keeps rows in order in bounded memory: the latest in a batch, and
// earlier batches in a temporary file.
type spool struct {
	batch []value.Item
	bytes int

	file     *os.File
	unlinked bool
	encoder  *gob.Encoder
	spilled  int // batches in the file
}

func (s *spool) add(row value.Item) error {
	s.batch = append(s.batch, row)
	s.bytes += len(row) + rowOverhead
	if s.bytes < spoolBytes {
		return nil
	}
	if err := s.spill(); err != nil {
		return spoolError(err)
	}
	return nil
}

func (s *spool) spill() error {
	if s.file == nil {
		file, err := os.CreateTemp("", "keyql-rows-")
		if err != nil {
			return err
		}
		// Where an open file can be removed, not even a kill leaves it behind.
		s.file = file
		s.unlinked = os.Remove(file.Name()) == nil
		s.encoder = gob.NewEncoder(file)
	}
	if err := s.encoder.Encode(s.batch); err != nil {
		return err
	}
	s.spilled++
	s.emptyBatch()
	return nil
}

func (s *spool) emptyBatch() {
	clear(s.batch)
	s.batch = s.batch[:0]
	s.bytes = 0
}

// each calls visit for every row, until it fails.
func (s *spool) each(visit func(value.Item) error) error {
	if s.file != nil {
		if _, err := s.file.Seek(0, io.SeekStart); err != nil {
			return spoolError(err)
		}
		decoder := gob.NewDecoder(bufio.NewReader(s.file))
		var batch []value.Item
		for range s.spilled {
			if err := decoder.Decode(&batch); err != nil {
				return spoolError(err)
			}
			if err := visitAll(batch, visit); err != nil {
				return err
			}
		}
	}
	return visitAll(s.batch, visit)
}

func visitAll(rows []value.Item, visit func(value.Item) error) error {
	for _, row := range rows {
		if err := visit(row); err != nil {
			return err
		}
	}
	return nil
}

// reset drops the rows and the file.
func (s *spool) reset() {
	s.emptyBatch()
	if s.file == nil {
		return
	}
	s.file.Close()
	if !s.unlinked {
		os.Remove(s.file.Name())
	}
	*s = spool{batch: s.batch}
}

func spoolError(err error) error {
	return diag.New(diag.IO, "cannot hold the rows in %s until the CSV header is known: %w",
		os.TempDir(), fileerror.Cause(err)).
		WithHint("name the columns instead of *, or set TMPDIR to a folder with room")
}
