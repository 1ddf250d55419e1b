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
	"sync"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/backend/dynamo"
	"github.com/keyql/keyql/internal/engine/advisor"
	"github.com/keyql/keyql/internal/rules/capacity"
	"github.com/keyql/keyql/storage"
)

// Options says where the tables are. The zero Options is an empty database in memory.
type Options struct {
	Path     string       // a database file, made if missing
	Sync     string       // when the file is flushed to disk: "always" (or empty), "second" or "never"
	ReadOnly bool         // whether every change is refused
	Warn     func(string) // told of a repair made while opening the file; may be nil

	// AWS keeps the tables in DynamoDB, with the AWS SDK's usual credentials. Path must then be empty.
	AWS             bool
	Profile, Region string // instead of the AWS configuration's own
	Endpoint        string // the URL of a DynamoDB-compatible server; it implies AWS
}

// DB is an open database. It is safe for concurrent use, with a Session for each goroutine.
type DB struct {
	backend   backend.Backend
	remote    backend.Remote    // the same, or nil
	simulator backend.Simulator // the same, or nil
	readOnly  bool

	mu       sync.Mutex // guards what follows, and the workload's records
	meter    capacity.Meter
	workload advisor.Workload
}

// Open opens a database. The caller must close it.
func Open(ctx context.Context, options Options) (*DB, error) {
	tables, err := openBackend(ctx, options)
	if err != nil {
		return nil, err
	}
	db := &DB{backend: tables, readOnly: options.ReadOnly, meter: capacity.Meter{}}
	db.remote, _ = tables.(backend.Remote)
	db.simulator, _ = tables.(backend.Simulator)
	return db, nil
}

func openBackend(ctx context.Context, options Options) (backend.Backend, error) {
	switch remote := options.AWS || options.Endpoint != ""; {
	case remote && options.Path != "":
		return nil, diag.New(diag.InvalidSetting, "the tables are in a file or in DynamoDB, not in both")
	case remote:
		return dynamo.Open(ctx, dynamo.Options{Profile: options.Profile, Region: options.Region, Endpoint: options.Endpoint, ReadOnly: options.ReadOnly})
	case options.Profile != "" || options.Region != "":
		return nil, diag.New(diag.InvalidSetting, "a profile or a region needs AWS or an endpoint")
	}
	return storage.Open(storage.Options{Path: options.Path, Sync: options.Sync, ReadOnly: options.ReadOnly, Warn: options.Warn})
}

// Location says which DynamoDB holds the tables. It is empty for the embedded store.
func (db *DB) Location() string {
	if db.remote == nil {
		return ""
	}
	return db.remote.Location()
}

// Close flushes and closes the database.
func (db *DB) Close() error { return db.backend.Close() }

// Session returns a new session.
func (db *DB) Session() *Session {
	return &Session{db: db, prices: capacity.ListPrices, prepared: map[string]*prepared{}}
}

// withBooks calls f while no other session can touch the meter or the workload.
func (db *DB) withBooks(f func()) {
	db.mu.Lock()
	defer db.mu.Unlock()
	f()
}
