package driver

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"

	"github.com/keyql/keyql/diag"
)

type tx struct {
	conn    *conn
	ctx     context.Context // BeginTx's, since Commit is given none
	refused error           // a bad argument, whose statement the session never saw
}

func (c *conn) Begin() (driver.Tx, error) { return c.BeginTx(context.Background(), driver.TxOptions{}) }

// BeginTx takes any isolation up to serializable, which DynamoDB's transactions are.
func (c *conn) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	if options.ReadOnly {
		return nil, diag.New(diag.Unsupported, "a transaction holds only writes, so it cannot be read-only")
	}
	if level := sql.IsolationLevel(options.Isolation); level > sql.LevelSerializable {
		return nil, diag.New(diag.Unsupported, "a transaction is serializable, and cannot be %s", level)
	}
	if _, err := c.session.Exec(ctx, "BEGIN"); err != nil {
		return nil, err
	}
	c.tx = &tx{conn: c, ctx: ctx}
	return c.tx, nil
}

func (t *tx) Commit() error {
	if t.refused != nil {
		cancelled := diag.New(diag.TransactionCancelled,
			"nothing was written, because an argument was refused: %w", t.refused)
		return errors.Join(cancelled, t.Rollback())
	}
	return t.end(t.ctx, "COMMIT")
}

func (t *tx) Rollback() error { return t.end(context.WithoutCancel(t.ctx), "ROLLBACK") }

func (t *tx) end(ctx context.Context, statement string) error {
	_, err := t.conn.session.Exec(ctx, statement)
	_ = t.conn.session.Close() // a COMMIT that was stopped before it began has left the transaction open
	t.conn.tx = nil
	return err
}
