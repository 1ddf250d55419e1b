package journal

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
	"slices"

	"github.com/keyql/keyql/diag"
)

// The file is a header, then one frame for each commit. Integers are little-endian.
//
//	header = magic (8 bytes), version (4), CRC-32C of those (4)
//	frame  = payload length (8), CRC-32C of the payload (4), CRC-32C of those (4), payload
const (
	magic      = "\x89keyql\r\n"
	version    = 1
	headerSize = 16
)

func checksum(data []byte) uint32 { return crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)) }

func sealed(fields []byte) []byte { return binary.LittleEndian.AppendUint32(fields, checksum(fields)) }

func intact(header []byte) bool {
	return binary.LittleEndian.Uint32(header[headerSize-4:]) == checksum(header[:headerSize-4])
}

func fileHeader() []byte { return sealed(binary.LittleEndian.AppendUint32([]byte(magic), version)) }

// HasMagic reports whether a file that starts with these bytes is a database.
func HasMagic(head []byte) bool { return bytes.HasPrefix(head, []byte(magic)) }

func writeFrame(w *bufio.Writer, payload []byte) error {
	fields := binary.LittleEndian.AppendUint64(make([]byte, 0, headerSize), uint64(len(payload)))
	_, _ = w.Write(sealed(binary.LittleEndian.AppendUint32(fields, checksum(payload)))) // Flush reports it
	_, _ = w.Write(payload)
	return w.Flush()
}

// reader reads a file's frames, and tells a torn tail from damage.
type reader struct {
	name string
	in   *bufio.Reader
	size int64
	end  int64 // of the last good frame
}

// replay passes each good payload to apply. It succeeds, with end short of size,
// if what follows them can be a write that a crash cut off.
func (r *reader) replay(apply func(payload []byte) error) error {
	header := make([]byte, headerSize)
	if torn, err := r.readFileHeader(header); torn || err != nil {
		return err
	}
	var payload []byte
	for r.end = headerSize; r.size-r.end >= headerSize; r.end += headerSize + int64(len(payload)) {
		if _, err := io.ReadFull(r.in, header); err != nil {
			return err
		}
		if !intact(header) {
			return r.requireZeros(r.damaged("a frame's header fails its checksum"))
		}
		length := binary.LittleEndian.Uint64(header)
		if length > uint64(r.size-r.end-headerSize) {
			return nil
		}
		payload = slices.Grow(payload[:0], int(length))[:length]
		if _, err := io.ReadFull(r.in, payload); err != nil {
			return err
		}
		if binary.LittleEndian.Uint32(header[8:]) != checksum(payload) {
			return r.requireZeros(r.damaged("a frame fails its checksum"))
		}
		if err := apply(payload); err != nil {
			return r.damaged(diag.From(err, diag.Corrupt).Message)
		}
	}
	return nil
}

func (r *reader) readFileHeader(header []byte) (torn bool, err error) {
	header = header[:min(r.size, headerSize)]
	if _, err := io.ReadFull(r.in, header); err != nil {
		return false, err
	}
	written := bytes.TrimRight(header, "\x00")
	switch whole := len(header) == headerSize; {
	case bytes.Equal(header, fileHeader()):
		return false, nil
	case r.size == 0 || len(written) > 0 && bytes.HasPrefix(fileHeader(), written):
		return true, r.requireZeros(r.damaged("its header fails its checksum"))
	case !HasMagic(header):
		return false, diag.New(diag.Corrupt, "%s is not a keyql database", r.name).
			WithHint("--db takes a database file, or a new name; a script goes without --db")
	case whole && intact(header):
		return false, diag.New(diag.Unsupported, "%s has format version %d, and this keyql reads up to %d", r.name, binary.LittleEndian.Uint32(header[len(magic):]), version).
			WithHint("use a newer keyql")
	}
	return false, r.damaged("its header fails its checksum")
}

// requireZeros returns otherwise, unless the rest of the file is all zeros.
func (r *reader) requireZeros(otherwise error) error {
	for {
		switch b, err := r.in.ReadByte(); {
		case err == io.EOF:
			return nil
		case err != nil:
			return err
		case b != 0:
			return otherwise
		}
	}
}

func (r *reader) damaged(cause string) error {
	return diag.New(diag.Corrupt, "%s is damaged at byte %d: %s", r.name, r.end, cause)
}
