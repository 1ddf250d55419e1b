// Package journal is the database file: a checksummed log with one frame for each commit.
//
// buntdb's own file has no transaction boundaries and no checksums, so a crash
// can leave half a statement in it, and it truncates files that are not its own.
package journal

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"io"
	"io/fs"
	"sync"
	"time"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/text/fileerror"
)

// When frames are flushed to disk. They always reach the operating system at once.
const (
	SyncAlways = "always"
	SyncSecond = "second"
	SyncNever  = "never"
)

const bufferSize = 64 << 10

// Journal is an open database file.
type Journal struct {
	options Options
	name    string // as the user gave it
	path    string // absolute, with symbolic links resolved
	lock    *lock

	mu      sync.Mutex
	file    File
	version Version
	out     *bufio.Writer
	written mark        // the end of the file
	durable mark        // how much of that is known to be on disk
	syncing bool        // whether someone is flushing, without mu
	synced  sync.Cond   // told when that is over
	newName bool        // whether the folder needs a sync too
	pending *time.Timer // the sync that SyncSecond owes
	broken  error       // once set, what is on disk is unknown, and no more is written
}

// Ticket counts a journal's commits since it was opened.
type Ticket uint64

// mark is the place just after a commit.
type mark struct {
	ticket Ticket
	size   int64
}

// Size returns the length of the file.
func (j *Journal) Size() int64 {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.written.size
}

// FlushesEachCommit reports whether Flush waits for the disk.
func (j *Journal) FlushesEachCommit() bool { return j.options.Sync == SyncAlways }

// Append writes one commit, which counts only once Flush has succeeded. If it fails, the file is as it was.
func (j *Journal) Append(payload []byte) (Ticket, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.broken != nil {
		return 0, diag.New(diag.IO, "%s takes no more writes after this failure: %w",
			j.name, fileerror.Cause(j.broken)).WithHint("open it again")
	}
	j.out.Reset(io.NewOffsetWriter(j.file, j.written.size))
	if err := writeFrame(j.out, payload); err != nil {
		j.cutBackTo(j.written)
		return 0, j.unsaved(err)
	}
	j.written.ticket++
	j.written.size += frameSize(payload)
	if j.options.Sync == SyncSecond && j.pending == nil {
		j.pending = time.AfterFunc(time.Second, j.syncLate)
	}
	return j.written.ticket, nil
}

// Upgrade marks the file, durably, as needing at least a version. Call it before appending what older ones cannot hold.
// The header lies within one sector, so a crash leaves it as it was or as it will be.
func (j *Journal) Upgrade(version Version) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.version >= version || j.broken != nil { // Append reports the latter
		return nil
	}
	header := make([]byte, fileHeaderSize)
	if _, err := j.file.ReadAt(header, 0); err != nil {
		return j.unsaved(err)
	}
	snapshot := int64(binary.LittleEndian.Uint64(header[snapshotOffset:]))
	if _, err := j.file.WriteAt(fileHeader(version, snapshot), 0); err != nil {
		_, j.broken = j.file.WriteAt(header, 0) // a part of the new header would make the whole file unreadable
		return j.unsaved(err)
	}
	j.broken = j.file.Sync()
	if j.broken != nil {
		return j.unsaved(j.broken)
	}
	j.version = version
	return nil
}

// unsaved names the database itself, since after a compaction the system knows the open file by the draft's name.
func (j *Journal) unsaved(cause error) error {
	return diag.New(diag.IO, "the change could not be saved to %s: %w", j.name, fileerror.Cause(cause))
}

// cutBackTo removes what follows a mark, so that no crash can bring back a commit that was reported as failed.
func (j *Journal) cutBackTo(m mark) {
	j.written = m
	j.broken = cmp.Or(j.broken, j.file.Truncate(m.size), j.file.Sync())
}

// Close flushes what is owed, and releases the file. It must be called only once, and not during a commit.
func (j *Journal) Close() (err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.syncOwed()
	if j.options.Sync == SyncSecond && j.broken != nil {
		err = diag.New(diag.IO, "the last changes to %s may not have reached the disk: %w",
			j.name, fileerror.Cause(j.broken))
	}
	j.release()
	j.broken = fs.ErrClosed
	return err
}

func (j *Journal) release() {
	if j.file != nil {
		unclaim(j.file)
		_ = j.file.Close()
	}
	if j.lock != nil {
		j.lock.release()
	}
}
