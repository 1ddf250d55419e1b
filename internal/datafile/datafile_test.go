package datafile_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/datafile"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// tableOf returns a table named songs whose key is a string, id.
func tableOf(declared ...schema.Attribute) *schema.Table {
	key := []schema.Attribute{{Name: "id", Kind: value.KindString}}
	return &schema.Table{
		Definition: schema.Definition{
			Name: "songs", Attributes: append(key, declared...), Key: schema.Key{Attributes: key, Partitions: 1},
		},
	}
}

var songs = tableOf(schema.Attribute{Name: "song_name", Kind: value.KindString},
	schema.Attribute{Name: "plays", Kind: value.KindNumber})

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func save(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func zipped(t testing.TB, content string) string {
	t.Helper()
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := io.WriteString(w, content)
	must(t, errors.Join(err, w.Close()))
	return out.String()
}

func utf16(t *testing.T, order unicode.Endianness, content string) string {
	t.Helper()
	wide, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(content)
	must(t, err)
	return wide
}

// reading is all that a Reader gave.
type reading struct {
	items []value.Item
	lines []int
	notes string
	err   error
}

func readPath(path string, options datafile.Options) (got reading) {
	if options.Table == nil {
		options.Table = songs
	}
	r, err := datafile.Open(path, options)
	if err != nil {
		return reading{err: err}
	}
	defer r.Close()
	for {
		item, line, err := r.Next()
		if err != nil {
			got.notes = strings.Join(r.Notes(), "; ")
			if !errors.Is(err, io.EOF) {
				got.err = err
			}
			return got
		}
		got.items = append(got.items, item)
		got.lines = append(got.lines, line)
	}
}

// example is a file, and what reading it must give.
type example struct {
	name, content string
	options       datafile.Options
	want          string // the items, or the start of the error's message
	remark        string // the notes, or a part of the error's hint
}

func (e example) accepted(t *testing.T) {
	t.Helper()
	got := readPath(save(t, e.name, e.content), e.options)
	if items := strings.Trim(fmt.Sprint(got.items), "[]"); got.err != nil || items != e.want || got.notes != e.remark {
		t.Errorf("%s %.200q:\n got %.300s, notes %q, %v\nwant %.300s, notes %q", e.name, e.content, items, got.notes,
			got.err, e.want, e.remark)
	}
}

func (e example) refused(t *testing.T, code diag.Code) {
	t.Helper()
	err := readPath(save(t, e.name, e.content), e.options).err
	if got, _ := errors.AsType[*diag.Error](err); !errors.Is(err, code) || !strings.HasPrefix(got.Message, e.want) ||
		!strings.Contains(got.Hint, e.remark) {
		t.Errorf("%s %.200q:\n got %#v\nwant %s: %s, with the hint %q", e.name, e.content, err, code, e.want, e.remark)
	}
}

func TestFormatComesFromClauseNameOrContent(t *testing.T) {
	const csv, plain, typed = "id,plays\nLệ,2\n", `{"id":"Lệ","plays":2}`, `{"Item":{"id":{"S":"Lệ"},"plays":{"N":"2"}}}`
	for name, content := range map[string]string{
		"x.csv": csv, "x.tsv": strings.ReplaceAll(csv, ",", "\t"), "x.json": "[" + plain + "]", "x.jsonl": plain,
		"X.NDJSON": plain, "x.ddbjson": typed, "s3.json": typed,
	} {
		for _, e := range []example{
			{name: name, content: content},
			{name: name + ".gz", content: zipped(t, content)},
			{name: "unnamed", content: content},
			{name: "unnamed", content: zipped(t, content)},
			{name: name, content: "\uFEFF" + strings.ReplaceAll(content, "\n", "\r\n")},
			{name: name, content: utf16(t, unicode.LittleEndian, content)},
			{name: name, content: utf16(t, unicode.BigEndian, content)},
		} {
			e.want = "{'id': 'Lệ', 'plays': 2}"
			e.accepted(t)
		}
		example{name: name, remark: "the file is empty"}.accepted(t)
	}
	example{"x.json", csv, datafile.Options{Format: "csv"}, "{'id': 'Lệ', 'plays': 2}", ""}.accepted(t)
	example{
		"x.csv", csv, datafile.Options{Format: "xml"}, "IMPORT does not read the format xml", "FORMAT csv",
	}.refused(t, diag.Unsupported)
	example{name: "x.sql", want: "IMPORT does not read a script", remark: "keyql x.sql"}.refused(t, diag.Unsupported)
}

// A row must read alike wherever the reader's buffer happens to end in it.
func TestRowsAcrossTheBufferEnd(t *testing.T) {
	const buffer = 64 << 10
	for _, c := range []struct{ name, before, after string }{
		{"x.csv", "id,s,plays\r\n", "\r\nb,\"🎵\"\"\r\n\",125\r\nc\r\n"},
		{"x.json", "[\n{\"id\":\"",
			"\"},\n" + `{"id":"b","s":"\ud83c\udfb5\"\n",` + "\n" + `"plays":12.5e1},` + "\n" + `{"id":"c"}]`},
	} {
		for shift := range len(c.after) + 1 {
			got := readPath(save(t, c.name, c.before+strings.Repeat("a", buffer-len(c.before)-shift)+c.after),
				datafile.Options{})
			if got.err != nil || fmt.Sprint(got.lines) != "[2 3 5]" || got.items[1].Get("s") != value.String("🎵\"\n") ||
				got.items[1].Get("plays") != value.Int(125) {
				t.Fatalf("%s, shifted by %d: %.60v on lines %v, %v", c.name, shift, got.items, got.lines, got.err)
			}
		}
	}
}

func TestLimitsBoundTheWork(t *testing.T) {
	// Gzip members may be joined, so each of these unpacks to a gigabyte.
	endless := func(start, unit string) string {
		return zipped(t, start) + strings.Repeat(zipped(t, strings.Repeat(unit, 1<<20/len(unit))), 1<<10)
	}
	for _, e := range []example{
		{name: "x.csv", content: endless("", "x"), want: "x.csv: the first row does not end within the limit of 4 MB"},
		{name: "x.csv", content: endless("id\na\n", "x"), want: "x.csv:3: the row is over the limit of 4 MB"},
		{name: "x.csv", content: endless("id\n\"", "x\n"), want: "x.csv:2: the row is over the limit of 4 MB",
			remark: "closing quote"},
		{name: "x.csv", content: endless("id\na", ","), want: "x.csv:2: a row has at most 16384 cells"},
		{name: "x.json", content: endless(`{"id":"`, "x"), want: "x.json:1: the object is over the limit of 4 MB"},
		{name: "x.json", content: endless(`{"id":"a","l":`, "["),
			want: "x.json:1: attribute l: lists and maps nest at most 32"},
		{name: "x.json", content: endless("", `{"m":`), want: "x.json:1: attribute m: lists and maps nest at most 32"},
		{name: "x.json", content: endless("", "["), want: "x.json:1: not valid JSON"},
		{name: "x.json", content: endless("", " "), want: "x.json:1: the gzip data expands over 200-fold",
			remark: "unpack"},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		e.refused(t, diag.Import)
		runtime.ReadMemStats(&after)
		if after.TotalAlloc-before.TotalAlloc > 100<<20 {
			t.Errorf("%s: allocated %d MB", e.want, (after.TotalAlloc-before.TotalAlloc)>>20)
		}
	}
}

func TestDamagedGzip(t *testing.T) {
	for _, content := range []string{"id\na\n", `{"id":"a"}`} {
		whole := zipped(t, content)
		for length := 2; length < len(whole); length++ {
			example{
				name: "x.gz", content: whole[:length], want: "x.gz: the gzip data is damaged or cut short",
			}.refused(t, diag.Import)
		}
	}
}

func TestUnreadablePaths(t *testing.T) {
	folder := t.TempDir()
	for _, path := range []string{folder, filepath.Join(folder, "absent.jsonl")} {
		if _, err := datafile.Open(path, datafile.Options{Table: songs}); !errors.Is(err, diag.IO) {
			t.Errorf("Open(%s) = %v, want an io error", path, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		"id,plays,tags\na,1,\"[\"\"x\"\"]\"\n", "Title\r\n\r\nID; n\r\n'=a; 1,5\r\n", "a\t1\n", "\xff\xfei\x00d\x00",
		zipped(f, "id\na"),
		`[{"id":"a","tags":["x"],"m":{"l":[1e3,null,"\u00e9"]}}]`, `{"Item":{"id":{"S":"a"},"b":{"BS":["AA=="]}}}`,
		`{"Count":1,"Items":[{"id":{"S":"a"}}],"NextToken":"x"}`,
		`{"RequestItems":{"songs":[{"PutRequest":{"Item":{"id":{"S":"a"}}}}]}}`,
	} {
		for _, withColumns := range []bool{false, true} {
			f.Add(seed, withColumns)
		}
	}
	table := tableOf(schema.Attribute{Name: "plays", Kind: value.KindNumber},
		schema.Attribute{Name: "tags", Kind: value.KindStringSet})
	path := filepath.Join(f.TempDir(), "data")
	f.Fuzz(func(t *testing.T, content string, withColumns bool) {
		must(t, os.WriteFile(path, []byte(content), 0o600))
		options := datafile.Options{Table: table}
		if withColumns {
			options.Columns = table.Attributes
		}
		got := readPath(path, options)
		if got.err != nil && !errors.Is(got.err, diag.Import) {
			t.Errorf("got %v, want an import error or none", got.err)
		}
		for i, item := range got.items {
			if err := item.Validate(); err != nil || got.lines[i] < 1 || i > 0 && got.lines[i] < got.lines[i-1] {
				t.Errorf("item %d, of lines %v: %v", i, got.lines, err)
			}
		}
	})
}
