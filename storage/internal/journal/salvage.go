package journal

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/keyql/keyql/diag"
)

// Salvaged tells what Salvage copied.
type Salvaged struct {
	Copied, Left int64   // bytes of frames
	Damage       *Damage // what ended the copy, if it was not the end of the file or a torn write
	// Partial means that the copy ends inside the snapshot, and so not between two statements.
	Partial bool
}

// Salvage copies into a new file the frames before the first that is damaged or
// that check refuses. It only reads the old file.
func Salvage(disk Disk, from, to string, check func(payload []byte) error) (Salvaged, error) {
	salvaged, err := salvage(disk, from, to, check)
	switch {
	case err == nil:
		return salvaged, nil
	case errors.Is(err, fs.ErrExist):
		return Salvaged{}, diag.New(diag.IO, "%s already exists", to).
			WithHint("salvage never overwrites; give a new name")
	case errors.Is(err, diag.Corrupt):
		return Salvaged{}, diag.From(err, diag.Corrupt).
			WithHint("salvage takes the damaged database, then a name for the new one")
	}
	return Salvaged{}, diag.From(err, diag.IO)
}

func salvage(disk Disk, from, to string, check func([]byte) error) (s Salvaged, err error) {
	file, err := openRegular(disk, from, os.O_RDONLY)
	if err != nil {
		return s, err
	}
	defer file.Close()
	r, err := newReader(from, file)
	if err != nil {
		return s, err
	}
	// A damaged header costs nothing, since each frame vouches for itself.
	switch err := r.readHeader(); {
	case errors.As(err, new(*Damage)):
		r.version = LatestVersion // it may be any, and an older build must not take it for one of its own
	case err != nil:
		return s, err
	}
	r.end = min(r.size, fileHeaderSize)
	start := r.end
	r.in.Reset(io.NewSectionReader(file, start, r.size-start))
	err = r.readFrames(check)
	if err != nil && !errors.As(err, &s.Damage) {
		return s, err
	}
	s.Copied, s.Left, s.Partial = r.end-start, r.size-r.end, r.inSnapshot()
	header := fileHeader(r.version.rewritten(), min(s.Copied, max(r.snapshotEnd-start, 0)))
	return s, writeNew(disk, to, io.MultiReader(bytes.NewReader(header), io.NewSectionReader(file, start, s.Copied)))
}
