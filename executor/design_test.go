package executor_test

import (
	"fmt"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/value"
)

func designOf(t *testing.T, statements ...string) *world {
	w := &world{T: t, db: memoryDB(t)}
	w.session = w.db.Session()
	for _, statement := range statements {
		w.must(statement)
	}
	return w
}

// exported runs an EXPORT whose ? is a new file of the given name, and returns what is in that file.
func (w *world) exported(statement, name string) string {
	w.Helper()
	path := filepath.Join(w.TempDir(), name)
	w.must(statement, value.String(path))
	content, err := os.ReadFile(path)
	if err != nil {
		w.Fatal(err)
	}
	return string(content)
}

func (w *world) designPage() string { return w.exported("EXPORT DESIGN TO ?", "design.html") }

var markup = regexp.MustCompile(`(?s)<style>.*</style>|<[^>]*>`)

// wantWords checks what a reader of the page sees.
func wantWords(t *testing.T, page string, wanted ...string) {
	t.Helper()
	seen := strings.Join(strings.Fields(html.UnescapeString(markup.ReplaceAllString(page, " "))), " ")
	for _, want := range wanted {
		if !strings.Contains(seen, want) {
			t.Errorf("the page lacks %q:\n%.3000s", want, seen)
		}
	}
}

func TestDesignDrawsTheSameItemsUnderEachKey(t *testing.T) {
	page := designOf(t,
		"CREATE TABLE songs (album STRING PARTITION KEY, title STRING SORT KEY, year NUMBER, singer STRING, "+
			"LOCAL INDEX by_year (year))",
		"INSERT INTO songs VALUES ('a1', 'One', 10, 'Lan'), ('a1', 'Two', 9, 'Huy'), ('a2', 'Six', 11, 'Lan')",
		"INSERT INTO songs VALUES {album: 'a2', title: 'Ten', singer: 7}",
		"CREATE GLOBAL INDEX by_singer ON songs (singer STRING) PROJECTION KEYS_ONLY",
		"SELECT * FROM songs WHERE year = 9 ALLOW SCAN",
	).designPage()
	wantWords(t, page,
		"a1 1 One singer Lan year 10 2 Two singer Huy year 9 a2 3 Six singer Lan year 11 4 Ten singer 7",
		"a1 2 9 singer Huy title Two 1 10 singer Lan title One a2 3 11 singer Lan title Six Left out, with no year: 4",
		"Huy 2 album a1 title Two year Lan 1 album a1 title One year 3 album a2 title Six year Left out, "+
			"with a key of the wrong type: 4",
		"There are no patterns.", "scan songs", "CREATE GLOBAL INDEX")
}

func TestDesignFindsTheItemsOfASparseIndex(t *testing.T) {
	w := designOf(t, "CREATE TABLE things (id NUMBER PARTITION KEY, flag STRING, GLOBAL INDEX flagged (flag))")
	for id := range int64(500) {
		w.must("INSERT INTO things (id) VALUES (?)", value.Int(id))
	}
	w.must("UPDATE things SET flag = 'rare' WHERE id = 321")
	wantWords(t, w.designPage(), "rare 10 id 321 Left out, with no flag: 1 2 3")
}

func TestATableNamedDesignIsStillExported(t *testing.T) {
	w := designOf(t, "CREATE TABLE design (id STRING PARTITION KEY)", "INSERT INTO design VALUES ('a')")
	for range 2 { // the second time from the cache of plans
		if got := w.exported("EXPORT design TO ?", "x.csv"); got != "id\na\n" {
			t.Errorf("x.csv holds %q", got)
		}
	}
	if got := w.exported("EXPORT design TO ? FORMAT csv", "x.html"); got != "id\na\n" {
		t.Errorf("with a FORMAT, x.html holds %q", got)
	}
}

func TestDesignSparesADatabase(t *testing.T) {
	path := filepath.Join(t.TempDir(), "db.html")
	w := designOf(t)
	w.open(executor.Options{Path: path})
	w.must("CREATE TABLE things (id STRING PARTITION KEY)")
	w.wantError(diag.IO, "EXPORT DESIGN TO ?", value.String(path))
	w.wantError(diag.IO, "EXPORT DESIGN TO ?", value.String(filepath.Join(t.TempDir(), "absent", "x.html")))
}

func TestDesignDoesNotGrowWithTheData(t *testing.T) {
	w := designOf(t,
		"CREATE TABLE things (p NUMBER PARTITION KEY, s NUMBER SORT KEY, body STRING, GLOBAL INDEX by_s (s))")
	long := value.String(strings.Repeat("x", 2000))
	for n := range int64(5000) {
		w.must("INSERT INTO things VALUES (?, ?, ?)", value.Int(n%50), value.Int(n), long)
	}
	if size := len(w.designPage()); size > 20_000 {
		t.Errorf("the page of one table has %d bytes", size)
	}
	for n := range 300 {
		w.must(fmt.Sprintf("CREATE TABLE z%03d (id STRING PARTITION KEY)", n))
	}
	wantWords(t, w.designPage(), "301 tables", "no room to draw these: z058 ,", "The page leaves out 142 more.")
}

func TestDesignPricesThePatterns(t *testing.T) {
	page := designOf(t,
		"CREATE TABLE notes (id STRING PARTITION KEY, day NUMBER SORT KEY, LOCAL INDEX by_size (size NUMBER))",
		"INSERT INTO notes VALUES {id: 'a', day: 1, size: 5}",
		"CREATE PATTERN one RATE 6000/s AS SELECT * FROM notes WHERE id = 'a' AND day = 1 CONSISTENT",
	).designPage()
	wantWords(t, page, "On demand, a month $1,971.00", "one get notes SELECT * FROM notes WHERE id = 'a'",
		"RCU 6,000 WCU 0 On demand $1,971.00", "0.5× headroom: throttled a 100% of reads",
		"counts toward its table's keys")
}

func TestDesignGoesToAFileOfAnyName(t *testing.T) {
	wantWords(t, designOf(t).exported("EXPORT DESIGN TO ?", "review"), "Design review")
}

func TestThePageComparesTheChosenDesignWithThePresentOne(t *testing.T) {
	w := designOf(t,
		"SET samples = 50",
		"CREATE TABLE notes (id NUMBER PARTITION KEY, owner STRING)",
		"CREATE TABLE drafts (id NUMBER PARTITION KEY)",
		"INSERT INTO notes SELECT n AS id, 'o' || n % 50 AS owner FROM generate_series(1, 200) AS n",
		"CREATE PATTERN mine RATE 100/s AS SELECT * FROM notes WHERE owner = 'o' || random_int(0, 49) LIMIT 3",
		"CREATE PATTERN draft RATE 1/s AS SELECT * FROM drafts WHERE id = 1",
	)
	// 100 reads a second of half a unit each, at $0.125 a million.
	wantWords(t, w.designPage(), "The design for drafts drafts has no items", "the 200 items at hand as the whole table",
		"PRIMARY KEY (id) ); chosen A month $16.43", "mine is a query on", "The SQL that leads from",
		"today 182 days 365 days present $", "chosen $16.43 $16.43 $16.43")

	w.must("DROP PATTERN mine")
	w.must("CREATE PATTERN one RATE 100/s AS SELECT * FROM notes WHERE id = random_int(1, 200)")
	wantWords(t, w.designPage(), "present and chosen A month $16.43")
}
