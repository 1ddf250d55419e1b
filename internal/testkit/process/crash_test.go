//go:build unix

package process

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
)

const createVersions = `CREATE TABLE versions (kind STRING, id NUMBER, version NUMBER, PRIMARY KEY (kind, id),
	LOCAL INDEX by_version (version), GLOBAL INDEX across (version, id) PROJECTION KEYS_ONLY);`

// crashDB is the path of a database that holds the table versions.
type crashDB string

func newCrashDB(t *testing.T) crashDB {
	db := crashDB(filepath.Join(t.TempDir(), "crash.db"))
	db.ask(t, createVersions)
	return db
}

func (db crashDB) command(t *testing.T, args ...string) *exec.Cmd {
	return exec.CommandContext(t.Context(), "keyql", append([]string{"--db", string(db)}, args...)...)
}

// ask opens the database in a new process, and returns the rows as CSV without a header.
func (db crashDB) ask(t *testing.T, statement string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := db.command(t, "--format", "csv", "-c", statement)
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", statement, err, &stderr)
	}
	if stderr.Len() > 0 {
		t.Log(&stderr)
	}
	_, rows, _ := strings.Cut(string(output), "\n")
	return strings.TrimSpace(rows)
}

func (db crashDB) count(t *testing.T, where string) int {
	t.Helper()
	count, err := strconv.Atoi(db.ask(t, "SELECT COUNT(*) FROM versions "+where))
	if err != nil {
		t.Fatal(err)
	}
	return count
}

// wantIndexed expects each index to hold just this many entries, and to agree with the table.
func (db crashDB) wantIndexed(t *testing.T, items int) {
	t.Helper()
	want := fmt.Sprintf("by_version,true,%d,0,0,0\nacross,true,%[1]d,0,0,0", items)
	if got := db.ask(t, "CHECK TABLE versions"); got != want {
		t.Fatalf("got %q, want %q", got, want)
	}
}

func sizeOf(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return -1
	}
	return info.Size()
}

// killWhen starts the command, and sends it SIGKILL as soon as the moment has come.
func killWhen(t *testing.T, cmd *exec.Cmd, moment func() bool) {
	t.Helper()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for len(ended) == 0 && !moment() { //nolint:revive // a pause would miss moments this short
	}
	_ = cmd.Process.Kill()
	err := <-ended
	if cmd.ProcessState.Sys().(syscall.WaitStatus).Signal() != syscall.SIGKILL {
		t.Fatalf("it ended by itself: %v\n%s", err, &stderr)
	}
}

const hotItems = 8

// versionScript is an endless script. Its statement n adds an item and sets all the
// hot items to version n, making enough garbage for a compaction every few statements.
type versionScript struct {
	last int
	text bytes.Buffer
}

func (s *versionScript) Read(p []byte) (int, error) {
	if s.text.Len() == 0 {
		s.last++
		fmt.Fprintf(&s.text, "REPLACE INTO versions VALUES {kind: 'added', id: %d, version: %[1]d}", s.last)
		for id := range hotItems {
			fmt.Fprintf(
				&s.text,
				", {kind: 'hot', id: %d, version: %d, padding: '%s'}",
				id,
				s.last,
				strings.Repeat("x", 10_000),
			)
		}
		s.text.WriteString(";\n")
	}
	return s.text.Read(p)
}

// lineCounter counts the status lines that a script prints: one for each statement.
type lineCounter struct{ atomic.Int64 }

func (c *lineCounter) Write(p []byte) (int, error) {
	c.Add(int64(bytes.Count(p, []byte("\n"))))
	return len(p), nil
}

func TestAKilledScriptKeepsEveryStatementThatWasPrinted(t *testing.T) {
	for _, sync := range []string{"always", "second", "never"} {
		t.Run(sync, func(t *testing.T) {
			db := newCrashDB(t)
			stored := 0
			var printed lineCounter
			moments := []func() bool{
				func() bool { return printed.Load() >= 1 },
				func() bool { return printed.Load() >= 30 },
				func() bool { return sizeOf(string(db)) > 600_000 && printed.Load() > 0 },
				func() bool { return sizeOf(string(db)+".keyql-compacting") >= 0 && printed.Load() > 0 },
				func() bool { return printed.Load() >= 20 },
			}
			for _, moment := range moments {
				printed.Store(0)
				cmd := db.command(t, "--sync", sync)
				cmd.Stdin = &versionScript{last: stored}
				cmd.Stdout = &printed
				killWhen(t, cmd, moment)

				promised := stored + int(printed.Load())
				stored = db.count(t, "WHERE kind = 'added'")
				if stored < promised {
					t.Fatalf("%d statements were printed, and %d kept", promised, stored)
				}
				if got := db.count(t, fmt.Sprintf("USING INDEX across WHERE version = %d", stored)); got != hotItems+1 {
					t.Fatalf("statement %d left %d of its %d items", stored, got, hotItems+1)
				}
				db.wantIndexed(t, stored+hotItems)
			}
		})
	}
}

func TestAKilledImportIsAllOrNothing(t *testing.T) {
	const items = 2000
	var lines bytes.Buffer
	for id := range items {
		fmt.Fprintf(
			&lines,
			`{"kind": "imported", "id": %d, "version": 1, "padding": "%s"}`+"\n",
			id,
			strings.Repeat("x", 4000),
		)
	}
	path := filepath.Join(t.TempDir(), "versions.jsonl")
	if err := os.WriteFile(path, lines.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, written := range []int64{0, int64(lines.Len() / 2)} {
		db := newCrashDB(t)
		size := sizeOf(string(db))
		cmd := db.command(t, "-c", "IMPORT INTO versions FROM '"+path+"'; WAIT 600s")
		killWhen(t, cmd, func() bool { return sizeOf(string(db)) > size+written })
		stored := db.count(t, "")
		if stored != 0 && stored != items {
			t.Fatalf("%d of %d items were kept", stored, items)
		}
		db.wantIndexed(t, stored)
	}
}

func TestTheLockLastsAsLongAsItsProcess(t *testing.T) {
	db := newCrashDB(t)
	holder := startPiped(t, "--db", string(db))
	output, err := db.command(t, "-c", "DROP TABLE songs").CombinedOutput()
	if err == nil || !bytes.HasPrefix(output, []byte("error[locked]")) {
		t.Errorf("got %q, %v", output, err)
	}
	_ = holder.Process.Kill()
	_ = holder.Wait()
	if got := db.ask(t, "SELECT id FROM songs"); got != "1" {
		t.Errorf("got %q", got)
	}
}

// A limit on file size fails a write half-way, as a full disk does.
func TestAWriteThatTheSystemRefusesFailsOnlyItsStatement(t *testing.T) {
	db := newCrashDB(t)
	cmd := exec.CommandContext(t.Context(), "sh", "-c", `ulimit -f 8 && exec keyql --db "$0" --keep-going`, string(db))
	cmd.Stdin = strings.NewReader(`INSERT INTO versions VALUES ('small', 1, 1);
		INSERT INTO versions VALUES {kind: 'small', id: 2, version: 1}, {kind: 'large', id: 3, padding: '` + strings.Repeat("x", 20_000) + `'};
		INSERT INTO versions VALUES ('small', 4, 1);`)
	output, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != 1 || bytes.Count(output, []byte("error[io]")) != 1 {
		t.Fatalf("%v: %.500s", cmd.ProcessState, output)
	}
	if got := db.ask(t, "SELECT id FROM versions"); got != "1\n4" {
		t.Errorf("got %q", got)
	}
	db.wantIndexed(t, 2)
}
