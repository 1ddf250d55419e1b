package driver

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"sync"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor"
)

func init() { sql.Register("keyql", keyql{}) }

type keyql struct{}

// OpenConnector is what sql.Open calls.
func (keyql) OpenConnector(source string) (driver.Connector, error) {
	options, err := executor.ParseSource(source)
	if err != nil {
		return nil, err
	}
	return &connector{options: options}, nil
}

// Open returns a connection with a database of its own, for callers that use no connector.
func (keyql) Open(source string) (driver.Conn, error) {
	options, err := executor.ParseSource(source)
	if err != nil {
		return nil, err
	}
	db, err := executor.Open(context.Background(), options)
	if err != nil {
		return nil, err
	}
	return &conn{session: db.Session(), owned: db}, nil
}

// connector is one sql.DB's database, which its first connection opens.
type connector struct {
	options executor.Options

	mu     sync.Mutex
	db     *executor.DB
	closed bool
}

func (*connector) Driver() driver.Driver { return keyql{} }

func (c *connector) Connect(ctx context.Context) (driver.Conn, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return nil, diag.New(diag.IO, "the database is closed")
	}
	if c.db == nil {
		db, err := executor.Open(ctx, c.options)
		if err != nil {
			return nil, err
		}
		c.db = db
	}
	return &conn{session: c.db.Session()}, nil
}

// Close is called by sql.DB's.
func (c *connector) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	db := c.db
	c.db, c.closed = nil, true
	if db == nil {
		return nil
	}
	return db.Close()
}
