package executor_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/internal/testkit/randomsql"
	"github.com/keyql/keyql/value"
)

var seeds = flag.Uint64("seeds", 12, "how many random tables each property is tried on")

// world is a random table in a database of its own, on the manual clock.
type world struct {
	*testing.T
	*randomsql.Generator
	db      *executor.DB
	session *executor.Session
	script  []string // what has been run, to show with a failure
}

func forEachWorld(t *testing.T, property func(*world)) {
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			w := &world{
				T: t, Generator: randomsql.New(seed, "things",
					randomsql.Options{MultiAttributeKeys: true}), db: memoryDB(t),
			}
			w.session = w.db.Session()
			w.must("SET clock = 'manual'")
			w.must(w.CreateTable())
			property(w)
		})
	}
}

// open moves the world to another database, after closing its own.
func (w *world) open(options executor.Options) {
	if err := w.db.Close(); err != nil {
		w.Fatal(err)
	}
	w.db = openDB(w, options)
	w.session = w.db.Session()
}

func memoryDB(t testing.TB) *executor.DB { return openDB(t, executor.Options{}) }

func openDB(t testing.TB, options executor.Options) *executor.DB {
	t.Helper()
	db, err := executor.Open(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return db
}

func rowsOf(t testing.TB, session *executor.Session, statement string, args ...value.Value) ([]value.Item, error) {
	var rows []value.Item
	for row, err := range session.Query(t.Context(), statement, args...) {
		if err != nil {
			return rows, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func (w *world) try(statement string, args ...value.Value) ([]value.Item, error) {
	reads := strings.HasPrefix(statement, "SELECT") || strings.HasPrefix(statement, "SHOW") ||
		strings.HasPrefix(statement, "EXPLAIN")
	if !reads {
		w.script = append(w.script, statement+";")
	}
	return rowsOf(w, w.session, statement, args...)
}

func (w *world) must(statement string, args ...value.Value) []value.Item {
	w.Helper()
	rows, err := w.try(statement, args...)
	if err != nil {
		w.failf("%s\n%v", statement, err)
	}
	return rows
}

func (w *world) failf(format string, args ...any) {
	w.Helper()
	if testing.Verbose() {
		w.Log("\n" + strings.Join(w.script, "\n"))
	}
	w.Fatalf(format+"\n(-v shows the statements that led here)", args...)
}

// stir makes n random changes, of which some fail.
func (w *world) stir(n int) {
	for range n {
		if w.IntN(15) == 0 {
			w.must(w.ChangeIndexes())
			continue
		}
		for _, statement := range w.Write() {
			_, _ = w.try(statement)
		}
	}
}

// items returns the table as it is now, by the one read that the properties trust.
func (w *world) items() []value.Item {
	return w.must("SELECT * FROM things USING PRIMARY CONSISTENT")
}

func (w *world) wantSame(what string, got, want []value.Item) {
	w.Helper()
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		w.failf("%s\ngot:%s\nwant:%s", what, lines(got), lines(want))
	}
}

func lines(items []value.Item) (text string) {
	for _, item := range items {
		text += fmt.Sprintf("\n  %.400s", item)
	}
	return text
}

func keep(items []value.Item, wanted func(value.Item) bool) []value.Item {
	return slices.DeleteFunc(slices.Clone(items), func(item value.Item) bool { return !wanted(item) })
}
