//go:build !unix

package journal

import "io/fs"

// copyOwner has nothing to do where a new file takes its access rights from its folder.
func copyOwner(File, fs.FileInfo) error { return nil }

// The lock file is enough where a file that is open cannot be moved or removed.
func claim(File) error { return nil }
func unclaim(File)     {}

func isClaimed(File) bool { return false }
