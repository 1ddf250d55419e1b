// Package executor runs statements. It is what a Go program calls:
//
//	db, err := executor.Open(ctx, executor.Options{Path: "music.db"})
//	...
//	defer db.Close()
//	session := db.Session()
//	for song, err := range session.Query(ctx, "SELECT * FROM songs WHERE singer = ?", value.String("Lan")) {
//		...
//	}
//
// Every error is a *diag.Error.
package executor

import (
	"context"
	"sync/atomic"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor/internal/patterns"
	"github.com/keyql/keyql/executor/internal/settings"
	"github.com/keyql/keyql/internal/datafile/scratch"
	"github.com/keyql/keyql/internal/dynamo"
	"github.com/keyql/keyql/internal/engine"
	"github.com/keyql/keyql/internal/shapecache"
	"github.com/keyql/keyql/storage"
)

// Options says where the tables are. The zero Options is an empty database in memory.
type Options struct {
	Path     string       // a database file, made if missing; empty or ":memory:" for none
	Sync     string       // when the file is flushed to disk: "always" (or empty), "second" or "never"
	ReadOnly bool         // whether every change is refused
	Warn     func(string) // told of a repair made while opening the file; may be nil

	// InMemory starts from the tables of the file at Path, which must exist, and never changes that file.
	InMemory bool
	// ScratchExports makes EXPORT leave every file as it is. What it writes is kept aside until Close,
	// and statements that read those files find it.
	ScratchExports bool

	// AWS keeps the tables in DynamoDB, with the AWS SDK's usual credentials. Path must then be empty.
	AWS             bool
	Profile, Region string // instead of the AWS configuration's own
	Endpoint        string // the URL of a DynamoDB-compatible server; it implies AWS
	// MFACode is asked for the present code of a device, whenever a profile with mfa_serial needs new credentials.
	// It may be nil.
	MFACode func(device string) (string, error)
}

// DB is an open database. It is safe for concurrent use, with a Session for each goroutine.
type DB struct {
	engine   *engine.Engine
	shapes   shapecache.Cache[shape]
	patterns patterns.Set
	scratch  *scratch.Folder // nil unless exports are kept aside
	imports  imports

	start  atomic.Pointer[start] // nil unless a server has kept one
	isCopy bool                  // whether that belongs to another DB
}

// start is a database as it was when a server began to answer. Nothing runs on it.
type start struct {
	engine   *engine.Engine
	patterns patterns.Set
	settings settings.Own
}

// Open opens a database. The caller must close it.
func Open(ctx context.Context, options Options) (*DB, error) {
	if options.Path == ":memory:" { // as SQLite spells it
		options.Path = ""
	}
	where := engine.Options{
		Embedded: storage.Options{Path: options.Path, Sync: options.Sync, Warn: options.Warn},
		ReadOnly: options.ReadOnly, InMemory: options.InMemory,
	}
	switch remote := options.AWS || options.Endpoint != ""; {
	case remote && options.Path != "":
		return nil, diag.New(diag.InvalidSetting, "the tables are in a file or in DynamoDB, not in both")
	case remote:
		where.Remote = &dynamo.Options{
			Profile: options.Profile, Region: options.Region, Endpoint: options.Endpoint, MFACode: options.MFACode,
		}
	case options.Profile != "" || options.Region != "":
		return nil, diag.New(diag.InvalidSetting, "a profile or a region needs AWS or an endpoint")
	}
	opened, err := engine.Open(ctx, where)
	if err != nil {
		return nil, err
	}
	db := &DB{engine: opened}
	if options.ScratchExports {
		db.scratch = &scratch.Folder{}
	}
	return db, nil
}

// Location says which DynamoDB holds the tables. It is empty for the embedded store.
func (db *DB) Location() string { return db.engine.Location() }

// Close flushes and closes the database.
func (db *DB) Close() error {
	if !db.isCopy {
		db.replaceStart(nil)
	}
	err := db.engine.Close()
	if left := db.scratch.Close(); left != nil && err == nil {
		return diag.From(left, diag.IO)
	}
	return err
}

// Session returns a new session. Sessions are cheap, as they share what has been parsed and planned.
func (db *DB) Session() *Session {
	return &Session{db: db, engine: db.engine, settings: settings.New(db.engine)}
}

// KeepStart keeps the database and the session's settings as they are now, for RESET DATABASE and CopyOfStart.
// It keeps nothing of tables in a file or on DynamoDB, which are never reset. It is for keyql's server.
func (s *Session) KeepStart() error {
	if s.engine.IsRemote() || s.engine.IsPersistent() {
		return nil
	}
	copied, err := s.engine.Copy()
	if err != nil {
		return err
	}
	kept := &start{engine: copied, settings: s.settings.Own}
	kept.patterns.CopyFrom(&s.db.patterns)
	s.db.replaceStart(kept)
	return nil
}

func (db *DB) replaceStart(kept *start) {
	if old := db.start.Swap(kept); old != nil {
		_ = old.engine.Close() // in memory, that cannot fail
	}
}

// CopyOfStart opens a copy of what KeepStart kept, and a session on it. The caller must close the copy.
// It is for keyql's server.
func (db *DB) CopyOfStart() (*DB, *Session, error) {
	kept, err := db.keptStart()
	if err != nil {
		return nil, nil, err
	}
	copied, err := kept.engine.Copy()
	if err != nil {
		return nil, nil, err
	}

	other := &DB{engine: copied, isCopy: true}
	other.start.Store(kept)
	other.patterns.CopyFrom(&kept.patterns)
	session := other.Session()
	session.settings.Own = kept.settings
	return other, session, nil
}

// keptStart says why, if there is none.
func (db *DB) keptStart() (*start, error) {
	switch kept := db.start.Load(); {
	case kept != nil:
		return kept, nil
	case db.engine.IsRemote():
		return nil, diag.New(diag.Unsupported, "RESET DATABASE is not supported on DynamoDB").
			WithHint("it puts back the tables of keyql serve; send it to that server's /keyql")
	case db.engine.IsPersistent():
		return nil, diag.New(diag.Unsupported, "RESET DATABASE would lose what has been stored in the database file").
			WithHint("keyql serve --isolate works on copies of the file's tables, which can be reset; " +
				"TRUNCATE empties one table for good")
	}
	return nil, diag.New(diag.Unsupported, "RESET DATABASE goes back to the start of a server, and none has started").
		WithHint("use it under keyql serve, after the start-up scripts; TRUNCATE empties one table")
}

// Engine is for package server, which answers DynamoDB's protocol on the same tables.
// Other programs have no use for it.
func (db *DB) Engine() *engine.Engine { return db.engine }
