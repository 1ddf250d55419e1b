package journal

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/text/quote"
)

// Damage is a fault in a file that no crash explains.
type Damage struct {
	Offset int64 // of the header or frame at fault
	Cause  string
}

func (d *Damage) Error() string { return fmt.Sprintf("damaged at byte %d: %s", d.Offset, d.Cause) }

// reader reads a file's frames, and tells a torn tail from damage.
type reader struct {
	name        string
	in          *bufio.Reader
	size        int64
	version     Version // BaseVersion until the header is read
	snapshotEnd int64
	end         int64 // of what has been found good
	payload     []byte
}

func newReader(name string, file File) (*reader, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	// The size is taken once, so a read-only open is not disturbed by what a writer appends.
	in := bufio.NewReaderSize(io.NewSectionReader(file, 0, info.Size()), bufferSize)
	return &reader{name: name, in: in, size: info.Size(), version: BaseVersion}, nil
}

// replay passes each good payload to apply. It succeeds, with end short of size,
// if what follows them can be a write that a crash cut off.
func (r *reader) replay(apply func(payload []byte) error) error {
	if err := r.readHeader(); err != nil || r.end == 0 {
		return err
	}
	return r.readFrames(apply)
}

// readHeader leaves end at 0 if the file's creation was cut off.
func (r *reader) readHeader() error {
	header := make([]byte, min(r.size, fileHeaderSize))
	if _, err := io.ReadFull(r.in, header); err != nil {
		return err
	}
	// The checksum vouches for a header whose magic alone is damaged.
	vouched := len(header) == fileHeaderSize && intact(append([]byte(magic), header[len(magic):]...))
	written := bytes.TrimRight(header, "\x00")
	const cause = "its header fails its checksum"
	if vouched {
		r.version = Version(binary.LittleEndian.Uint32(header[versionOffset:]))
	}
	switch {
	case r.version < oldestVersion || r.version > LatestVersion:
		return diag.New(diag.Unsupported, "%s has format version %d, and this keyql reads versions up to %d",
			r.name, r.version, LatestVersion).WithHint("use a newer keyql")
	case vouched && HasMagic(header):
		r.end = fileHeaderSize
		snapshot := binary.LittleEndian.Uint64(header[snapshotOffset:])
		r.snapshotEnd = r.end + int64(min(snapshot, math.MaxInt64-fileHeaderSize))
		return nil
	// A header is synced before any frame is written, so a longer run of zeros is no crash of ours.
	case beginsNewHeader(written) && (len(written) > 0 || r.size <= fileHeaderSize):
		return r.tornOr(cause)
	case vouched || HasMagic(header):
		return r.damaged(cause)
	}
	return diag.New(diag.Corrupt, "%s is not a keyql database", r.name).
		WithHint("--db takes a database file, or a new name; a script goes without --db")
}

// beginsNewHeader reports whether these bytes start the header that some release gives a new file.
func beginsNewHeader(written []byte) bool {
	return bytes.HasPrefix(fileHeader(BaseVersion, 0), written) ||
		bytes.HasPrefix(fileHeader(oldestVersion, 0), written)
}

func (r *reader) readFrames(apply func(payload []byte) error) error {
	header := make([]byte, frameHeaderSize)
	for ; r.size-r.end >= frameHeaderSize; r.end += frameSize(r.payload) {
		if _, err := io.ReadFull(r.in, header); err != nil {
			return err
		}
		if !intact(header) {
			return r.tornOr("a frame's header fails its checksum")
		}
		length := binary.LittleEndian.Uint64(header)
		if length > uint64(r.size-r.end-frameHeaderSize) {
			break
		}
		if err := r.readPayload(length); err != nil {
			return err
		}
		if binary.LittleEndian.Uint32(header[8:]) != checksum(r.payload) {
			return r.tornOr("a frame fails its checksum")
		}
		if err := apply(r.payload); err != nil {
			return r.damaged(diag.From(err, diag.Corrupt).Message)
		}
	}
	if r.inSnapshot() {
		return r.damaged("the file is cut short")
	}
	return nil
}

func (r *reader) readPayload(length uint64) error {
	if length > uint64(cap(r.payload)) {
		r.payload = make([]byte, length)
	}
	r.payload = r.payload[:length]
	_, err := io.ReadFull(r.in, r.payload)
	return err
}

// inSnapshot reports whether the good part ends inside the snapshot. No crash does that, since
// a snapshot is synced before it becomes the database, and a part of one is no run of whole statements.
func (r *reader) inSnapshot() bool { return r.end < r.snapshotEnd }

// tornOr judges something bad that was just read: it is a torn write if only zeros follow, or else damage.
func (r *reader) tornOr(cause string) error {
	for !r.inSnapshot() {
		switch b, err := r.in.ReadByte(); {
		case err == io.EOF:
			return nil
		case err != nil:
			return err
		case b != 0:
			return r.damaged(cause)
		}
	}
	return r.damaged(cause)
}

func (r *reader) damaged(cause string) error {
	return diag.New(diag.Corrupt, "%s is %w", r.name, &Damage{r.end, cause}).
		WithHint("copy what is sound into a new file: keyql salvage %s %s",
			quote.Command(r.name), quote.Command(r.name+".salvaged"))
}
