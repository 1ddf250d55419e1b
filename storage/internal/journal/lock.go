package journal

import (
	"cmp"
	"errors"
	"io/fs"
	"os"

	"github.com/gofrs/flock"
)

// lock keeps other writers out. It is on a file of its own, since compaction replaces the database's.
type lock struct{ file *flock.Flock }

var errTaken = errors.New("someone else holds the lock")

func tryLock(database string) (*lock, error) {
	const attempts = 10
	for range attempts {
		l := &lock{flock.New(database + ".lock")}
		if locked, err := l.file.TryLock(); !locked {
			return nil, cmp.Or(err, errTaken)
		}
		held, err := l.file.Stat()
		if err == nil && isAt(l.file.Path(), held) {
			return l, nil
		}
		// The last holder removed this file as we opened it, so it guards nothing.
		_ = l.file.Close()
		if err != nil {
			return nil, err
		}
	}
	return nil, errTaken
}

// release also removes the file, unless it has content and so is someone else's.
func (l *lock) release() {
	if held, err := l.file.Stat(); err == nil && held.Size() == 0 && isAt(l.file.Path(), held) {
		_ = os.Remove(l.file.Path())
	}
	_ = l.file.Close()
}

// isAt reports whether the path still leads to an open file.
func isAt(path string, open fs.FileInfo) bool {
	named, err := os.Stat(path)
	return err == nil && os.SameFile(named, open)
}
