package rowformat

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/itemjson"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/value"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func item(t testing.TB, text string) value.Item {
	t.Helper()
	row, _, err := itemjson.Cut(text, itemjson.PlainDepth)
	must(t, err)
	return row
}

func openHeader(names ...string) report.Header { return report.Header{Columns: names, Open: true} }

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
		w := NewCSV(&out, CSVOptions{})
		must(t, w.Begin(report.Header{Columns: []string{"=a"}}))
		must(t, w.Row(value.NewItem(value.Attribute{Name: "=a", Value: v})))
		if got := out.String(); got != "'=a\n"+want+"\n" {
			t.Errorf("%v: got %q, want the cell %q", v, got, want)
		}
	}
}

func TestCSVHeaderCoversSpilledRows(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	var out, want strings.Builder
	w := NewCSV(&out, CSVOptions{})
	padding := strings.Repeat("x", spoolBytes/10)
	for range 2 { // the second statement must not see the first one's rows
		must(t, w.Begin(openHeader("id")))
		want.WriteString("id,last,pad\n")
		for id := range 25 {
			must(t, w.Row(item(t, fmt.Sprintf(`{"id":%d,"pad":"%s"}`, id, padding))))
			fmt.Fprintf(&want, "%d,,%s\n", id, padding)
		}
		must(t, w.Row(item(t, `{"last":1}`)))
		want.WriteString(",1,\n")
		must(t, w.Finish())
	}
	if out.String() != want.String() {
		t.Errorf("got %d bytes, starting %.40q; want %d", out.Len(), out.String(), want.Len())
	}
	if left, err := os.ReadDir(folder); err != nil || len(left) > 0 {
		t.Errorf("left behind: %v, %v", left, err)
	}
}

func TestAnOpenHeaderGivesEveryRowAtAnyLength(t *testing.T) {
	var out, want strings.Builder
	w := NewCSV(&out, CSVOptions{})
	for _, rows := range []int{1, maxDraftBytes, 0, 2} {
		must(t, w.Begin(openHeader("id")))
		want.WriteString("id\n")
		for id := range rows {
			must(t, w.Row(item(t, fmt.Sprintf(`{"id":%d}`, id))))
			fmt.Fprintln(&want, id)
		}
		must(t, w.Finish())
	}
	if out.String() != want.String() {
		t.Errorf("got %d bytes, ending %q; want %d", out.Len(), out.String()[max(0, out.Len()-40):], want.Len())
	}
}

func TestCSVSpillFailure(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "absent"))
	w := NewCSV(io.Discard, CSVOptions{})
	must(t, w.Begin(openHeader("a")))
	if err := w.Row(item(t, `{"a":"`+strings.Repeat("x", spoolBytes)+`"}`)); !errors.Is(err, diag.IO) {
		t.Errorf("got %v, want an io error", err)
	}
}

// oneRowStatement returns a function that writes the result of a get as CSV.
func oneRowStatement(t testing.TB, open bool) func() {
	w := NewCSV(io.Discard, CSVOptions{})
	header := report.Header{Columns: []string{"album", "song", "type", "singer", "plays"}, Open: open}
	row := item(t, `{"album":"a01234","song":"s056789","type":"pop","singer":"Lan","plays":4821}`)
	return func() {
		if err := errors.Join(w.Begin(header), w.Row(row), w.Finish()); err != nil {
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
