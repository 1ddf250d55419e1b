//go:build unix

package journal

import (
	"errors"
	"io/fs"
	"syscall"
	"time"
)

// copyOwner gives the file another's owner, so that a compaction by root does not lock the user out.
func copyOwner(file File, from fs.FileInfo) error {
	stat := from.Sys().(*syscall.Stat_t)
	return file.Chown(int(stat.Uid), int(stat.Gid))
}

// claim locks the file itself, which keeps out a writer that the lock file cannot:
// one that comes by a hard link, or after the database was moved or its lock file removed.
func claim(file File) error {
	const attempts = 5 // isClaimed, in a reader, holds the lock for an instant
	for range attempts {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return err
		}
		time.Sleep(2 * time.Millisecond)
	}
	return errTaken
}

// isClaimed reports whether a writer has the file open.
func isClaimed(file File) bool {
	defer unclaim(file)
	return errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}

// unclaim is needed because closing keeps the lock while a child process that is starting shares the file.
func unclaim(file File) { _ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN) }
