// Package journal is the database file: a checksummed log with one frame for each commit.
//
// buntdb's own file has no transaction boundaries and no checksums, so a crash
// can leave half a statement in it, and it truncates files that are not its own.
package journal

import (
	"bufio"
	"cmp"
	"io"
	"io/fs"
	"sync"
	"time"

	"github.com/keyql/keyql/diag"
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
	out     *bufio.Writer
	size    int64
	newName bool        // whether the folder needs a sync too
	pending *time.Timer // the sync that SyncSecond owes
	broken  error       // once set, what is on disk is unknown, and no more is written
}

// Size returns the length of the file.
func (j *Journal) Size() int64 {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.size
}

// Append writes one commit. If it fails, the file is as it was.
func (j *Journal) Append(payload []byte) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.broken != nil {
		return diag.New(diag.IO, "%s takes no more writes after this failure: %w", j.name, j.broken).WithHint("open it again")
	}
	j.out.Reset(io.NewOffsetWriter(j.file, j.size))
	err := writeFrame(j.out, payload)
	if err == nil && j.options.Sync == SyncAlways {
		err = j.sync()
	}
	if err != nil {
		j.broken = cmp.Or(j.broken, j.file.Truncate(j.size), j.file.Sync())
		return diag.New(diag.IO, "the change could not be saved: %w", err)
	}
	j.size += frameSize(payload)
	if j.options.Sync == SyncSecond && j.pending == nil {
		j.pending = time.AfterFunc(time.Second, j.syncLate)
	}
	return nil
}

// sync remembers a failure, since the system may report success for the same lost pages next time.
func (j *Journal) sync() error {
	j.broken = cmp.Or(j.broken, j.file.Sync())
	if j.newName {
		j.broken, j.newName = cmp.Or(j.broken, syncFolder(j.options.Disk, j.path)), false
	}
	return j.broken
}

func (j *Journal) syncLate() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.syncOwed()
}

func (j *Journal) syncOwed() {
	if j.pending != nil {
		j.pending.Stop()
		j.pending = nil
		_ = j.sync() // the next Append or Close reports it
	}
}

// Close flushes what is owed, and releases the file. It must be called only once.
func (j *Journal) Close() (err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.syncOwed(); j.options.Sync == SyncSecond && j.broken != nil {
		err = diag.New(diag.IO, "the last changes to %s may not have reached the disk: %w", j.name, j.broken)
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
