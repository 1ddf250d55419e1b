package datafile_test

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/parser"
	"github.com/keyql/keyql/value"
)

var (
	// awkward text is made of what means something to a spreadsheet, a script or a reader of ours.
	awkward = rapid.OneOf(
		rapid.StringMatching(`([ '"=+@＝,;|\\\t\r\n\x00\x{FEFF}é🎵-]|id|Item|S|--|/\*|null|TRUE|0|12|\.5){1,4}`),
		rapid.StringN(1, 8, -1),
	)
	texts    = rapid.Map(rapid.OneOf(awkward, rapid.Just("")), value.String)
	binaries = rapid.Map(rapid.SliceOfN(rapid.Byte(), 0, 6), value.Binary)
	numbers  = rapid.Map(rapid.StringMatching(`-?[0-9]{1,19}\.[0-9]{0,19}(e-?[0-9]{1,2})?`),
		func(text string) value.Value {
			number, _ := value.ParseNumber(text)
			return number
		})
)

func setsOf(members *rapid.Generator[value.Value]) *rapid.Generator[value.Value] {
	return rapid.Map(rapid.SliceOfNDistinct(members, 1, 3, rapid.ID), func(members []value.Value) value.Value {
		set, _ := value.Set(members...)
		return set
	})
}

func itemsOf(names *rapid.Generator[string], values *rapid.Generator[value.Value]) *rapid.Generator[value.Item] {
	return rapid.Map(rapid.MapOfN(names, values, 0, 4), func(attributes map[string]value.Value) (item value.Item) {
		for name, v := range attributes {
			item = item.With(name, v)
		}
		return item
	})
}

func anyValue(depth int) *rapid.Generator[value.Value] {
	scalars := rapid.OneOf(texts, numbers, binaries, rapid.Map(rapid.Bool(), value.Bool), rapid.Just(value.Null()),
		setsOf(texts), setsOf(numbers), setsOf(binaries))
	if depth == 0 {
		return scalars
	}
	inner := anyValue(depth - 1)
	lists := rapid.Map(rapid.SliceOfN(inner, 0, 3), func(elements []value.Value) value.Value {
		return value.List(elements...)
	})
	return rapid.OneOf(scalars, lists, rapid.Map(itemsOf(awkward, inner), value.Map))
}

// session opens an empty database in memory, and runs the statements on it.
func session(t *testing.T, statements ...string) *executor.Session {
	t.Helper()
	db, err := executor.Open(t.Context(), executor.Options{})
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	s := db.Session()
	for _, statement := range statements {
		exec(t, s, statement)
	}
	return s
}

func exec(t testing.TB, s *executor.Session, statement string, args ...value.Value) {
	t.Helper()
	_, err := s.Exec(t.Context(), statement, args...)
	must(t, err)
}

const createSongs = "CREATE TABLE songs (id STRING PARTITION KEY)"

// exported stores the items, and returns the path of their export.
func exported(t *testing.T, name string, items []value.Item) string {
	t.Helper()
	s := session(t, createSongs)
	path := filepath.Join(t.TempDir(), name)
	for _, item := range items {
		exec(t, s, "INSERT INTO songs VALUES ?", value.Map(item))
	}
	exec(t, s, "EXPORT songs TO "+quote.String(path))
	return path
}

func wantItems(t *testing.T, s *executor.Session, want []value.Item) {
	t.Helper()
	count := 0
	for item, err := range s.Query(t.Context(), "SELECT * FROM songs") {
		count++
		if err != nil || !slices.Contains(want, item) {
			t.Fatalf("%q came back, but was not exported: %v", item, err)
		}
	}
	if count != len(want) {
		t.Fatalf("%d items came back, of %d", count, len(want))
	}
}

func TestAllTypesComeBackExactly(t *testing.T) {
	deepest := setsOf(numbers).Example(0)
	for range 31 {
		deepest = value.List(deepest)
	}
	items := []value.Item{
		value.NewItem(value.Attribute{Name: "id", Value: value.String("deepest")},
			value.Attribute{Name: "v", Value: deepest}),
	}
	generator := itemsOf(awkward, anyValue(2))
	kinds := map[value.Kind]bool{}
	for seed := range 500 {
		items = append(items, generator.Example(seed).With("id", value.String(fmt.Sprint(seed))))
		for _, v := range items[len(items)-1].All() {
			kinds[v.Kind()] = true
		}
	}
	if len(kinds) != 10 {
		t.Fatalf("the items have only the types %v", kinds)
	}
	for _, name := range []string{"x.ddbjson", "x.ddbjson.gz"} {
		wantItems(t, session(t, createSongs, "IMPORT INTO songs FROM "+quote.String(exported(t, name, items))), items)
	}
	wantItems(t, restored(t, exported(t, "x.sql", items)), items)
}

// restored runs a script on an empty database.
func restored(t *testing.T, path string) *executor.Session {
	t.Helper()
	script, err := os.Open(path)
	must(t, err)
	defer script.Close()
	s := session(t)
	statements := parser.NewScanner(script, path, "")
	for {
		statement, err := statements.Next()
		if errors.Is(err, io.EOF) {
			return s
		}
		must(t, err)
		exec(t, s, statement.Text)
	}
}

func TestTextInCSVIsInertAndComesBackExactly(t *testing.T) {
	tables := [][]value.Item{
		{value.NewItem(value.Attribute{Name: "id", Value: value.String("id")},
			value.Attribute{Name: "s", Value: value.String("s")})},
	}
	cells := rapid.Map(awkward, value.String)
	rows := rapid.Custom(func(t *rapid.T) value.Item {
		return itemsOf(awkward, cells).Draw(t, "").With("id", cells.Draw(t, "id"))
	})
	for seed := range 100 {
		tables = append(tables, rapid.SliceOfNDistinct(rows, 1, 8, func(row value.Item) value.Value {
			return row.Get("id")
		}).Example(seed))
	}
	for i, items := range tables {
		delimiter := []rune{',', '\t'}[i%2]
		path := exported(t, []string{"x.csv", "x.tsv"}[i%2], items)
		wantItems(t, session(t, createSongs, "IMPORT INTO songs FROM "+quote.String(path)), items)

		content, err := os.ReadFile(path)
		must(t, err)
		sheet := csv.NewReader(strings.NewReader(string(content)))
		sheet.Comma = delimiter
		records, err := sheet.ReadAll()
		must(t, err)
		for _, cell := range slices.Concat(records...) {
			if strings.IndexAny(strings.TrimLeft(cell, " "), "=+-@＝\t\r\n") == 0 {
				t.Fatalf("a spreadsheet could run %q", cell)
			}
		}
	}
}
