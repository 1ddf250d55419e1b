package datafile

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/keyql/keyql/diag"
)

// pendingFile is a temporary file that takes the place of its target on commit.
type pendingFile struct {
	*os.File
	target string
}

// syncFile is a variable so that a test can see when it is called, and make it fail.
var syncFile = (*os.File).Sync

func createPending(path string, isDatabase func(head []byte) bool) (*pendingFile, error) {
	old, err := os.Stat(path)
	if err == nil {
		err = checkReplaceable(path, old, isDatabase)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	mode := fs.FileMode(0o666)
	if old != nil {
		mode = old.Mode().Perm()
	}
	target := followLinks(path)
	folder, _ := filepath.Split(target)
	file, err := os.OpenFile(folder+".keyql-"+rand.Text()+".tmp", os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, err
	}
	if old != nil {
		_ = file.Chmod(mode) // undoes the umask, where the file system has modes
	}
	return &pendingFile{File: file, target: target}, nil
}

// followLinks returns where a write to path would land, even if no file is there
// yet. It does not clean paths, since ".." after a linked folder is not its parent.
func followLinks(path string) string {
	const maxLinks = 255
	for range maxLinks {
		next, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(next) {
			folder, _ := filepath.Split(path)
			next = folder + next
		}
		path = next
	}
	return path
}

func checkReplaceable(path string, info fs.FileInfo, isDatabase func(head []byte) bool) error {
	switch {
	case info.IsDir():
		return errFolder
	case !info.Mode().IsRegular():
		return diag.New(diag.IO, "cannot write %s: it is not a regular file", path).
			WithHint("to send rows to a pipe, run a SELECT with --format")
	}
	file, err := os.OpenFile(path, os.O_RDWR, 0) // a rename alone would replace a read-only file
	if err != nil {
		return err
	}
	defer file.Close()
	head, err := io.ReadAll(io.LimitReader(file, 64))
	if isDatabase != nil && isDatabase(head) {
		return diag.New(diag.IO, "%s is a keyql database, which EXPORT does not overwrite", path).
			WithHint("export to another name")
	}
	return err
}

func (f *pendingFile) commit() error {
	if err := syncFile(f.File); err != nil {
		return err
	}
	if err := f.Close(); err != nil {
		return err
	}
	if err := os.Rename(f.Name(), f.target); err != nil {
		return err
	}
	// Not every system can sync a folder, and the file is in place either way.
	if folder, err := os.Open(filepath.Dir(f.target)); err == nil {
		_ = syncFile(folder)
		folder.Close()
	}
	return nil
}

// discard removes the temporary file, if it is still there.
func (f *pendingFile) discard() {
	f.Close()
	os.Remove(f.Name())
}

// WriteWhole writes a file that holds no rows as Create does: whole or not at all, and never over a database.
func WriteWhole(path string, content []byte, isDatabase func(head []byte) bool) error {
	file, err := createPending(path, isDatabase)
	if err != nil {
		return writeError(path, err)
	}
	defer file.discard()
	_, err = file.Write(content)
	if err == nil {
		err = file.commit()
	}
	if err != nil {
		return writeError(path, err)
	}
	return nil
}
