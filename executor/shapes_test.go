package executor_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/value"
)

func TestACachedShapeRunsLikeANewOne(t *testing.T) {
	forEachWorld(t, func(w *world) {
		uncached := memoryDB(w).Session()
		run := func(statement string) {
			w.script = append(w.script, statement+";")
			uncached.ForgetShapes()
			if got, want := outcomeOf(w, w.session, statement), outcomeOf(w, uncached, statement); got != want {
				w.failf("%s\ncached: %s\nuncached: %s", statement, got, want)
			}
		}
		outcomeOf(w, uncached, w.CreateTable())
		var met [][]string
		for range 120 {
			var statements []string
			switch n := w.IntN(20); {
			case n == 0:
				run(w.ChangeIndexes())
			case n == 1:
				run("ROLLBACK")
				run(fmt.Sprint("SET allow_scan = ", w.IntN(2)))
			case n == 2 && w.IntN(3) == 0:
				run("BEGIN")
			case n < 6:
				statements = w.Write()
			case n < 10:
				statements = []string{[]string{"", "EXPLAIN ", "EXPLAIN ANALYZE "}[w.IntN(3)] + w.Select().String()}
			}
			if statements != nil {
				if w.IntN(3) == 0 {
					statements[0] = strings.Replace(statements[0], " ALLOW SCAN", "", 1)
				}
				met = append(met, statements)
			} else if met != nil {
				for _, statement := range met[w.IntN(len(met))] {
					statements = append(statements, w.sameShape(statement))
				}
			}
			for _, statement := range statements {
				run(statement)
			}
		}
	})
}

// sameShape returns the statement with other spacing, and some other values of the same types.
func (w *world) sameShape(statement string) string {
	kinds := map[grammar.TokenKind]value.Kind{grammar.String: value.KindString,
		grammar.Number: value.KindNumber, grammar.Binary: value.KindBinary}
	var b strings.Builder
	for token, _ := grammar.Next(statement, 0); token.Kind != 0; token, _ = grammar.Next(statement, int(token.End)) {
		word := token.In(statement)
		if kind, ok := kinds[token.Kind]; ok && w.IntN(3) == 0 {
			word = strings.TrimPrefix(w.Value(kind).String(), "-")
		}
		b.WriteString(word + []string{" ", " ", "\n  ", " /* é */ "}[w.IntN(4)])
	}
	return b.String()
}

// transcript is a client that writes down all it is sent.
type transcript struct{ strings.Builder }

func (t *transcript) Begin(header report.Header) error {
	_, err := fmt.Fprintln(t, header)
	return err
}

func (t *transcript) Row(row value.Item) error {
	_, err := fmt.Fprintln(t, row)
	return err
}

func (*transcript) Progress(report.Progress) {}
func (*transcript) Confirm(string) bool      { return true }

// outcomeOf returns a statement's rows, and its summary or its error with the hint and position.
func outcomeOf(t testing.TB, session *executor.Session, statement string) string {
	var out transcript
	summary, err := session.Run(t.Context(), &source.Text{Text: statement, Line: 1, Column: 1}, &out)
	if err != nil {
		failure := diag.From(err, diag.IO)
		return fmt.Sprintln(out.String(), failure, failure.Position, failure.Hint, summary.Units)
	}
	return fmt.Sprintf("%s%+v", out.String(), summary)
}

// A new shape's values are checked as it is planned, so a cached one's must be checked before all else.
func TestABadValueIsTheFirstErrorOfACachedShape(t *testing.T) {
	session := memoryDB(t).Session()
	for _, statement := range []string{"CREATE TABLE t (k NUMBER PRIMARY KEY)",
		"SELECT * FROM t WHERE k = 1 AND s = <<1, 2>>", "BEGIN"} {
		if _, err := session.Exec(t.Context(), statement); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := session.Exec(t.Context(), "SELECT * FROM t WHERE k = 1 AND s = <<1, 1>>"); !errors.Is(err,
		diag.InvalidValue) {
		t.Errorf("got %v, want invalid_value", err)
	}
}
