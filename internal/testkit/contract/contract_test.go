// Package contract tests the promises that a golden script cannot hold: those with
// figures that must not be generated, large inputs, or statements taken from hints.
package contract

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/value"
)

// store is a session on a fresh memory store with the manual clock.
type store struct {
	t       *testing.T
	session *executor.Session
}

func open(t *testing.T, statements ...string) store {
	t.Helper()
	db, err := executor.Open(t.Context(), executor.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	s := store{t, db.Session()}
	s.run("SET clock = 'manual'")
	s.run(statements...)
	return s
}

func (s store) run(statements ...string) {
	s.t.Helper()
	for _, statement := range statements {
		s.rows(statement)
	}
}

func (s store) rows(statement string) (rows []value.Item) {
	s.t.Helper()
	for row, err := range s.session.Query(s.t.Context(), statement) {
		if err != nil {
			s.t.Fatalf("%.300s\n%v", statement, err)
		}
		rows = append(rows, row)
	}
	return rows
}

// refuses runs a statement that must fail with the code, and returns the error.
func (s store) refuses(statement string, code diag.Code) diag.Error {
	s.t.Helper()
	_, err := s.session.Exec(s.t.Context(), statement)
	if !errors.Is(err, code) {
		s.t.Fatalf("%.300s\ngot %v, want %s", statement, err, code)
	}
	return *diag.From(err, code)
}

// shows checks one column of a statement's rows, joined by spaces.
func (s store) shows(statement, column, want string) {
	s.t.Helper()
	var cells []string
	for _, row := range s.rows(statement) {
		cells = append(cells, row.Get(column).Text())
	}
	if got := strings.Join(cells, " "); got != want {
		s.t.Errorf("%.300s\n%s is %s, want %s", statement, column, got, want)
	}
}

// text returns a string literal of so many bytes.
func text(bytes int) string { return "'" + strings.Repeat("x", bytes) + "'" }

// list joins the format's result for each number from 1 to n.
func list(n int, format string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = fmt.Sprintf(format, i+1)
	}
	return strings.Join(parts, ", ")
}
