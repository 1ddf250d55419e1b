package executor_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/value"
)

// notes returns a world with a table of three items, in place of a random one.
func notes(t *testing.T) *world {
	w := &world{T: t, db: memoryDB(t)}
	w.session = w.db.Session()
	w.must("CREATE TABLE notes (book STRING PARTITION KEY, page NUMBER SORT KEY)")
	w.must("INSERT INTO notes VALUES ('a', 1), ('a', 2), ('a', 3)")
	return w
}

func (w *world) wantRows(want, statement string, args ...value.Value) {
	w.Helper()
	if got := fmt.Sprint(w.must(statement, args...)); got != "["+want+"]" {
		w.Errorf("%.200s\ngot  %.500s\nwant [%.500s]", statement, got, want)
	}
}

func (w *world) wantError(code diag.Code, statement string, args ...value.Value) {
	w.Helper()
	if _, err := w.try(statement, args...); !errors.Is(err, code) {
		w.Errorf("%.200s\ngot %v, want %s", statement, err, code)
	}
}

func TestExecCountsItemsAndUnits(t *testing.T) {
	w := notes(t)
	for _, c := range []struct {
		statement string
		want      executor.Result
	}{
		{"SELECT * FROM notes;", executor.Result{Count: 3, ReadUnits: 0.5}},
		{"UPDATE notes SET seen = TRUE WHERE book = 'a' AND page > 1",
			executor.Result{Count: 2, ReadUnits: 1, WriteUnits: 2}},
		{"DELETE FROM notes WHERE book = 'a' AND page = 9", executor.Result{WriteUnits: 1}},
		{"SET gsi_lag = '1s'", executor.Result{}},
	} {
		if got, err := w.session.Exec(t.Context(), c.statement); got != c.want || err != nil {
			t.Errorf("%s: got %+v, %v; want %+v", c.statement, got, err, c.want)
		}
	}
}

func TestAnArgumentStandsForAnyValue(t *testing.T) {
	w := notes(t)
	hostile, one := value.String("'; DROP TABLE notes; -- ?"), value.Int(1)
	w.must("INSERT INTO notes VALUES ?", value.Map(value.NewItem(value.Attribute{
		Name: "book", Value: hostile,
	}, value.Attribute{Name: "page", Value: one})))
	w.must("UPDATE notes SET a = [?, {k: -?}, '?'] ADD b <<?, 2>> WHERE book = ? AND page IN (?)",
		value.Null(), one, one, hostile, one)
	w.wantRows("{'a': [NULL, {'k': -1}, '?'], 'b': <<1, 2>>}", "SELECT a, b FROM notes WHERE book = ?", hostile)
	w.wantRows("{'page': 3}", "SELECT page FROM notes WHERE book = ? ORDER BY page DESC LIMIT ?",
		value.String("a"), one)
}

func TestWrongArguments(t *testing.T) {
	w := notes(t)
	const read = "SELECT * FROM notes WHERE book = ?"
	w.must(read, value.String("a")) // so that its shape is cached
	w.wantError(diag.InvalidValue, read)
	w.wantError(diag.InvalidValue, read, value.Value{})
	w.wantError(diag.InvalidValue, read, value.String("a"), value.String("b"))
	w.wantError(diag.KeyType, read, value.Int(1))
	w.wantError(diag.KeySize, read, value.String(""))
	w.wantError(diag.InvalidValue, "INSERT INTO notes VALUES ?", value.Int(1))
	w.wantError(diag.InvalidValue, "INSERT INTO notes VALUES (?, 1)", value.String("\xff"))
	w.wantError(diag.InvalidValue, "INSERT INTO notes VALUES ('b', -?)", value.String("1"))
	w.wantError(diag.Syntax, "SELECT * FROM ?", value.String("notes"))
	w.wantError(diag.Syntax, "DELETE FROM notes ALLOW SCAN; DROP TABLE notes")
	w.wantRows("{'count': 3}", "SELECT COUNT(*) FROM notes")
}

func TestAQueryMayBeLeftEarly(t *testing.T) {
	w := notes(t)
	for _, statement := range []string{
		"SELECT * FROM notes", "SELECT * FROM notes ORDER BY page DESC",
		"SELECT * FROM notes WHERE book = 'a' AND page IN (1, 2)",
		"SHOW SETTINGS", "UPDATE notes SET seen = TRUE WHERE book = 'a' RETURNING NEW",
	} {
		for _, err := range w.session.Query(t.Context(), statement) {
			if err != nil {
				t.Errorf("%s: %v", statement, err)
			}
			break
		}
	}
	w.wantRows("{'count': 3}", "SELECT COUNT(*) FROM notes WHERE book = 'a' AND seen = TRUE")
}

func TestAQuerysLoopMayRunStatements(t *testing.T) {
	w := notes(t)
	const later = "SELECT page FROM notes WHERE book = 'a' AND page IN (1, 2, 3) AND page > ?"
	for row, err := range w.session.Query(t.Context(), later, value.Int(0)) {
		if err != nil {
			t.Fatal(err)
		}
		following := len(w.must(later, row.Get("page")))
		w.must("UPDATE notes SET following = ? WHERE book = 'a' AND page = ?",
			value.Int(int64(following)), row.Get("page"))
	}
	w.wantRows("{'following': 2} {'following': 1} {'following': 0}", "SELECT following FROM notes")
}

func TestACancelledStatementDoesNothing(t *testing.T) {
	w := notes(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := w.session.Exec(ctx, "DELETE FROM notes ALLOW SCAN"); !errors.Is(err, diag.Cancelled) ||
		!errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want cancelled", err)
	}
	w.wantRows("{'count': 3}", "SELECT COUNT(*) FROM notes")
}

func TestATransactionBelongsToItsSession(t *testing.T) {
	w := notes(t)
	other := *w
	other.session = w.db.Session()
	for _, end := range []struct {
		commit bool
		want   string
	}{{false, ""}, {true, "{'n': 4} {'n': 5}"}} {
		w.must("BEGIN")
		for page := range int64(2) {
			w.must("UPDATE notes SET n = ? WHERE book = 'a' AND page = ?", value.Int(page+4), value.Int(page+1))
		}
		const read = "SELECT n FROM notes WHERE book = 'a' AND n > 0"
		other.wantRows("", read)
		if end.commit {
			w.must("COMMIT")
		} else if err := w.session.Close(); !errors.Is(err, diag.TransactionInvalid) {
			t.Errorf("Close gave %v, want transaction_invalid", err)
		}
		other.wantRows(end.want, read)
	}
}

func TestSessionsLoseNoUpdate(t *testing.T) {
	w := notes(t)
	var workers sync.WaitGroup
	for worker := range 4 {
		workers.Go(func() {
			session := w.db.Session()
			for range 50 {
				for _, statement := range []string{
					fmt.Sprintf("CREATE GLOBAL INDEX by_%d ON notes (n NUMBER)", worker),
					"UPDATE notes ADD n 1 WHERE book = 'a'",
					fmt.Sprintf("DROP INDEX by_%d ON notes", worker),
				} {
					if _, err := session.Exec(t.Context(), statement); err != nil {
						t.Error(err)
					}
				}
			}
		})
	}
	workers.Wait()
	w.wantRows("{'n': 200} {'n': 200} {'n': 200}", "SELECT n FROM notes")
}

func TestOpenAFileAgain(t *testing.T) {
	options := executor.Options{Path: filepath.Join(t.TempDir(), "notes.db")}
	w := notes(t)
	w.open(options)
	w.must("CREATE TABLE notes (book STRING PRIMARY KEY)")
	w.must("INSERT INTO notes VALUES ('a')")
	if _, err := executor.Open(t.Context(), options); !errors.Is(err, diag.Locked) {
		t.Errorf("a second writer got %v, want locked", err)
	}
	if err := w.db.Close(); err != nil {
		t.Fatal(err)
	}
	for statement := range strings.SplitSeq("INSERT INTO notes VALUES ('b');SELECT * FROM notes;SHOW "+
		"TABLES;CREATE TABLE t (a S PRIMARY KEY)", ";") {
		w.wantError(diag.IO, statement)
	}

	options.ReadOnly = true
	w.open(options)
	w.wantError(diag.ReadOnly, "DELETE FROM notes WHERE book = 'a'")
	w.wantRows("{'book': 'a'}", "SELECT * FROM notes")
}

func TestATableOutlivesTheDropAfterItsFailedExport(t *testing.T) {
	w := notes(t)
	nowhere := value.String(filepath.Join(t.TempDir(), "no folder", "notes.csv"))
	for _, rows := range []string{"notes", "(SELECT * FROM notes)",
		"(SELECT * FROM (SELECT * FROM (SELECT * FROM notes)))"} {
		w.wantError(diag.IO, "EXPORT "+rows+" TO ?", nowhere)
		w.wantError(diag.Cancelled, "DROP TABLE notes")
	}
	w.wantRows("{'count': 3}", "SELECT COUNT(*) FROM notes")
}

func TestRowsOfNoTableMakeNoScript(t *testing.T) {
	w := notes(t)
	script := value.String(filepath.Join(t.TempDir(), "rows.sql"))
	for _, rows := range []string{"SELECT 1 AS a", "SELECT * FROM (SHOW TABLES)",
		"SELECT * FROM (EXPLAIN SELECT * FROM notes)"} {
		w.wantError(diag.Unsupported, "EXPORT ("+rows+") TO ?", script)
	}
}
