package executor

import (
	"context"
	"errors"
	"io"
	"iter"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor/internal/settings"
	"github.com/keyql/keyql/internal/engine"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/parser"
	"github.com/keyql/keyql/value"
)

// Session runs statements one after another, and has its own transaction.
// It is not safe for concurrent use.
type Session struct {
	db           *DB
	engine       *engine.Engine
	settings     settings.Session
	transaction  *transaction
	lastShape    *shape // spares a run of like statements the database's cache, and its lock
	failedExport string // the table of the last statement, if that was an EXPORT that failed
	whyNoExports string // empty if they are allowed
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

// Set is the statement SET, for a name and a value that came as text.
func (s *Session) Set(name, text string) error {
	if len(text) > 1 && text[0] == '\'' && text[len(text)-1] == '\'' {
		text = text[1 : len(text)-1]
	}
	if _, err := s.settings.Set(plan.Name{Text: name}, plan.Name{Text: text}); err != nil {
		return diag.From(err, diag.InvalidSetting)
	}
	return nil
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

// ExecScript runs a script's statements as they are read, discards their rows, and
// returns the sum of what they did. It stops at the first error; what ran before that stays done.
// A transaction that the script begins and does not end is discarded, which is an error.
func (s *Session) ExecScript(ctx context.Context, script io.Reader) (Result, error) {
	return s.RunScript(parser.NewScanner(script, "<script>", ""), func(text *source.Text) (report.Summary, error) {
		return s.Run(ctx, text, discard)
	})
}

// RunScript is ExecScript for keyql's own packages, whose function passes each statement to Run.
func (s *Session) RunScript(
	script *parser.Scanner, run func(*source.Text) (report.Summary, error),
) (total Result, err error) {
	before := s.transaction
	// Even after a panic, the script's transaction must not take in the next caller's writes.
	defer func() {
		if s.transaction == before {
			return
		}
		if unfinished := s.Close(); unfinished != nil && err == nil {
			err = diag.From(unfinished, diag.TransactionInvalid).WithHint("send BEGIN and COMMIT in one call")
		}
	}()
	err = script.Each(func(text *source.Text) error {
		if strings.HasPrefix(text.Body(), ".") {
			refusal := diag.New(diag.Unsupported, "dot commands belong to the shell").
				WithHint("use statements, such as SHOW TABLES")
			refusal.Position = text.Position(text.Start, text.Start+1)
			return refusal
		}
		summary, err := run(text)
		read, write := summary.Units.Total()
		total.Count += summary.Count
		total.ReadUnits += read
		total.WriteUnits += write
		return err
	})
	return total, err
}
