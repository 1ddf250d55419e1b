package executor

import (
	"context"
	"errors"
	"iter"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/engine"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/value"
)

// Session runs statements one after another, and has its own transaction.
// It is not safe for concurrent use.
type Session struct {
	db           *DB
	engine       *engine.Engine
	allowScan    bool
	prices       capacity.Prices
	samples      int    // how many calls of each pattern a forecast makes
	undoThrottle func() // undoes its last SET of throttle; nil if there was none
	transaction  *transaction
	lastShape    *shape // spares a run of like statements the database's cache, and its lock
	failedExport string // the table of the last statement, if that was an EXPORT that failed
	idle         *run   // kept for its memory
}

// Result is what a statement did.
type Result struct {
	Count      int // the rows returned, or the items changed
	ReadUnits  float64
	WriteUnits float64
	After      value.Item // the key that a PAGE ended on, if more may follow
}

// Exec runs one statement, with a value for each ? in it, and discards its rows.
func (s *Session) Exec(ctx context.Context, statement string, args ...value.Value) (Result, error) {
	summary, err := s.run(ctx, textOf(statement), args, discard)
	read, write := summary.Units.Total()
	return Result{Count: summary.Count, ReadUnits: read, WriteUnits: write, After: summary.After}, err
}

// Query runs one statement, with a value for each ? in it, and yields its rows as
// they are read. An error comes last. The loop's body may run other statements. A read is
// no snapshot, though: it can meet items that the body writes ahead of it, and then may never end.
// To write to the table being read, gather the rows first.
func (s *Session) Query(ctx context.Context, statement string, args ...value.Value) iter.Seq2[value.Item, error] {
	return func(yield func(value.Item, error) bool) {
		wanted := true
		_, err := s.run(ctx, textOf(statement), args, rowFunc(func(row value.Item) error {
			wanted = yield(row, nil)
			if !wanted {
				return errCallerStopped
			}
			return nil
		}))
		if err != nil && wanted {
			yield("", err)
		}
	}
}

// Run runs a statement of a script. It is for package repl; other programs use Exec and Query.
func (s *Session) Run(ctx context.Context, text *source.Text, client report.Client) (report.Summary, error) {
	return s.run(ctx, text, nil, client)
}

// Stream is Query with the rows' columns. It is for package driver.
func (s *Session) Stream(ctx context.Context, statement string, args []value.Value, client report.Client) error {
	_, err := s.run(ctx, textOf(statement), args, client)
	return err
}

// InTransaction reports whether a BEGIN awaits its COMMIT or ROLLBACK.
func (s *Session) InTransaction() bool { return s.transaction != nil }

// Close ends the session. It is an error to leave a transaction open; its writes are discarded.
func (s *Session) Close() error {
	open := s.transaction
	s.transaction = nil
	if open == nil {
		return nil
	}
	err := diag.New(diag.TransactionInvalid, "this transaction was never committed, so none of its writes were made").
		WithHint("end it with COMMIT;")
	err.Position = open.begun
	return err
}

func textOf(statement string) *source.Text {
	return &source.Text{Text: statement, File: "<statement>", Line: 1, Column: 1}
}

// errCallerStopped stops a read when no more rows are wanted.
var errCallerStopped = errors.New("the caller wants no more rows")

// rowFunc is a client that wants only the rows.
type rowFunc func(value.Item) error

func (f rowFunc) Row(row value.Item) error { return f(row) }
func (rowFunc) Begin(report.Header) error  { return nil }
func (rowFunc) Progress(report.Progress)   {}
func (rowFunc) Confirm(string) bool        { return true }

var discard = rowFunc(func(value.Item) error { return nil })
