package driver

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"net/url"
	"strings"
	"sync"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor"
)

func init() { sql.Register("keyql", keyql{}) }

type keyql struct{}

// OpenConnector is what sql.Open calls.
func (keyql) OpenConnector(source string) (driver.Connector, error) {
	options, err := parseSource(source)
	if err != nil {
		return nil, err
	}
	return &connector{options: options}, nil
}

// Open returns a connection with a database of its own, for callers that use no connector.
func (keyql) Open(source string) (driver.Conn, error) {
	options, err := parseSource(source)
	if err != nil {
		return nil, err
	}
	db, err := executor.Open(context.Background(), options)
	if err != nil {
		return nil, err
	}
	return &conn{session: db.Session(), owned: db}, nil
}

func parseSource(source string) (executor.Options, error) {
	refusal := diag.New(diag.InvalidSetting,
		`a data source is "", ":memory:", a file's path or dynamodb://?region=NAME&profile=NAME&endpoint=URL`)
	// SQLite's other spellings of memory would make a file with an odd name.
	if strings.HasPrefix(source, ":memory:?") || strings.HasPrefix(source, "file:") {
		return executor.Options{}, refusal.WithHint("for a file of that very name, put ./ before it")
	}
	if !strings.Contains(source, "://") {
		return executor.Options{Path: source}, nil
	}
	base, query, _ := strings.Cut(source, "?")
	parameters, err := url.ParseQuery(query)
	if err != nil || base != "dynamodb://" {
		return executor.Options{}, refusal
	}
	options := executor.Options{AWS: true}
	fields := map[string]*string{"region": &options.Region, "profile": &options.Profile, "endpoint": &options.Endpoint}
	for name, given := range parameters {
		// To pass over a misspelt endpoint would send a test's writes to AWS.
		if fields[name] == nil || len(given) > 1 {
			return executor.Options{}, refusal.WithHint("%.60q is unknown, or is given twice", name)
		}
		*fields[name] = given[0]
	}
	if parameters.Has("endpoint") && options.Endpoint == "" { // as from a variable that is not set
		return executor.Options{}, diag.New(diag.InvalidSetting, "the data source's endpoint is empty").
			WithHint("give a URL such as http://localhost:8000, or leave endpoint out to use AWS")
	}
	return options, nil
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
