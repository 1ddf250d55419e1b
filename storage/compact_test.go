package storage_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/storage"
	"github.com/keyql/keyql/storage/internal/journal/journaltest"
	"github.com/keyql/keyql/value"
)

const (
	megabyte = 1 << 20
	blobSize = 100_000
)

// blobs stores large items under the ids from 0 up, with a letter that tells their version.
func (f *dbFile) blobs(table string, count int, letter string) *dbFile {
	f.t.Helper()
	f.run("CREATE TABLE IF NOT EXISTS " + table + " (id NUMBER PARTITION KEY, blob STRING)")
	for id := range count {
		f.run(
			"REPLACE INTO "+table+" VALUES (?, ?)",
			value.Int(int64(id)),
			value.String(strings.Repeat(letter, blobSize)),
		)
	}
	return f
}

// wasteful returns a file that the next commit, or closing, will compact into several frames.
func wasteful(t *testing.T) *dbFile {
	f := newFile(t)
	f.record(commits(t))
	return f.blobs("kept", 3, "k").blobs("waste", 12, "w").run("DROP TABLE waste")
}

// countCompactions counts the attempts from now on, and makes them fail with err unless that is nil.
func (f *dbFile) countCompactions(err error) *int {
	count := 0
	f.disk.Before = func(call, _ string) error {
		if call != "rename" {
			return nil
		}
		count++
		return err
	}
	return &count
}

func TestAFileThatIsMostlyGarbageIsCompacted(t *testing.T) {
	for name, waste := range map[string]string{
		"dropped":     "DROP TABLE waste",
		"deleted":     "DELETE FROM waste ALLOW SCAN",
		"overwritten": "UPDATE waste SET blob = 'small' ALLOW SCAN",
	} {
		t.Run(name, func(t *testing.T) {
			f := newFile(t)
			f.record(commits(t))
			f.blobs("kept", 3, "k").blobs("waste", 12, "w").open()
			f.run(waste).run("INSERT INTO plays VALUES (1)")
			if f.size() > 4*blobSize {
				t.Errorf("the file has %d bytes", f.size())
			}
			state := f.state()
			f.open().wantState(state).wantWarnings(0)
		})
	}
}

func TestClosingCompactsUnlessReadOnly(t *testing.T) {
	f := wasteful(t)
	state, content := f.state(), f.content()
	f.close()
	if f.size() > 4*blobSize {
		t.Errorf("the file has %d bytes", f.size())
	}
	f.open().wantState(state)

	f.readOnly = true
	f.replace(content).open().close()
	if f.size() != len(content) {
		t.Error("a reader compacted the file")
	}
}

func TestCompactionKeepsInStepWithTheGarbage(t *testing.T) {
	const items, rounds = 15, 6
	f := newFile(t)
	compactions := f.countCompactions(nil)
	f.blobs("kept", items, "a").open()
	if *compactions != 0 {
		t.Fatal("a file without garbage was compacted")
	}
	for round := range rounds {
		f.blobs("kept", items, string(rune('b'+round)))
		if f.size() > (2*items+2)*blobSize {
			t.Fatalf("the file grew to %d bytes", f.size())
		}
	}
	if *compactions > rounds {
		t.Errorf("%d compactions for %d rewrites of the table", *compactions, rounds)
	}
	state := f.state()
	f.open().wantState(state)
}

func TestAFailedCompactionIsAWarningAndIsNotRetriedAtOnce(t *testing.T) {
	f := wasteful(t)
	compactions := f.countCompactions(journaltest.ErrInjected)
	f.run("INSERT INTO plays VALUES (1); INSERT INTO plays VALUES (2)").wantWarnings(1)
	if *compactions != 1 || f.size() < megabyte {
		t.Fatalf("%d attempts, and %d bytes", *compactions, f.size())
	}
	compactions = f.countCompactions(nil)
	f.blobs("kept", 3, "l").blobs("waste", 20, "w").run("DROP TABLE waste; INSERT INTO plays VALUES (3)")
	if *compactions != 1 {
		t.Errorf("%d attempts once the file had doubled", *compactions)
	}
	state := f.state()
	f.open().wantState(state)
}

func TestACrashAtAnyStepOfCompactionLeavesWholeStatements(t *testing.T) {
	f := wasteful(t)
	before := f.state()
	var crashes []string
	f.disk.Before = func(string, string) error {
		crashes = append(crashes, t.TempDir())
		return os.CopyFS(crashes[len(crashes)-1], os.DirFS(filepath.Dir(f.path)))
	}
	after := f.run("INSERT INTO plays VALUES (1), (2)").state()
	f.disk.Fail()
	if f.size() > megabyte {
		t.Fatal("the file was not compacted")
	}
	for step, folder := range crashes {
		want := before
		if step == len(crashes)-1 { // the sync of the statement's own frame
			want = after
		}
		crashed := &dbFile{t: t, path: filepath.Join(folder, filepath.Base(f.path))}
		crashed.open().wantState(want).open().wantState(want).close()
	}
}

func TestSalvageOfADamagedSnapshotKeepsTheDefinitions(t *testing.T) {
	f, fresh := wasteful(t), newFile(t)
	tables := len(f.rows("SHOW TABLES"))
	f.close()
	f.wantCode(f.replace(flipped(f.content(), 3*blobSize/2)).tryOpen(), diag.Corrupt)

	fresh.close()
	f.must(os.Remove(fresh.path))
	if got, err := storage.Salvage(f.path, fresh.path); err != nil || !got.Partial {
		t.Fatalf("got %+v, %v", got, err)
	}
	fresh.open()
	if len(fresh.rows("SHOW TABLES")) != tables || len(fresh.rows("SELECT id FROM kept")) != 1 {
		t.Errorf("got\n%.1000s", fresh.state())
	}
}

func TestCompactionKeepsTheLowestAndHighestKeys(t *testing.T) {
	f := newFile(t).run("CREATE TABLE edges (p BINARY PARTITION KEY, s BINARY SORT KEY)")
	for _, edge := range []byte{0x00, 0xFF} {
		f.run(
			"INSERT INTO edges VALUES (?, ?)",
			value.Binary(bytes.Repeat([]byte{edge}, 2048)),
			value.Binary(bytes.Repeat([]byte{edge}, 1024)),
		)
	}
	f.blobs("waste", 12, "w").run("DROP TABLE waste").open()
	if got := len(f.rows("SELECT * FROM edges")); got != 2 || f.size() > blobSize {
		t.Errorf("got %d items in %d bytes", got, f.size())
	}
}
