package storage

import "github.com/keyql/keyql/internal/journal"

// Salvage copies the commits that come before a database file's damage into a
// file that must not yet exist. It never changes the damaged one.
func Salvage(damaged, fresh string) (journal.Salvaged, error) {
	s := newStore(true)
	defer s.data.close()
	return journal.Salvage(disk, damaged, fresh, newReplay(s).commit)
}
