package storage

import (
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/journal"
)

// Options says how to open a store.
type Options struct {
	Path     string // the database file, made if missing; empty for memory alone
	Sync     string // when the file is flushed to disk: "always" (or empty), "second" or "never"
	ReadOnly bool
	// Warn is told of a repair made while opening, and of a compaction that failed.
	// It may be nil, and must not call the store.
	Warn func(string)
}

// disk is a variable so that tests can make it fail.
var disk journal.Disk = journal.OS{}

// Open opens a store.
func Open(options Options) (backend.Backend, error) {
	s := newStore(options.ReadOnly)
	if options.Path == "" {
		return s, nil
	}
	if err := s.openFile(options); err != nil {
		s.release()
		return nil, err
	}
	return s, nil
}

// openFile fills an empty store from the file, and logs its changes there from now on.
func (s *store) openFile(options Options) error {
	if options.Warn == nil {
		options.Warn = func(string) {}
	}
	replay := newReplay(s)
	file, err := journal.Open(options.Path, journal.Options{Sync: options.Sync, ReadOnly: options.ReadOnly, Warn: options.Warn, Disk: disk}, replay.commit)
	if err != nil {
		return err
	}
	s.journal = &logFile{Journal: file, live: liveBytes{tables: map[string]int64{}}, floor: compactionFloor}
	replay.restore(&s.journal.live)
	return nil
}

// IsDatabase reports whether a file that starts with these bytes is a keyql database.
func IsDatabase(head []byte) bool { return journal.HasMagic(head) }

func (s *store) Close() (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tables == nil {
		return nil
	}
	if s.journal != nil {
		s.compactIfWasteful() // the last statement may have made most of the garbage
		err = s.journal.Close()
	}
	s.release()
	return err
}
