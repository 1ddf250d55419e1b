package driver_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/server"
	"github.com/keyql/keyql/value"
)

const createSongs = "CREATE TABLE IF NOT EXISTS songs (id NUMBER PARTITION KEY, title STRING)"

func open(t *testing.T, source string) *sql.DB {
	t.Helper()
	db, err := sql.Open("keyql", source)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	mustExec(t, db, createSongs)
	return db
}

type execer interface {
	Exec(query string, args ...any) (sql.Result, error)
}

func mustExec(t *testing.T, on execer, query string, args ...any) {
	t.Helper()
	if _, err := on.Exec(query, args...); err != nil {
		t.Errorf("%s: %v", query, err)
	}
}

// read returns a query's columns and rows as text.
func read(db *sql.DB, query string, args ...any) (string, error) {
	rows, err := db.Query(query, args...)
	if err != nil {
		return "", err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	text := fmt.Sprint(columns)
	for err == nil && rows.Next() {
		cells := make([]any, len(columns))
		targets := make([]any, len(columns))
		for i := range cells {
			targets[i] = &cells[i]
		}
		err = rows.Scan(targets...)
		text += fmt.Sprint(cells)
	}
	return text, errors.Join(err, rows.Err())
}

func wantRows(t *testing.T, db *sql.DB, want, query string, args ...any) {
	t.Helper()
	if got, err := read(db, query, args...); err != nil || got != want {
		t.Errorf("%s: got %s, %v; want %s", query, got, err, want)
	}
}

func wantCode(t *testing.T, err error, code diag.Code) {
	t.Helper()
	if !errors.Is(err, code) {
		t.Errorf("got %v, want %s", err, code)
	}
}

func TestValuesGoInAndComeOut(t *testing.T) {
	db := open(t, "")
	set, _ := value.Set(value.Int(1), value.Int(2))
	digits := json.Number("1234567890123456789.0123456789012345678")
	for _, c := range []struct{ arg, want any }{
		{"it's", "it's"}, {nil, nil}, {(*int)(nil), nil}, {new(7), int64(7)}, {true, true}, {[]byte{1}, []byte{1}},
		{uint64(math.MaxUint64), json.Number("18446744073709551615")}, {float32(0.1), json.Number("0.1")}, {2.0, int64(2)}, {digits, digits},
		{new(big.Int).Lsh(big.NewInt(1), 70), json.Number("1180591620717411303424")},
		{time.Date(2026, 1, 1, 7, 0, 0, 0, time.FixedZone("", 7*3600)), "2026-01-01T00:00:00.000000000Z"},
		{sql.NullString{}, nil}, {sql.NullInt64{Int64: 3, Valid: true}, int64(3)}, {set, set}, {&set, set},
		{[]string{"a"}, []any{"a"}}, {map[string]any{"b": []byte{1}, "s": set}, map[string]any{"b": []byte{1}, "s": set}},
		{struct{ Plays int }{4}, map[string]any{"Plays": int64(4)}}, {json.RawMessage(`[1.5]`), []any{json.Number("1.5")}},
	} {
		for _, arg := range []any{c.arg, c.want} { // what was read can be written back
			mustExec(t, db, "REPLACE INTO songs VALUES {id: 1, x: ?}", arg)
			var got any
			if err := db.QueryRow("SELECT x FROM songs WHERE id = 1").Scan(&got); err != nil ||
				!reflect.DeepEqual(got, c.want) {
				t.Errorf("%#v came back as %#v, %v", arg, got, err)
			}
		}
	}
}

func TestBadArguments(t *testing.T) {
	db := open(t, "")
	loop := map[string]any{}
	loop["self"] = loop
	for _, arg := range []any{math.NaN(), math.Inf(1), 1e300, json.Number(strings.Repeat("1", 39)), "\xe9", loop, map[int]int{}, func() {}} {
		_, err := db.Exec("INSERT INTO songs VALUES {id: 1, x: ?}", arg)
		wantCode(t, err, diag.InvalidValue)
	}
	_, err := db.Exec("INSERT INTO songs VALUES {id: ?}", sql.Named("id", 1))
	wantCode(t, err, diag.Unsupported)
	wantRows(t, db, "[id title]", "SELECT * FROM songs")
}

func TestAnIntegerIsNeverRounded(t *testing.T) {
	db := open(t, "")
	for _, number := range []string{"1.5", "9223372036854775808"} {
		var n int64
		if err := db.QueryRow("SELECT " + number).Scan(&n); err == nil {
			t.Errorf("%s was scanned as %d", number, n)
		}
	}
}

func TestColumns(t *testing.T) {
	db := open(t, "")
	mustExec(
		t,
		db,
		"INSERT INTO songs VALUES ?, ?",
		map[string]any{"id": 1, "z": 2},
		map[string]any{"id": 2, "a": 3, "title": "Rain"},
	)
	wantRows(t, db, "[id title a z][1 <nil> <nil> 2][2 Rain 3 <nil>]", "SELECT * FROM songs ORDER BY id")
	wantRows(t, db, "[z next id][2 2 1][<nil> 3 2]", "SELECT z, id + 1 AS next, id FROM songs ORDER BY id")
	wantRows(t, db, "[title id]", "SELECT title, id FROM songs WHERE id = ?", 3)
	wantRows(t, db, "[id title z][1 <nil> 2]", "DELETE FROM songs WHERE id = 1 RETURNING OLD")
}

func TestPages(t *testing.T) {
	db := open(t, "")
	mustExec(
		t,
		db,
		"CREATE TABLE log (day STRING PARTITION KEY, n NUMBER SORT KEY); INSERT INTO log SELECT 'mon' AS day, n FROM generate_series(1, 5) AS n",
	)
	wantRows(t, db, "[n][3][4]", "SELECT n FROM log WHERE day = ? PAGE ? AFTER {day: ?, n: ?}", "mon", 2, "mon", 2)
}

func TestRowsStreamUntilAnErrorOrTheContextsEnd(t *testing.T) {
	db := open(t, "")
	got, err := read(db, "SELECT 2 / (3 - n) AS x FROM generate_series(1, 5) AS n")
	wantCode(t, err, diag.InvalidValue)
	if got != "[x][1][2]" {
		t.Errorf("got %s before the error", got)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	rows, err := db.QueryContext(ctx, "SELECT n FROM generate_series(1, 10000000) AS n")
	if err != nil {
		t.Fatal(err)
	}
	defer rows.Close()
	for rows.Next() {
		cancel()
	}
	if err := rows.Err(); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
}

func TestTransactions(t *testing.T) {
	db := open(t, "")
	db.SetMaxOpenConns(1)
	for _, c := range []struct {
		query string
		arg   any
		want  error
		rows  string
	}{
		{"UPDATE songs SET title = 'x' WHERE id = ?", 9, diag.TransactionCancelled, "[id]"},
		{"INSERT INTO songs (id) VALUES (?)", "two", diag.TransactionCancelled, "[id]"},
		{"INSERT INTO songs (id) VALUES (?)", math.NaN(), diag.TransactionCancelled, "[id]"},
		{"INSERT INTO songs (id) VALUES (?)", 2, nil, "[id][1][2]"},
	} {
		tx, err := db.Begin()
		if err != nil {
			t.Fatal(err)
		}
		mustExec(t, tx, "INSERT INTO songs (id) VALUES (1)")
		_, _ = tx.Exec(c.query, c.arg) // a careless caller
		wantCode(t, tx.QueryRow("SELECT id FROM songs").Scan(new(int)), diag.TransactionInvalid)
		if err := tx.Commit(); !errors.Is(err, c.want) {
			t.Errorf("%s with %v: got %v, want %v", c.query, c.arg, err, c.want)
		}
		wantRows(t, db, c.rows, "SELECT id FROM songs ORDER BY id")
	}
	_, err := db.BeginTx(t.Context(), &sql.TxOptions{ReadOnly: true})
	wantCode(t, err, diag.Unsupported)
}

func TestNoTransactionIsLeftOnAPooledConnection(t *testing.T) {
	db := open(t, "")
	db.SetMaxOpenConns(1)
	tx, err := db.Begin()
	if err != nil {
		t.Fatal(err)
	}
	mustExec(t, tx, "INSERT INTO songs (id) VALUES (1)")
	if err := tx.Rollback(); err != nil {
		t.Fatal(err)
	}
	_, err = db.Exec("BEGIN")
	wantCode(t, err, diag.TransactionInvalid)
	_, err = read(db, "BEGIN")
	wantCode(t, err, diag.TransactionInvalid)
	wantRows(t, db, "[id]", "SELECT id FROM songs")
}

func TestConnectionsShareTheirDatabaseAndNoOther(t *testing.T) {
	db := open(t, "")
	db.SetMaxIdleConns(0)
	insert, err := db.Prepare("INSERT INTO songs (id) VALUES (?)")
	if err != nil {
		t.Fatal(err)
	}
	defer insert.Close()
	var writers sync.WaitGroup
	for id := range 20 {
		writers.Go(func() {
			if result, err := insert.Exec(id); err != nil {
				t.Error(err)
			} else if n, _ := result.RowsAffected(); n != 1 {
				t.Errorf("%d rows were affected", n)
			}
		})
	}
	writers.Wait()
	wantRows(t, db, "[count][20]", "SELECT COUNT(*) FROM songs")
	wantRows(t, open(t, ""), "[count][0]", "SELECT COUNT(*) FROM songs")
}

func TestDataOutlastsTheHandle(t *testing.T) {
	t.Setenv("AWS_ACCESS_KEY_ID", "test")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "test")
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	served, err := executor.Open(t.Context(), executor.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer served.Close()
	endpoint := httptest.NewServer(server.Handler(served))
	defer endpoint.Close()
	for _, source := range []string{filepath.Join(t.TempDir(), "music.db"), "dynamodb://?region=us-east-1&endpoint=" + endpoint.URL} {
		db := open(t, source)
		mustExec(t, db, "INSERT INTO songs (id, title) VALUES (?, ?)", 1, "Rain")
		if err := db.Close(); err != nil {
			t.Fatal(err)
		}
		wantRows(t, open(t, source), "[title][Rain]", "SELECT title FROM songs WHERE id = 1")
	}
}

func TestBadSources(t *testing.T) {
	for _, source := range []string{
		"dynamo://", "dynamodb://localhost", "dynamodb://?endpiont=x",
		"dynamodb://?region=a&region=b", "dynamodb://?region=%",
		"dynamodb://?endpoint=", "dynamodb://?region=a&endpoint", "file::memory:?cache=shared", ":memory:?cache=shared",
	} {
		_, err := sql.Open("keyql", source) // it opens nothing
		wantCode(t, err, diag.InvalidSetting)
	}
}

func TestMemoryIsNoFile(t *testing.T) {
	t.Chdir(t.TempDir())
	mustExec(t, open(t, ":memory:"), "INSERT INTO songs (id) VALUES (1)")
	wantRows(t, open(t, ":memory:"), "[id]", "SELECT id FROM songs")
	if made, err := os.ReadDir("."); err != nil || len(made) > 0 {
		t.Errorf("the folder holds %v, %v", made, err)
	}
}

func TestAWriteInATransactionHasNoCount(t *testing.T) {
	tx, err := open(t, "").Begin()
	if err != nil {
		t.Fatal(err)
	}
	result, err := tx.Exec("INSERT INTO songs (id) VALUES (?)", 1)
	if err != nil {
		t.Fatal(err)
	}
	_, err = result.RowsAffected()
	wantCode(t, err, diag.Unsupported)
	if err := tx.Commit(); err != nil {
		t.Error(err)
	}
}
