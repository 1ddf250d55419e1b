package executor_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/value"
)

// series formats the numbers from 1 to n, and joins them.
func series(n int, format, separator string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = fmt.Sprintf(format, i+1)
	}
	return strings.Join(parts, separator)
}

// Work is measured in bytes allocated, which unlike time is the same on every run.
func TestLargeStatementsTakeLinearWork(t *testing.T) {
	const count = "SELECT COUNT(*) FROM notes WHERE "
	for name, statement := range map[string]func(n int) string{
		"rows": func(n int) string { return "INSERT INTO notes VALUES " + series(n, "('b', %d)", ",") },
		"attributes": func(n int) string {
			return "INSERT INTO notes VALUES {book: 'b', page: 1, " + series(n, "a%d: 1", ",") + "}"
		},
		"changes": func(n int) string {
			return "UPDATE notes SET " + series(n, "a%d = 1", ",") + " WHERE book = 'a'"
		},
		"IN":  func(n int) string { return count + "book = 'a' AND page IN (" + series(n, "%d", ",") + ")" },
		"OR":  func(n int) string { return count + series(n, "book = 'a' AND page > %d", " OR ") },
		"AND": func(n int) string { return count + "book = 'a' AND " + series(n, "(page = %d OR a = 1)", " AND ") },
		"IN under many bounds": func(n int) string {
			return count + "book = 'a' AND page IN (" + series(n, "%d",
				",") + ") AND " + series(n, "page > -%d", " AND ")
		},
	} {
		allocated := func(n int) uint64 {
			w, text := notes(t), statement(n)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			w.must(text)
			runtime.ReadMemStats(&after)
			return after.TotalAlloc - before.TotalAlloc
		}
		if small, large := allocated(250), allocated(1000); large > 7*small {
			t.Errorf("%s: four times as many took %d bytes, against %d", name, large, small)
		}
	}
}

func TestALongListFiltersLikeAShortOne(t *testing.T) {
	w := notes(t)
	w.must("UPDATE notes SET n = page WHERE book = 'a'")
	for _, last := range []string{"3", "1"} { // the second run is of a cached shape
		list := "('x', [2], " + series(50, "-%d", ",") + ", " + last + ", NULL, 2.0)"
		w.wantRows("{'count': 2}", "SELECT COUNT(*) FROM notes WHERE book = 'a' AND n IN "+list)
		w.wantRows("{'count': 0}", "SELECT COUNT(*) FROM notes WHERE book = 'a' AND n NOT IN "+list+" AND page = "+last)
	}
}

func TestLimitsThatDependOnValues(t *testing.T) {
	w := notes(t)
	lookups := func(books, pages int) string {
		return "SELECT COUNT(*) FROM notes WHERE book IN ('a', " + series(books-1, "'%d'",
			",") + ") AND page IN (" + series(pages, "%d", ",") + ")"
	}
	w.wantRows("{'count': 3}", lookups(100, 100))
	w.wantError(diag.TooComplex, lookups(73, 137))

	nested := func(depth int) string { return strings.Repeat("[", depth-1) + "1" + strings.Repeat("]", depth-1) }
	w.must("INSERT INTO notes VALUES {book: 'b', page: 1, a: " + nested(32) + "}")
	w.wantError(diag.InvalidValue, "INSERT INTO notes VALUES {book: 'b', page: 2, a: "+nested(33)+"}")
	w.wantError(diag.InvalidValue, "SELECT * FROM notes WHERE book = 'b' AND a = "+nested(150))
}

func TestAnUpdateCannotBuildAHugeValue(t *testing.T) {
	w := notes(t)
	const key = " WHERE book = 'a' AND page = 1"
	w.must("UPDATE notes SET a = [?]"+key, value.String(strings.Repeat("x", 300<<10)))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	w.wantError(diag.ItemSize, "UPDATE notes SET b = list_append(a, a)"+key)
	w.wantError(diag.ItemSize, "UPDATE notes SET b = list_append(list_append(a, a), a)"+key)
	w.wantError(diag.ItemSize, "UPDATE notes SET "+series(1000, "b%d = a", ",")+key)
	runtime.ReadMemStats(&after)
	if after.TotalAlloc-before.TotalAlloc > 200<<20 {
		t.Errorf("refusing them took %d MB", (after.TotalAlloc-before.TotalAlloc)>>20)
	}
}

func TestAnUpdateSeesTheItemAsItWas(t *testing.T) {
	for change, want := range map[string]string{
		"REMOVE a[0], a[2]":                                                   "['y', {'k': [1, 2]}]",
		"REMOVE a[0] SET a[1] = a[0]":                                         "['x', 'z', {'k': [1, 2]}]",
		"SET a[9] = 9, a[5] = 5 REMOVE a[4], a[3]":                            "['x', 'y', 'z', 5, 9]",
		"REMOVE a[1], a[3].k[0] SET a[3].j = a[1], a[3].k[1] = a[3].k[0] - 5": "['x', 'z', {'j': 'y', 'k': [-4]}]",
	} {
		w := notes(t)
		w.must("INSERT INTO notes VALUES {book: 'b', page: 1, a: ['x', 'y', 'z', {k: [1, 2]}]}")
		w.wantRows("{'a': "+want+", 'book': 'b', 'page': 1}", "UPDATE notes "+change+" WHERE book = 'b' RETURNING NEW")
	}
}
