// Package journal is the database file: a checksummed log with one frame for each commit.
//
// buntdb's own file has no transaction boundaries and no checksums, so a crash
// can leave half a statement in it, and it truncates files that are not its own.
package journal

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/keyql/keyql/diag"
)

// When frames are flushed to disk. They always reach the operating system at once.
const (
	SyncAlways = "always"
	SyncSecond = "second"
	SyncNever  = "never"
)

// Options says how to open a journal.
type Options struct {
	Sync     string // empty means SyncAlways
	ReadOnly bool
	Warn     func(string)
}

// Journal is an open database file.
type Journal struct {
	Options
	path string // with symbolic links resolved
	lock *flock.Flock

	mu      sync.Mutex
	file    *os.File
	out     *bufio.Writer
	size    int64
	pending *time.Timer // the sync that SyncSecond owes
	broken  error       // once set, what is on disk is unknown, and no more is written
}

// Open opens or creates the file, and passes each commit's payload to apply,
// which must not keep it.
func Open(path string, options Options, apply func(payload []byte) error) (*Journal, error) {
	j := &Journal{Options: options, out: bufio.NewWriterSize(nil, 64<<10)}
	j.Sync = cmp.Or(j.Sync, SyncAlways)
	if j.Sync != SyncAlways && j.Sync != SyncSecond && j.Sync != SyncNever {
		return nil, diag.New(diag.InvalidSetting, "sync is always, second or never, not %q", j.Sync)
	}
	if err := j.open(path, apply); err != nil {
		j.release()
		return nil, diag.From(err, diag.IO)
	}
	return j, nil
}

func (j *Journal) open(path string, apply func([]byte) error) (err error) {
	if j.ReadOnly {
		j.file, err = os.Open(path)
	} else {
		j.file, err = j.openLocked(path)
	}
	if err != nil {
		return err
	}
	info, err := j.file.Stat()
	if err != nil {
		return err
	}
	r := reader{name: path, in: bufio.NewReaderSize(j.file, 256<<10), size: info.Size()}
	if err := r.replay(apply); err != nil {
		return err
	}
	if j.size = r.end; r.end < r.size {
		if err := j.dropTail(r.size - r.end); err != nil {
			return err
		}
	}
	if j.size > 0 || j.ReadOnly {
		return nil
	}
	j.size = headerSize
	_, err = j.file.Write(fileHeader())
	return cmp.Or(err, j.file.Sync(), syncFolder(j.path))
}

// openLocked locks a separate file, since compaction replaces this one.
func (j *Journal) openLocked(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	_ = file.Close() // it was opened only to exist
	if j.path, err = filepath.EvalSymlinks(path); err != nil {
		return nil, err
	}
	j.lock = flock.New(j.path + ".lock")
	if locked, err := j.lock.TryLock(); !locked {
		return nil, cmp.Or[error](err, diag.New(diag.Locked, "%s is open for writing in another keyql", path).
			WithHint("close that one, or look without writing: --read-only"))
	}
	return os.OpenFile(j.path, os.O_RDWR|os.O_APPEND, 0)
}

// dropTail moves the bytes after the last good frame to a file of their own.
func (j *Journal) dropTail(length int64) error {
	if j.ReadOnly {
		j.Warn(fmt.Sprintf("%s ends in an unfinished write; its last %d bytes are ignored", j.file.Name(), length))
		return nil
	}
	kept, err := os.CreateTemp(filepath.Dir(j.path), filepath.Base(j.path)+".tail-*")
	if err != nil {
		return err
	}
	_, err = io.Copy(kept, io.NewSectionReader(j.file, j.size, length))
	if err := cmp.Or(err, kept.Sync(), kept.Close(), syncFolder(j.path)); err != nil {
		return err
	}
	j.Warn(fmt.Sprintf("%s ended in an unfinished write; its last %d bytes were moved to %s", j.path, length, kept.Name()))
	return j.file.Truncate(j.size)
}

func syncFolder(path string) error {
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return cmp.Or(folder.Sync(), folder.Close())
}

// Append writes one commit. If it fails, the file is as it was.
func (j *Journal) Append(payload []byte) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.broken != nil {
		return diag.New(diag.IO, "the database takes no more writes after this failure: %w", j.broken).WithHint("open it again")
	}
	j.out.Reset(j.file)
	err := writeFrame(j.out, payload)
	if err == nil && j.Sync == SyncAlways {
		err = j.sync()
	}
	if err != nil {
		j.broken = cmp.Or(j.broken, j.file.Truncate(j.size))
		return diag.From(err, diag.IO)
	}
	j.size += headerSize + int64(len(payload))
	if j.Sync == SyncSecond && j.pending == nil {
		j.pending = time.AfterFunc(time.Second, j.syncLate)
	}
	return nil
}

// sync remembers a failure, since the system may report success for the same lost pages next time.
func (j *Journal) sync() error {
	j.broken = cmp.Or(j.broken, j.file.Sync())
	return j.broken
}

func (j *Journal) syncLate() {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.pending != nil {
		j.pending = nil
		_ = j.sync() // the next Append or Close reports it
	}
}

// Close flushes what is owed, and releases the file.
func (j *Journal) Close() (err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.pending != nil {
		j.pending.Stop()
		j.pending = nil
		_ = j.sync()
	}
	if j.Sync == SyncSecond && j.broken != nil {
		err = diag.From(j.broken, diag.IO)
	}
	j.release()
	j.broken = errors.New("it is closed")
	return err
}

func (j *Journal) release() {
	_ = j.file.Close()
	if j.lock != nil {
		_ = j.lock.Close()
	}
}
