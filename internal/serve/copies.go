package serve

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/internal/wire"
)

const (
	// DefaultKey is an access key's ID that AWS never issues. Its database is the original, not a copy.
	DefaultKey = "keyql"
	// maxCopies bounds the memory for them, since none is freed while the server runs.
	maxCopies = 1000
)

// Database is what the requests of one access key's ID work on.
type Database struct {
	Key     string
	DB      *executor.DB
	Session *executor.Session // of POST /keyql; for others only while no request is served

	api  *wire.Database
	idle chan *executor.Session // empty while a call has the session
}

func newDatabase(key string, db *executor.DB, session *executor.Session) *Database {
	d := &Database{
		Key: key, DB: db, Session: session,
		api: wire.NewDatabase(db.Engine()), idle: make(chan *executor.Session, 1),
	}
	d.idle <- session
	return d
}

// copies has a database for each key that has made a request.
type copies struct {
	original *Database

	mu    sync.Mutex
	byKey map[string]func() (*Database, error) // each makes its copy once, and holds up no other key meanwhile
	made  int
}

func newCopies(original *Database) *copies {
	return &copies{original: original, byKey: map[string]func() (*Database, error){}}
}

// of returns a key's database, which it makes the first time.
func (c *copies) of(key string) (*Database, error) {
	open, ok := c.opener(key)
	if !ok {
		return nil, diag.New(diag.TooComplex, "keyql serve --isolate keeps at most %d copies, and has none for the "+
			"access key ID %.100q; use one ID for each worker, and RESET DATABASE between its tests", maxCopies, key)
	}
	return open()
}

// opener reports false if the key is new, and there is no room.
func (c *copies) opener(key string) (open func() (*Database, error), ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if open, known := c.byKey[key]; known {
		return open, true
	}

	owned := strings.Clone(key) // so that the request's memory can go
	switch {
	case key == DefaultKey:
		open = func() (*Database, error) { return c.original, nil } //nolint:unparam // the map's type
	case c.made == maxCopies:
		return nil, false
	default:
		c.made++
		open = sync.OnceValues(func() (*Database, error) { return c.copyFor(owned) })
	}
	c.byKey[owned] = open
	return open, true
}

func (c *copies) copyFor(key string) (*Database, error) {
	db, session, err := c.original.DB.CopyOfStart()
	if err != nil {
		return nil, err
	}
	return newDatabase(key, db, session), nil
}

func (c *copies) route(key string) (*wire.Database, error) {
	database, err := c.of(key)
	if err != nil {
		return nil, err
	}
	return database.api, nil
}

// Isolated returns the databases of the keys that have made a request, in the order of the keys.
// Without Isolate there are none.
func (h *Handler) Isolated() (used []*Database) {
	if h.copies == nil {
		return nil
	}
	h.copies.mu.Lock()
	defer h.copies.mu.Unlock()
	for _, key := range slices.Sorted(maps.Keys(h.copies.byKey)) {
		if database, err := h.copies.byKey[key](); err == nil { // or else its requests have had the error
			used = append(used, database)
		}
	}
	return used
}

// Close frees the copies, once no more requests can come. The original stays open.
func (h *Handler) Close() {
	for _, database := range h.Isolated() {
		if database != h.original {
			_ = database.DB.Close() // in memory, that cannot fail
		}
	}
}
