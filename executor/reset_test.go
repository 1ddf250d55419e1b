package executor_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/value"
)

func keepStart(t *testing.T, session *executor.Session) {
	t.Helper()
	if err := session.KeepStart(); err != nil {
		t.Fatal(err)
	}
}

// copyOfStart returns the world on a database of its own. The two share their generator.
func (w *world) copyOfStart() *world {
	other := *w
	var err error
	other.db, other.session, err = w.db.CopyOfStart()
	if err != nil {
		w.Fatal(err)
	}
	w.Cleanup(func() { other.db.Close() })
	return &other
}

// state is everything, with the definition, the partitions and the stream.
func (w *world) state() []value.Item {
	return slices.Concat(w.everything(), w.must("CHECK TABLE things"), w.must("SHOW CREATE TABLE things"),
		w.must("SHOW CHANGES ON things"), w.must("RESET CAPACITY"), w.must("SHOW PARTITIONS ON things"))
}

// write is stir without a change of indexes.
func (w *world) write(n int) {
	for range n {
		for _, statement := range w.Write() {
			_, _ = w.try(statement)
		}
	}
}

func TestCopiesAndResetsEqualTheStart(t *testing.T) {
	forEachWorld(t, func(w *world) {
		w.must("ALTER TABLE things SET (stream = 'NEW_AND_OLD_IMAGES')")
		w.stir(40)
		w.must("SET gsi_lag = '1s'")
		w.must("SET read_lag = '1s'")
		w.write(20) // which are on their way at the start, and have arrived in a copy
		keepStart(t, w.session)
		w.must("WAIT FOR INDEXES")
		start, indexes := w.state(), slices.Clone(w.Indexes)

		bystander := w.copyOfStart()
		for _, user := range []*world{w, w.copyOfStart(), w} {
			user.stir(40)
			user.must("WAIT FOR INDEXES")
			user.checkIndexes(user.items())
			user.write(5)

			user.must("RESET DATABASE")
			w.Indexes = slices.Clone(indexes)
			w.wantSame("after a reset", user.state(), start)
			w.wantSame("in another copy", bystander.state(), start)
		}
	})
}

func TestATruncatedTableIsLikeANewOne(t *testing.T) {
	forEachWorld(t, func(w *world) {
		w.must("SET gsi_lag = '1s'")
		for range 4 {
			w.stir(30)
			w.must("TRUNCATE things")
			w.wantSame("the items", w.items(), nil)
			w.checkIndexes(nil)

			w.write(10)
			w.must("WAIT FOR INDEXES")
			items := w.items()
			w.checkIndexes(items)
			w.checkTotals(w.must("SHOW TABLES")[0], "", w.Key, items)
		}
	})
}

func TestAFileIsNeverResetAndOnlyReadForACopy(t *testing.T) {
	path := filepath.Join(t.TempDir(), "songs.db")
	db := openDB(t, executor.Options{Path: path})
	owner := crowdMember{t, db.Session()}
	owner.do("CREATE TABLE songs (id NUMBER PARTITION KEY)")
	keepStart(t, owner.session)
	owner.do("INSERT INTO songs VALUES (1)")
	wantCode := func(session *executor.Session, statement string, code diag.Code) {
		t.Helper()
		if _, err := rowsOf(t, session, statement); !errors.Is(err, code) {
			t.Errorf("%s: got %v, want %s", statement, err, code)
		}
	}
	wantCode(owner.session, "RESET DATABASE", diag.Unsupported)
	before, _ := os.ReadFile(path)

	user := crowdMember{t, openDB(t, executor.Options{Path: path, InMemory: true}).Session()}
	keepStart(t, user.session)
	user.do("TRUNCATE songs")
	user.do("RESET DATABASE")
	if got := user.do("DELETE FROM songs ALLOW SCAN RETURNING OLD"); len(got) != 1 {
		t.Errorf("got %v", got)
	}

	for _, inMemory := range []bool{false, true} {
		reader := openDB(t, executor.Options{Path: path, InMemory: inMemory, ReadOnly: true}).Session()
		keepStart(t, reader)
		wantCode(reader, "TRUNCATE songs", diag.ReadOnly)
		wantCode(reader, "RESET DATABASE", diag.ReadOnly)
	}
	if after, _ := os.ReadFile(path); len(before) == 0 || !bytes.Equal(after, before) {
		t.Error("the file has changed")
	}
}

func TestGoroutinesFindTheTablesWholeDuringResets(t *testing.T) {
	c := &crowd{t: t, db: memoryDB(t)}
	m := c.member()
	m.do(`CREATE TABLE accounts (id NUMBER PARTITION KEY, balance NUMBER, GLOBAL INDEX by_balance (balance))
		WITH (stream = 'KEYS_ONLY')`)
	m.do("CREATE TABLE audit LIKE accounts")
	m.do("INSERT INTO accounts SELECT n, 10 FROM generate_series(1, 10) AS n")
	keepStart(t, m.session)

	for range 2 {
		c.repeat(func(m crowdMember, _ int) { m.do("RESET DATABASE") })
		c.repeat(func(m crowdMember, round int) {
			m.do("BEGIN")
			m.do("UPDATE accounts SET balance = balance - 1 WHERE id = 1")
			m.do("UPDATE accounts SET balance = balance + 1 WHERE id = 2")
			m.do("REPLACE INTO audit VALUES (%d, 1)", round)
			m.do("COMMIT")
		})
		c.repeat(func(m crowdMember, _ int) { m.wantBalances("CONSISTENT", 10, 100) })
	}
	c.repeat(func(m crowdMember, _ int) { m.do("TRUNCATE audit") })
	c.repeat(func(m crowdMember, _ int) {
		m.try("CREATE TABLE extra LIKE audit", diag.TableExists)
		m.try("DROP TABLE extra", diag.TableNotFound)
	})
	c.Wait()
	m.checkIndexes()
}
