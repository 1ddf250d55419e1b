package repl

import (
	"io"
	"strings"
	"testing"
)

func TestOneLine(t *testing.T) {
	for typed, want := range map[string]string{
		"  SELECT *\n\tFROM t;  ":       "SELECT * FROM t;",
		"SELECT a -- why */ not\n, b;":  "SELECT a /* why * / not */ , b;",
		"SELECT a; -- last":             "SELECT a; -- last",
		"SELECT /* one\ntwo */ a;":      "SELECT /* one two */ a;",
		"SET a = '--  ;'\n;":            "SET a = '--  ;' ;",
		"SET a = 'it''s\n\\n\t';":       `SET a = E'it''s\n\\n\t';`,
		"SET a = e'x\\ty\nz';":          `SET a = e'x\ty\nz';`,
		"SELECT\"a\nb\" FROM t;":        `SELECT E"a\nb" FROM t;`,
		".read it's.sql":                ".read it's.sql",
		"-- nothing\n/* but remarks */": "",
	} {
		if got := oneLine(typed); got != want {
			t.Errorf("%q: got %q, want %q", typed, got, want)
		}
	}
}

func TestHighlight(t *testing.T) {
	styles := strings.NewReplacer(cyan, "<k>", blue, "<f>", green, "<s>", magenta, "<n>", faint, "<c>", plain, "</>")
	for _, c := range []struct{ open, line, want string }{
		{"", "select a1, 'from' LIMIT 5 -- or", "<k>select</> a1, <s>'from'</> <k>LIMIT</> <n>5</> <c>-- or</>"},
		{"", `"from" 'open`, `"from" <s>'open</>`},
		{"'", "from' from", "<s>from'</> <k>from</>"},
		{"/*", "a */ b", "<c>a */</> b"},
		{"", "Lower(lower) having SUM(x) nope(", "<f>Lower</>(lower) <k>having</> <f>SUM</>(x) nope("},
		{"(", "1", "<n>1</>"},
		{"", ".mode table", ".mode table"},
	} {
		if got := styles.Replace(highlight(c.open, c.line)); got != c.want {
			t.Errorf("%q after %q: got %q, want %q", c.line, c.open, got, c.want)
		}
	}
}

func TestSplitCommand(t *testing.T) {
	for line, want := range map[string][2]string{
		".tables;":                 {".tables", ""},
		".mode\tcsv; -- for Excel": {".mode", "csv"},
		".read my songs--2.sql":    {".read", "my songs--2.sql"},
		".read 'it''s -- a.sql';":  {".read", "it's -- a.sql"},
		`.schema "a.b"`:            {".schema", "a.b"},
		".read '":                  {".read", "'"},
	} {
		if name, argument := splitCommand(line); [2]string{name, argument} != want {
			t.Errorf("%q: got %q and %q, want %q", line, name, argument, want)
		}
	}
}

// completer returns a function that runs a script, and one that lists what Tab offers at the | in a text.
func completer(t *testing.T) (run func(script string), offers func(text string) string) {
	t.Helper()
	shell := New(newSession(t), Config{Stdout: io.Discard, Stderr: t.Output()})
	shell.client.names = newCatalog(t.Context(), shell.session)
	run = func(script string) {
		shell.Run(t.Context(), Script{Text: strings.NewReader(script)})
		if shell.failed {
			t.Fatal("the script failed")
		}
	}
	return run, func(text string) string {
		before, after, _ := strings.Cut(text, "|")
		typed, endings := complete(shell.client.names, before, after)
		for i, ending := range endings {
			endings[i] = typed + ending
		}
		return strings.Join(endings, ",")
	}
}

func TestComplete(t *testing.T) {
	run, offers := completer(t)
	run(
		`CREATE TABLE songs (album STRING PARTITION KEY, singer STRING, "GSI1-PK" STRING, GLOBAL INDEX by_singer (singer));
		CREATE TABLE sales (sku STRING PARTITION KEY, GLOBAL INDEX by_day (day STRING));`,
	)
	for text, want := range map[string]string{
		"SEL|":                               "SELECT ",
		"sel|":                               "select ",
		"SHOW TABLES; de|":                   "delete ,describe ,design ",
		"show w|":                            "workload ",
		"create pa|":                         "pattern ",
		"ass|":                               "assert ,assume ",
		"EXPORT D|":                          "DESIGN ",
		"show t|":                            "tables ,traffic ",
		"SELECT CASE a WH|":                  "WHEN ,WHERE ",
		"SELECT * FR|":                       "FROM ",
		"SELECT * FROM |":                    "sales,songs",
		"select *\nfrom so|":                 "songs",
		"SELECT * FROM songs WH|":            "WHERE ",
		"SELECT * FROM songs USING INDEX |":  "by_singer",
		"SELECT * FROM sales.|":              "by_day",
		"DROP INDEX by|":                     "by_day,by_singer",
		"SELECT * FROM songs WHERE |":        `"GSI1-PK",album,singer`,
		"SELECT * FROM songs WHERE al|":      "album",
		"SELECT * FROM songs WHERE a = 1 al": "all ,allow ,alter ",
		`SELECT "GS| FROM songs`:             `"GSI1-PK"`,
		"SELECT s| FROM sales":               "set_add(,set_delete(,size(,sku,split_part(,substr(,sum(",
		"SELECT COU|":                        "COUNT(",
		"SELECT DIS|":                        "DISTINCT ",
		"SELECT * fr|":                       "from ",
		"SELECT 2 * zi|":                     "zipf(",
		"SELECT n FROM gen|":                 "generate_series(",
		"SELECT * FROM songs GRO|":           "GROUP ",
		"SELECT * FROM songs PAG|":           "PAGE ",
		"ups|":                               "upsert ",
		"UPSERT so|":                         "songs",
		"HELP fu|":                           "functions",
		"SELECT * FROM songs WHERE beg|":     "begins_with(",
		"SELECT * FROM songs WHERE a = 'so|": "",
		"-- SEL|":                            "",
		"SET allow|":                         "allow_scan",
		".t|":                                ".tables ,.timer ",
		".read ../ex|":                       "../examples/,../executor/",
		".read ../examples/songs.s|":         "../examples/songs.sql",
		".mode j|":                           "json,jsonl",
		".schema sa|":                        "sales",
		".help ind|":                         "indexes",
		"HELP create |":                      "create index,create table",
	} {
		if got := offers(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestCompletionFollowsTheDatabase(t *testing.T) {
	run, offers := completer(t)
	for _, step := range []struct{ script, text, want string }{
		{"", "DESCRIBE |", ""},
		{"CREATE TABLE songs (id NUMBER PARTITION KEY)", "DESCRIBE |", "songs"},
		{"INSERT INTO songs VALUES {id: 1, mood: 'calm'}; SELECT * FROM songs", "UPDATE songs SET |", "id,mood"},
		{"SELECT COUNT(*) FROM songs; SHOW TABLES", "UPDATE songs SET |", "id,mood"},
		{"CREATE TABLE sales (id NUMBER PARTITION KEY); BEGIN", "UPDATE |", "sales,songs"},
		{"COMMIT; DROP TABLE songs", "DESCRIBE |", "sales"},
	} {
		run(step.script)
		if got := offers(step.text); got != step.want {
			t.Errorf("after %q, %q: got %q, want %q", step.script, step.text, got, step.want)
		}
	}
}
