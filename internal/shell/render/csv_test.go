package render

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/value"
)

func TestCSVCells(t *testing.T) {
	for v, want := range map[value.Value]string{
		{}:                               `""`,
		value.String(""):                 `""`,
		value.String("a,\"b\"\nc"):       "\"a,\"\"b\"\"\nc\"",
		value.String("a;=1"):             `"a;=1"`,
		value.String("=1+1"):             `'=1+1`,
		value.String("''@x"):             `'''@x`,
		value.String(" =1"):              `' =1`,
		value.String("＝1"):               `'＝1`,
		value.String("'tis"):             `'tis`,
		value.String("\tx"):              "\"'\tx\"",
		value.String("-5"):               `'-5`,
		value.String("a\x1b"):            "a\x1b",
		value.Int(-5):                    `-5`,
		value.Null():                     `null`,
		value.Binary([]byte{0xCA, 0xFE}): `yv4=`,
		value.Binary([]byte{0xF8}):       `'+A==`,
	} {
		var out strings.Builder
		w := New(&out, Options{Format: "csv"})
		must(t, w.Begin(named("=a")))
		must(t, w.Row(value.NewItem(value.Attribute{Name: "=a", Value: v})))
		expect(t, out.String(), "'=a\n"+want+"\n")
	}
}

func TestCSVHeaderCoversSpilledRows(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	var out, want strings.Builder
	w := New(&out, Options{Format: "csv"})
	padding := strings.Repeat("x", spoolBytes/10)
	for range 2 { // the second statement must not see the first one's rows
		feed(t, w, star("id"))
		want.WriteString("id,last,pad\n")
		for id := range 25 {
			must(t, w.Row(item(t, fmt.Sprintf(`{"id":%d,"pad":"%s"}`, id, padding))))
			fmt.Fprintf(&want, "%d,,%s\n", id, padding)
		}
		must(t, w.Row(item(t, `{"last":1}`)))
		want.WriteString(",1,\n")
		must(t, w.End(report.Summary{}))
	}
	if out.String() != want.String() {
		t.Errorf("got %d bytes, starting %.40q; want %d", out.Len(), out.String(), want.Len())
	}
	if left, err := os.ReadDir(folder); err != nil || len(left) > 0 {
		t.Errorf("left behind: %v, %v", left, err)
	}
}

func TestCSVSpillFailure(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "absent"))
	w := New(io.Discard, Options{Format: "csv"})
	feed(t, w, star("a"))
	if err := w.Row(item(t, `{"a":"`+strings.Repeat("x", spoolBytes)+`"}`)); !errors.Is(err, diag.IO) {
		t.Errorf("got %v, want an io error", err)
	}
}

// oneRowStatement returns a function that writes the result of a get as CSV.
func oneRowStatement(t testing.TB, open bool) func() {
	w := New(io.Discard, Options{Format: "csv"})
	header := report.Header{Columns: []string{"album", "song", "type", "singer", "plays"}, Open: open}
	row := item(t, `{"album":"a01234","song":"s056789","type":"pop","singer":"Lan","plays":4821}`)
	return func() {
		if err := errors.Join(w.Begin(header), w.Row(row), w.End(report.Summary{Count: 1})); err != nil {
			t.Fatal(err)
		}
	}
}

func TestCSVDoesNotAllocate(t *testing.T) {
	for _, open := range []bool{false, true} {
		if n := testing.AllocsPerRun(100, oneRowStatement(t, open)); n != 0 {
			t.Errorf("open=%t: %v allocations a statement", open, n)
		}
	}
}

func BenchmarkCSVStatement(b *testing.B) {
	for _, open := range []bool{false, true} {
		b.Run(fmt.Sprint("open=", open), func(b *testing.B) {
			statement := oneRowStatement(b, open)
			for b.Loop() {
				statement()
			}
		})
	}
}
