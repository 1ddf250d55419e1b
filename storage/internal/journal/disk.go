package journal

import (
	"cmp"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/keyql/keyql/diag"
)

// Disk is the calls whose failure a journal must survive.
type Disk interface {
	// Open takes the flags of os.OpenFile. A file that it creates is private to the user.
	Open(path string, flag int) (File, error)
	Rename(from, to string) error
}

// File is what a journal needs of an *os.File.
type File interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
	Fd() uintptr
	Stat() (fs.FileInfo, error)
	Sync() error
	Truncate(size int64) error
	Chmod(mode fs.FileMode) error
	Chown(user, group int) error
}

// OS is the real Disk.
type OS struct{}

// Open opens a file or a folder.
func (OS) Open(path string, flag int) (File, error) {
	file, err := os.OpenFile(path, flag, 0o600)
	if err != nil {
		return nil, err
	}
	return file, nil
}

// Rename replaces one file with another.
func (OS) Rename(from, to string) error { return os.Rename(from, to) }

const createNew = os.O_RDWR | os.O_CREATE | os.O_EXCL

// openRegular refuses a folder, a device or a pipe without opening it, which could block.
func openRegular(disk Disk, path string, flag int) (File, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, diag.New(diag.IO, "%s is not a regular file, so it cannot be a database", path)
	}
	return disk.Open(path, flag)
}

// syncFolder makes the name of a new or renamed file durable.
func syncFolder(disk Disk, path string) error {
	if runtime.GOOS == "windows" { // which cannot sync a folder
		return nil
	}
	folder, err := disk.Open(filepath.Dir(path), os.O_RDONLY)
	if err != nil {
		return err
	}
	return cmp.Or(folder.Sync(), folder.Close())
}

// writeNew makes a durable file that did not exist, or none.
func writeNew(disk Disk, path string, content io.Reader) error {
	file, err := disk.Open(path, createNew)
	if err != nil {
		return err
	}
	_, err = io.Copy(io.NewOffsetWriter(file, 0), content)
	err = cmp.Or(err, file.Sync(), file.Close(), syncFolder(disk, path))
	if err != nil {
		_ = os.Remove(path)
	}
	return err
}
