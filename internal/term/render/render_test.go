package render

import (
	"errors"
	"io"
	"strings"
	"testing"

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

func named(names ...string) report.Header { return report.Header{Columns: names} }

func star(names ...string) report.Header { return report.Header{Columns: names, Open: true} }

// feed starts a statement and gives it rows written as JSON.
func feed(t *testing.T, w *Writer, header report.Header, rows ...string) {
	t.Helper()
	must(t, w.Begin(header))
	for _, row := range rows {
		must(t, w.Row(item(t, row)))
	}
}

// show returns a statement's output without its status line.
func show(t *testing.T, options Options, header report.Header, rows ...string) string {
	t.Helper()
	var out strings.Builder
	w := New(&out, options)
	feed(t, w, header, rows...)
	must(t, w.Abort())
	return out.String()
}

// expect ignores a line break at the start of want.
func expect(t *testing.T, got, want string) {
	t.Helper()
	want = strings.TrimPrefix(want, "\n")
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestRunInEachFormat(t *testing.T) {
	want := map[string]string{
		"table": `
created table t
┌────┬────┬───────┬──────┐
│ id │  n │ a     │ z    │
├────┼────┼───────┼──────┤
│ x  │  5 │       │ TRUE │
│ y  │ 10 │ ['b'] │      │
└────┴────┴───────┴──────┘
2 rows

0 rows
┌───┬───┐
│ n │ m │
├───┼───┤
│ 1 │   │
└───┴───┘
`,
		"vertical": `
created table t
── row 1 ──
id │ x
n  │ 5
z  │ TRUE
── row 2 ──
id │ y
n  │ 10
a  │ ['b']
2 rows

0 rows
── row 1 ──
n │ 1
m │
`,
		"json": `
[
  {"id":"x","n":5,"z":true},
  {"id":"y","n":10,"a":["b"]}
]
[]
[
  {"n":1}
]
`,
		"jsonl": `
{"id":"x","n":5,"z":true}
{"id":"y","n":10,"a":["b"]}
{"n":1}
`,
		"csv": `
id,unused,n,a,z
x,,5,,true
y,,10,"[""b""]",
id,unused,n
n,m
1,
`,
		"ddbjson": `
{"Item":{"id":{"S":"x"},"n":{"N":"5"},"z":{"BOOL":true}}}
{"Item":{"a":{"L":[{"S":"b"}]},"id":{"S":"y"},"n":{"N":"10"}}}
{"Item":{"n":{"N":"1"}}}
`,
		"markdown": "| id | n | a | z |\n|---|---|---|---|\n| x | 5 |  | TRUE |\n| y | 10 | `['b']` |  |\n\n" +
			"| n | m |\n|---|---|\n| 1 |  |\n\n",
	}
	for _, format := range Formats {
		t.Run(format, func(t *testing.T) {
			var out strings.Builder
			w := New(&out, Options{Format: format})
			must(t, w.End(report.Summary{Message: "created table t"}))
			feed(t, w, star("id", "unused", "n"), `{"id":"x","n":5,"z":true}`, `{"id":"y","n":10,"a":["b"]}`)
			must(t, w.End(report.Summary{Count: 2}))
			must(t, w.Abort()) // a statement that failed before it began
			feed(t, w, star("id", "unused", "n"))
			must(t, w.End(report.Summary{}))
			feed(t, w, named("n", "m"), `{"n":1}`)
			must(t, w.Abort())
			expect(t, out.String(), want[format])
		})
	}
}

func TestRepeatedColumn(t *testing.T) {
	for format, want := range map[string]string{"csv": "a,b,a\n1,2,1\n", "jsonl": `{"a":1,"b":2}` + "\n"} {
		expect(t, show(t, Options{Format: format}, named("a", "b", "a"), `{"a":1,"b":2}`), want)
	}
}

func TestControlCharactersNeverShowRaw(t *testing.T) {
	row := strings.ReplaceAll(
		`{"@":["@",{"@":"@"}],"access":"@","table":"@","index":"@","code":"@","finding":"@","fix":"@",
		"rejected":[{"index":"@","reason":"@"}],"units":[{"table":"@","rcu":"@"}]}`,
		"@",
		`\u001b[2J\r\u009b\u202e`,
	)
	for _, format := range Formats {
		for layout := report.Grid; layout <= report.Findings; layout++ {
			got := show(t, Options{Format: format, Terminal: true}, report.Header{Open: true, Layout: layout}, row)
			if strings.ContainsAny(got, "\x1b\r\u009b\u202e") || !strings.Contains(got, `\u001b`) {
				t.Errorf("%s, layout %d: %q", format, layout, got)
			}
		}
	}
}

func TestWriteErrorsAreReturned(t *testing.T) {
	reader, closed := io.Pipe()
	must(t, reader.Close())
	for _, format := range Formats {
		w := New(closed, Options{Format: format})
		err := errors.Join(w.Begin(star("a")), w.Row(item(t, `{"a":1}`)), w.End(report.Summary{}))
		if !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("%s: got %v, want the writer's error", format, err)
		}
	}
}
