package storage

import (
	"context"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/storage/internal/journal"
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
	s := newStore()
	s.readOnly = options.ReadOnly
	if options.Path == "" {
		return s, nil
	}
	if err := s.openFile(options); err != nil {
		return nil, err
	}
	return s, nil
}

// openFile fills an empty store from the file, and logs its changes there from now on.
func (s *store) openFile(options Options) error {
	if options.Warn == nil {
		options.Warn = func(string) {}
	}
	s.simulation.Load().durable = true // nobody else has the store yet
	replay := newReplay(&s.streams)
	file, err := journal.Open(options.Path, journal.Options{Sync: options.Sync, ReadOnly: options.ReadOnly, Warn: options.Warn, Disk: disk}, replay.commit)
	if err != nil {
		return err
	}
	s.file = &logFile{Journal: file, live: liveBytes{tables: map[string]tableBytes{}}, floor: compactionFloor, streamBytes: &s.streams.bytes}
	replay.restore(s)
	return nil
}

// IsDatabase reports whether a file that starts with these bytes is a keyql database.
func IsDatabase(head []byte) bool { return journal.HasMagic(head) }

// Close waits for the commits under way.
func (s *store) Close() error {
	s.creating.Lock()
	defer s.creating.Unlock()
	if s.closed.Load() {
		return nil
	}
	err := s.closeFile()
	for _, t := range s.sortedTables() {
		_ = t.takeTurn(context.Background()) // it fails only by its context
		t.mu.Lock()
		s.tables.Delete(t.name)
		t.free()
		t.mu.Unlock()
		t.endTurn()
	}
	return err
}

func (s *store) closeFile() error {
	if s.file == nil {
		s.closed.Store(true)
		return nil
	}
	s.Streams()           // which lets go of the records that have had their time
	s.compactIfWasteful() // the last statement may have made most of the garbage
	s.file.quiet.Lock()
	defer s.file.quiet.Unlock()
	s.closed.Store(true)
	return s.file.Close()
}
