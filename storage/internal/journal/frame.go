package journal

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"hash/crc32"
)

// The file is a header, then frames. Integers are little-endian, and docs/file-format.md has the rest.
//
//	header = magic (8 bytes), version (4), length of the snapshot (8), CRC-32C of those (4)
//	frame  = payload length (8), CRC-32C of the payload (4), CRC-32C of those (4), payload
//
// The snapshot is the frames that compaction wrote. Each frame after it is one commit.
const (
	magic = "\x89keyql\r\n"

	versionOffset   = len(magic)
	snapshotOffset  = versionOffset + 4
	fileHeaderSize  = 24
	frameHeaderSize = 16
)

// Version is a format of the file. The frames are the same in each; later ones allow more in a payload.
type Version uint32

// The versions. A file keeps BaseVersion for as long as it can, so that older builds still open it.
const (
	oldestVersion Version = 1 // read, but never written
	BaseVersion   Version = 2
	LatestVersion Version = 3
)

// rewritten returns the version of a new file that takes over the content of one with this version.
func (v Version) rewritten() Version { return max(v, BaseVersion) }

func checksum(data []byte) uint32 { return crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)) }

// sealed appends the checksum that intact verifies.
func sealed(fields []byte) []byte { return binary.LittleEndian.AppendUint32(fields, checksum(fields)) }

func intact(header []byte) bool {
	end := len(header) - crc32.Size
	return binary.LittleEndian.Uint32(header[end:]) == checksum(header[:end])
}

func fileHeader(version Version, snapshot int64) []byte {
	fields := binary.LittleEndian.AppendUint32([]byte(magic), uint32(version))
	return sealed(binary.LittleEndian.AppendUint64(fields, uint64(snapshot)))
}

// HasMagic reports whether a file that starts with these bytes is a database.
func HasMagic(head []byte) bool { return bytes.HasPrefix(head, []byte(magic)) }

func frameSize(payload []byte) int64 { return frameHeaderSize + int64(len(payload)) }

func writeFrame(w *bufio.Writer, payload []byte) error {
	fields := binary.LittleEndian.AppendUint64(w.AvailableBuffer(), uint64(len(payload)))
	_, _ = w.Write(sealed(binary.LittleEndian.AppendUint32(fields, checksum(payload)))) // Flush reports it
	_, _ = w.Write(payload)
	return w.Flush()
}
