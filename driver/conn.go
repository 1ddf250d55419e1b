package driver

import (
	"context"
	"database/sql/driver"
	"errors"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/value"
)

// conn is a session. database/sql makes one call on it at a time.
type conn struct {
	session *executor.Session
	tx      *tx          // nil outside a sql.Tx
	owned   *executor.DB // nil if a connector has the database
}

func (c *conn) Close() error {
	err := c.session.Close()
	if c.owned != nil {
		return errors.Join(err, c.owned.Close())
	}
	return err
}

// CheckNamedValue turns an argument into a value.Value.
func (c *conn) CheckNamedValue(arg *driver.NamedValue) error {
	converted, err := toValue(arg.Value, maxDepth)
	if arg.Name != "" {
		err = diag.New(diag.Unsupported, "arguments have no names; each ? takes the next")
	}
	if err != nil && c.tx != nil {
		c.tx.refused = err
	}
	arg.Value = converted
	return err
}

// valuesOf converts again, which costs nothing, because a wrapper around the driver may not have.
func valuesOf(args []driver.NamedValue) ([]value.Value, error) {
	values := make([]value.Value, len(args))
	for i, arg := range args {
		v, err := toValue(arg.Value, maxDepth)
		if err != nil {
			return nil, err
		}
		values[i] = v
	}
	return values, nil
}

func (c *conn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	values, err := valuesOf(args)
	if err != nil {
		return nil, err
	}
	var result executor.Result
	if len(values) == 0 {
		result, err = c.session.ExecScript(ctx, strings.NewReader(query))
	} else {
		result, err = c.session.Exec(ctx, query, values...)
	}
	if c.tx != nil {
		return queued{}, err
	}
	return driver.RowsAffected(result.Count), err
}

// queued is the result of a write that waits for Commit.
type queued struct{}

func (queued) LastInsertId() (int64, error) { return driver.ResultNoRows.LastInsertId() }

func (queued) RowsAffected() (int64, error) {
	return 0, diag.New(diag.Unsupported, "a write in a transaction waits for Commit, so its count is not known").
		WithHint("check the error of Commit, which fails if any write's condition does")
}

func (c *conn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	values, err := valuesOf(args)
	if err != nil {
		return nil, err
	}
	result, err := startRows(func(client *rows) error { return c.session.Stream(ctx, query, values, client) })
	if err != nil {
		return nil, err
	}
	if c.tx == nil && c.session.InTransaction() { // a BEGIN would take in the writes of the connection's next user
		return nil, c.session.Close()
	}
	return result, nil
}

// Prepare only keeps the text: the executor already shares one plan among statements of one shape.
func (c *conn) Prepare(query string) (driver.Stmt, error) { return stmt{c, query}, nil }

type stmt struct {
	conn  *conn
	query string
}

func (stmt) Close() error { return nil }

// NumInput leaves the counting to the parser.
func (stmt) NumInput() int { return -1 }

func (s stmt) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	return s.conn.ExecContext(ctx, s.query, args)
}

func (s stmt) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	return s.conn.QueryContext(ctx, s.query, args)
}

func (s stmt) Exec(args []driver.Value) (driver.Result, error) {
	return s.ExecContext(context.Background(), numbered(args))
}

func (s stmt) Query(args []driver.Value) (driver.Rows, error) {
	return s.QueryContext(context.Background(), numbered(args))
}

func numbered(args []driver.Value) []driver.NamedValue {
	named := make([]driver.NamedValue, len(args))
	for i, arg := range args {
		named[i] = driver.NamedValue{Ordinal: i + 1, Value: arg}
	}
	return named
}
