package repl

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/keyql/keyql/executor"
)

const createAndFill = "CREATE TABLE items (id NUMBER PARTITION KEY); INSERT INTO items VALUES (1);\n"

func newSession(t testing.TB) *executor.Session {
	t.Helper()
	db, err := executor.Open(t.Context(), executor.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return db.Session()
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestOutputIsWrittenInFewCalls(t *testing.T) {
	var writes []string
	stdout := writerFunc(func(p []byte) (int, error) {
		writes = append(writes, string(p))
		return len(p), nil
	})
	shell := New(newSession(t), Config{Stdout: stdout, Stderr: t.Output(), Format: "jsonl"})
	shell.Run(
		t.Context(),
		Script{Text: strings.NewReader(createAndFill + strings.Repeat("SELECT * FROM items;\n", 1000))},
	)
	if !shell.Finish() || len(writes) != 1 || strings.Count(writes[0], "\n") != 1000 {
		t.Errorf("got %d writes, want one of 1000 rows", len(writes))
	}
}

func TestAFailedWriteEndsTheRun(t *testing.T) {
	session := newSession(t)
	full := writerFunc(func([]byte) (int, error) { return 0, errors.New("disk full") })
	var stderr strings.Builder
	shell := New(session, Config{Stdout: full, Stderr: &stderr, KeepGoing: true})
	script := createAndFill + strings.Repeat("SELECT * FROM items;", 2500) + "DROP TABLE items;"
	shell.Run(t.Context(), Script{Text: strings.NewReader(script)})
	if want := "error[io]: cannot write the output: disk full\n"; shell.Finish() || stderr.String() != want {
		t.Errorf("got %q, want a failure with %q", stderr.String(), want)
	}
	if _, err := query(t.Context(), session, "SELECT * FROM items"); err != nil {
		t.Errorf("the script went on: %v", err)
	}
}

func TestAFailedReadRunsNoHalfStatement(t *testing.T) {
	var output strings.Builder
	shell := New(newSession(t), Config{Stdout: &output, Stderr: &output, Format: "csv"})
	text := io.MultiReader(
		strings.NewReader(createAndFill+"SELECT * FROM items"),
		iotest.ErrReader(errors.New("bad sector")),
	)
	shell.Run(t.Context(), Script{Text: text})
	if want := "error[io]: bad sector\n"; shell.Finish() || output.String() != want {
		t.Errorf("got %q, want a failure with %q", output.String(), want)
	}
}

type panickingReader struct{}

func (panickingReader) Read([]byte) (int, error) { panic("out of tape") }

func TestAPanicInAReadIsReported(t *testing.T) {
	var output strings.Builder
	shell := New(newSession(t), Config{Stdout: &output, Stderr: &output})
	shell.Run(t.Context(), Script{Text: panickingReader{}})
	if want := "error[io]: panic while reading the script: out of tape\n"; shell.Finish() || output.String() != want {
		t.Errorf("got %q, want a failure with %q", output.String(), want)
	}
}

func BenchmarkScript(b *testing.B) {
	shell := New(newSession(b), Config{Stdout: io.Discard, Stderr: b.Output(), Format: "csv"})
	script := createAndFill + strings.Repeat("SELECT * FROM items WHERE id = 1;\n", b.N)
	b.ReportAllocs()
	b.ResetTimer()
	shell.Run(b.Context(), Script{Text: strings.NewReader(script)})
	if !shell.Finish() {
		b.Fatal("the script failed")
	}
}

func TestNextGoesOnUntilTheLastPage(t *testing.T) {
	var stdout, stderr strings.Builder
	shell := New(newSession(t), Config{Stdout: &stdout, Stderr: &stderr, Format: "csv"})
	shell.Run(
		t.Context(),
		Script{Text: strings.NewReader(`CREATE TABLE log (day STRING PARTITION KEY, n NUMBER SORT KEY);
		INSERT INTO log SELECT 'it''s' AS day, n FROM generate_series(1, 5) AS n;
		SELECT n FROM log WHERE day = 'it''s' -- newest first
		ORDER BY n DESC PAGE 2 CONSISTENT;
		.next
		SELECT 0 AS other;
		.next
		.next`)},
	)
	if want := "n 5 4 n 3 2 other 0 n 1"; shell.Finish() || strings.Join(strings.Fields(stdout.String()), " ") != want {
		t.Errorf("got %q, want %q and a failure", stdout.String(), want)
	}
	if !strings.Contains(stderr.String(), ":8:3: error[syntax]: there is no next page") {
		t.Errorf("got %q", stderr.String())
	}
}
