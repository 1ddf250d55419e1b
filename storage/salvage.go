package storage

import "github.com/keyql/keyql/storage/internal/journal"

// Salvage copies the commits that come before a database file's damage into a
// file that must not yet exist. It never changes the damaged one.
func Salvage(damaged, fresh string) (journal.Salvaged, error) {
	return journal.Salvage(disk, damaged, fresh, newReplay(&streams{}).commit)
}
