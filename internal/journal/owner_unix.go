//go:build unix

package journal

import (
	"io/fs"
	"syscall"
)

// copyOwner gives the file another's owner, so that a compaction by root does not lock the user out.
func copyOwner(file File, from fs.FileInfo) error {
	stat := from.Sys().(*syscall.Stat_t)
	return file.Chown(int(stat.Uid), int(stat.Gid))
}
