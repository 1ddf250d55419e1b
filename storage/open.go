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
	Warn     func(string) // told of a repair made while opening; may be nil
}

// Open opens a store.
func Open(options Options) (backend.Backend, error) {
	s := newStore(options.ReadOnly)
	if options.Path == "" {
		return s, nil
	}
	if options.Warn == nil {
		options.Warn = func(string) {}
	}
	var err error
	replay := replay{store: s, rows: map[*table][]loaded{}}
	s.journal, err = journal.Open(options.Path, journal.Options{Sync: options.Sync, ReadOnly: options.ReadOnly, Warn: options.Warn}, replay.commit)
	if err != nil {
		s.data.close()
		return nil, err
	}
	replay.restore()
	return s, nil
}

// IsDatabase reports whether a file that starts with these bytes is a keyql database.
func IsDatabase(head []byte) bool { return journal.HasMagic(head) }

func (s *store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.data == nil {
		return nil
	}
	s.data.close()
	s.data, s.tables = nil, nil
	if s.journal == nil {
		return nil
	}
	return s.journal.Close()
}
