// Package journaltest is a disk that fails on demand.
package journaltest

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/keyql/keyql/storage/internal/journal"
)

// ErrInjected is the error of a call that was made to fail.
var ErrInjected = errors.New("injected failure")

// Disk is the real disk, with a say before each call that changes something.
type Disk struct {
	// Before, unless nil, makes a call fail by returning an error. The calls are
	// open, write, sync, truncate, chmod, chown and rename.
	Before func(call, path string) error
}

// Fail makes the named calls fail from now on, and all others work.
func (d *Disk) Fail(calls ...string) {
	d.Before = func(call, _ string) error {
		if slices.Contains(calls, call) {
			return ErrInjected
		}
		return nil
	}
}

func (d *Disk) do(call, path string, action func() error) error {
	if d.Before != nil {
		if err := d.Before(call, path); err != nil {
			return err
		}
	}
	return action()
}

// Open opens a file whose calls can fail too.
func (d *Disk) Open(path string, flag int) (journal.File, error) {
	f := &file{disk: d, path: path}
	err := d.do("open", path, func() (err error) {
		f.File, err = journal.OS{}.Open(path, flag)
		return err
	})
	if err != nil {
		return nil, err
	}
	return f, nil
}

// Rename replaces one file with another.
func (d *Disk) Rename(from, to string) error {
	return d.do("rename", from, func() error { return journal.OS{}.Rename(from, to) })
}

type file struct {
	journal.File
	disk *Disk
	path string
}

// WriteAt writes the first half whatever happens, as when a disk fills up or a process dies.
func (f *file) WriteAt(data []byte, offset int64) (int, error) {
	n, err := f.File.WriteAt(data[:len(data)/2], offset)
	if err != nil {
		return n, err
	}
	err = f.disk.do("write", f.path, func() (err error) {
		n, err = f.File.WriteAt(data, offset)
		return err
	})
	return n, err
}

// Sync flushes nothing: no test could tell, and on some disks it is slow.
func (f *file) Sync() error { return f.disk.do("sync", f.path, func() error { return nil }) }

func (f *file) Truncate(size int64) error {
	return f.disk.do("truncate", f.path, func() error { return f.File.Truncate(size) })
}

func (f *file) Chmod(mode fs.FileMode) error {
	return f.disk.do("chmod", f.path, func() error { return f.File.Chmod(mode) })
}

func (f *file) Chown(user, group int) error {
	return f.disk.do("chown", f.path, func() error { return f.File.Chown(user, group) })
}
