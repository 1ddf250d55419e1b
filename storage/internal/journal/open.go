package journal

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/text/fileerror"
)

// Options says how to open a journal.
type Options struct {
	Sync     string // empty means SyncAlways
	ReadOnly bool   // nothing is locked, made or changed
	Warn     func(string)
	Disk     Disk
}

// Open opens or creates the file, and passes each frame's payload to apply,
// which must not keep it.
func Open(path string, options Options, apply func(payload []byte) error) (*Journal, error) {
	options.Sync = cmp.Or(options.Sync, SyncAlways)
	if options.Sync != SyncAlways && options.Sync != SyncSecond && options.Sync != SyncNever {
		return nil, diag.New(diag.InvalidSetting, "sync is always, second or never, not %q", options.Sync)
	}
	j := &Journal{options: options, name: path, out: bufio.NewWriterSize(nil, bufferSize)}
	j.synced.L = &j.mu
	j.mu.Lock()
	defer j.mu.Unlock()
	if err := j.open(apply); err != nil {
		j.release()
		return nil, diag.From(err, diag.IO)
	}
	return j, nil
}

func (j *Journal) open(apply func([]byte) error) (err error) {
	if j.options.ReadOnly {
		j.file, err = openRegular(j.options.Disk, j.name, os.O_RDONLY)
	} else {
		err = j.openLocked()
	}
	if errors.Is(err, errTaken) {
		return diag.New(diag.Locked, "%s is open for writing in another keyql", j.name).
			WithHint("close that one, or look without writing: --read-only")
	}
	if err != nil {
		return err
	}
	r, err := newReader(j.name, j.file)
	if err != nil {
		return err
	}
	if err := r.replay(apply); err != nil {
		return err
	}
	j.version = r.version
	j.written.size = r.end
	j.durable = j.written
	if r.end < r.size {
		if err := j.dropTail(r.size - r.end); err != nil {
			return err
		}
	}
	if j.written.size > 0 || j.options.ReadOnly {
		return nil
	}
	j.written.size = fileHeaderSize
	j.newName = true
	if _, err := j.file.WriteAt(fileHeader(j.version, 0), 0); err != nil {
		return err
	}
	j.sync()
	return j.broken
}

func (j *Journal) openLocked() error {
	err := j.createOrVet()
	if err != nil {
		return err
	}
	j.path, err = filepath.EvalSymlinks(j.name)
	if err != nil {
		return err
	}
	j.path, err = filepath.Abs(j.path)
	if err != nil {
		return err
	}
	j.lock, err = tryLock(j.path)
	if err != nil {
		return fileerror.Cannot("lock", j.name, err)
	}
	// It is opened again, since the lock's last holder may have replaced it meanwhile.
	j.file, err = j.options.Disk.Open(j.path, os.O_RDWR)
	if err != nil {
		return err
	}
	return claim(j.file)
}

// createOrVet makes a missing file, and refuses a foreign one before a lock file appears beside it.
func (j *Journal) createOrVet() error {
	file, err := openRegular(j.options.Disk, j.name, os.O_RDWR|os.O_CREATE)
	if err != nil {
		return err
	}
	defer file.Close()
	r, err := newReader(j.name, file)
	if err != nil {
		return err
	}
	return r.readHeader()
}

// dropTail moves the bytes after the last good frame to a file of their own.
func (j *Journal) dropTail(length int64) error {
	found := fmt.Sprintf("%s has an unfinished or damaged write at byte %d", j.name, j.written.size)
	if j.options.ReadOnly {
		if !j.isBeingWritten(j.written.size + length) {
			j.options.Warn(fmt.Sprintf("%s; the %d bytes from there on are ignored", found, length))
		}
		return nil
	}
	var kept string
	err := fs.ErrExist
	for n := 1; errors.Is(err, fs.ErrExist); n++ {
		kept = fmt.Sprintf("%s.tail-%d", j.path, n)
		err = writeNew(j.options.Disk, kept, io.NewSectionReader(j.file, j.written.size, length))
	}
	if err == nil {
		err = j.file.Truncate(j.written.size)
	}
	if err != nil {
		return diag.New(diag.IO, "%s, which cannot be set aside: %w", found, fileerror.Cause(err)).
			WithHint("the statements before it can be read with --read-only")
	}
	j.options.Warn(fmt.Sprintf("%s; the %d bytes from there on were moved to %s", found, length, kept))
	j.sync()
	return j.broken
}

// isBeingWritten reports whether a writer is at work, or has been since the file had a size.
// Then a frame that is not whole is one being appended, and no damage.
func (j *Journal) isBeingWritten(size int64) bool {
	if isClaimed(j.file) {
		return true
	}
	info, err := j.file.Stat()
	return err == nil && info.Size() != size
}
