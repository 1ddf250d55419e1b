package storage_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/storage"
	"github.com/keyql/keyql/storage/internal/journal/journaltest"
	"github.com/keyql/keyql/value"
)

// dbFile is a database file, used through statements alone.
type dbFile struct {
	t        testing.TB
	path     string
	readOnly bool
	disk     journaltest.Disk
	db       *executor.DB
	session  *executor.Session
	warnings []string // since the last open
}

// newFile returns an open, empty database.
func newFile(t testing.TB) *dbFile {
	f := &dbFile{t: t, path: filepath.Join(t.TempDir(), "music.db")}
	t.Cleanup(f.close)
	return f.open()
}

func (f *dbFile) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *dbFile) wantCode(err error, code diag.Code) {
	f.t.Helper()
	if !errors.Is(err, code) {
		f.t.Fatalf("got %v, want %s", err, code)
	}
}

func (f *dbFile) tryOpen() (err error) {
	f.close()
	f.warnings = nil
	storage.UseDisk(f.t, &f.disk)
	warn := func(text string) { f.warnings = append(f.warnings, text) }
	f.db, err = executor.Open(f.t.Context(), executor.Options{Path: f.path, ReadOnly: f.readOnly, Warn: warn})
	if err != nil {
		return err
	}
	f.session = f.db.Session()
	return f.try("SET throttle = FALSE")
}

// open opens the file, closing it first if need be.
func (f *dbFile) open() *dbFile {
	f.t.Helper()
	f.must(f.tryOpen())
	return f
}

func (f *dbFile) close() {
	if db := f.db; db != nil {
		f.db = nil
		f.must(db.Close())
	}
}

// replace closes the file and gives it other content.
func (f *dbFile) replace(content []byte) *dbFile {
	f.close()
	f.must(os.RemoveAll(f.path)) // truncating is slow on some file systems
	f.must(os.WriteFile(f.path, content, 0o600))
	return f
}

func (f *dbFile) content() []byte {
	content, err := os.ReadFile(f.path)
	f.must(err)
	return content
}

func (f *dbFile) size() int {
	info, err := os.Stat(f.path)
	f.must(err)
	return int(info.Size())
}

// try runs statements, split at each semicolon, up to the first that fails.
func (f *dbFile) try(script string, args ...value.Value) error {
	for statement := range strings.SplitSeq(script, ";") {
		if _, err := f.session.Exec(f.t.Context(), statement, args...); err != nil {
			return fmt.Errorf("%.80s: %w", statement, err)
		}
	}
	return nil
}

func (f *dbFile) run(script string, args ...value.Value) *dbFile {
	f.t.Helper()
	f.must(f.try(script, args...))
	return f
}

func (f *dbFile) rows(statement string, args ...value.Value) (rows []value.Item) {
	f.t.Helper()
	for row, err := range f.session.Query(f.t.Context(), statement, args...) {
		f.must(err)
		rows = append(rows, row)
	}
	return rows
}

// state returns every definition, size, item and index entry as text. It fails
// the test if an index does not agree with its table.
func (f *dbFile) state() string {
	f.t.Helper()
	var text strings.Builder
	list := func(heading, statement string) {
		fmt.Fprintln(&text, heading)
		for _, row := range f.rows(statement) {
			fmt.Fprintln(&text, " ", row)
		}
	}
	for _, table := range f.rows("SHOW TABLES") {
		name := quote.Name(table.Get("table").Text())
		fmt.Fprintln(&text, strings.TrimSpace(f.rows("SHOW CREATE TABLE " + name)[0].Get("definition").Text()))
		list(fmt.Sprintf("items: %s, bytes: %s", table.Get("items"), table.Get("bytes")), "SELECT * FROM "+name)
		for _, check := range f.rows("CHECK TABLE " + name) {
			if check.Get("index").Missing() { // the table's own row
				continue
			}
			index := quote.Name(check.Get("index").Text())
			if !check.Get("ok").Bool() {
				f.t.Fatalf("%s does not agree with %s", index, name)
			}
			list(index+":", "SELECT * FROM "+name+" USING INDEX "+index+" ALLOW SCAN")
		}
	}
	return text.String()
}

func (f *dbFile) wantState(want string) *dbFile {
	f.t.Helper()
	if got := f.state(); got != want {
		f.t.Fatalf("got\n%.3000s\nwant\n%.3000s", got, want)
	}
	return f
}

func (f *dbFile) wantWarnings(count int) {
	f.t.Helper()
	if len(f.warnings) != count {
		f.t.Fatalf("got the warnings %q, want %d", f.warnings, count)
	}
}

const createSongs = `CREATE TABLE songs (album STRING, track NUMBER, title STRING, singer STRING, PRIMARY KEY (album, track),
	LOCAL INDEX by_title (title) PROJECTION KEYS_ONLY, GLOBAL INDEX by_singer (singer, title))`

// commits returns a change of every kind, most of them to several items.
func commits(t testing.TB) []string {
	imported := filepath.Join(t.TempDir(), "songs.jsonl")
	const lines = `{"album": "c", "track": 1, "title": "Ash", "year": 1999}` + "\n" + `{"album": "a", "track": 2, "singer": "Thu"}`
	if err := os.WriteFile(imported, []byte(lines), 0o600); err != nil {
		t.Fatal(err)
	}
	return []string{
		createSongs,
		"INSERT INTO songs VALUES ('a', 1, 'Rain', 'Lan'), ('a', 2, 'Dew', 'Lan'), ('b', 1, 'Fog', 'Minh')",
		"REPLACE INTO songs VALUES {album: 'b', track: 1, year: 'unknown'}, {album: 'b', track: 2, year: 2001, zeros: X'0000'}",
		"UPDATE songs SET singer = 'Mai' WHERE singer = 'Lan' ALLOW SCAN",
		"CREATE GLOBAL INDEX by_year ON songs (year NUMBER) PROJECTION INCLUDE (title)",
		"IMPORT INTO songs FROM " + quote.String(imported) + " REPLACE",
		"CREATE TABLE plays (id BINARY PARTITION KEY)",
		"BEGIN; INSERT INTO plays VALUES (X'00'); DELETE FROM songs WHERE album = 'a' AND track = 1; INSERT INTO plays VALUES (X'01'); COMMIT",
		"ALTER TABLE plays SET THROUGHPUT (READ 7, WRITE 9)",
		"DROP INDEX by_singer",
		"TRUNCATE plays",
		"DROP TABLE plays",
		"CREATE TABLE plays (n NUMBER PARTITION KEY)",
		"DELETE FROM songs WHERE album = 'b'",
	}
}

// moment is a file's length after a commit, and what the database then held.
type moment struct {
	size  int
	state string
}

// history is a moment for the empty database, and one for each commit.
type history []moment

func (f *dbFile) record(commits []string) history {
	h := history{{f.size(), f.state()}}
	for _, commit := range commits {
		h = append(h, moment{f.run(commit).size(), f.state()})
	}
	return h
}

// at returns the last moment that a file whole up to the offset still holds.
func (h history) at(offset int) (last moment) {
	for _, m := range h {
		if m.size <= offset {
			last = m
		}
	}
	return last
}
