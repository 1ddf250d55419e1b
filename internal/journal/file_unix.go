//go:build unix

package journal

import (
	"errors"
	"io/fs"
	"syscall"
)

// copyOwner gives the file another's owner, so that a compaction by root does not lock the user out.
func copyOwner(file File, from fs.FileInfo) error {
	stat := from.Sys().(*syscall.Stat_t)
	return file.Chown(int(stat.Uid), int(stat.Gid))
}

// claim locks the file itself, which keeps out a writer that the lock file cannot:
// one that comes by a hard link, or after the database was moved or its lock file removed.
func claim(file File) error {
	err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return errTaken
	}
	return err
}

// unclaim is needed because closing keeps the lock while a child process that is starting shares the file.
func unclaim(file File) { _ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN) }
