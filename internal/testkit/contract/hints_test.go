package contract

import (
	"regexp"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
)

var statementInHint = regexp.MustCompile(`\b(ALTER|CREATE|DELETE|DROP|EXPORT|IMPORT|INSERT|REPLACE|SELECT|SET|UPDATE|WAIT) [^;]*;`)

var songs = []string{
	`CREATE TABLE songs (album STRING PARTITION KEY, track NUMBER SORT KEY, type STRING, singer STRING, year NUMBER,
		LOCAL INDEX by_type (type), GLOBAL INDEX by_singer (singer, year) PROJECTION KEYS_ONLY)`,
	"INSERT INTO songs VALUES ('a', 1, 'pop', 'Lan', 2020)",
}

// largeAndSlow makes songs four pages long, which cost three times what its budget banks.
var largeAndSlow = []string{
	"INSERT INTO songs (album, track, lyrics) VALUES " + list(40, "('b', %d, "+text(100_000)+")"),
	"ALTER TABLE songs SET THROUGHPUT (READ 1, WRITE 1)",
}

// TestHintsWork runs every statement in the hint for each illegal use of an index.
func TestHintsWork(t *testing.T) {
	const keyed = "CREATE TABLE other (a S PARTITION KEY, b S SORT KEY, "
	for statement, code := range map[string]diag.Code{
		"CREATE LOCAL INDEX by_year ON songs (year)":                                  diag.LSIAfterCreate,
		"CREATE LOCAL INDEX by_type ON songs (album, untyped)":                        diag.LSIAfterCreate,
		"CREATE LOCAL INDEX by_x ON songs (singer, x N) THROUGHPUT (READ 1, WRITE 1)": diag.LSIAfterCreate,
		`ALTER TABLE songs ADD LOCAL INDEX "by-x" ("x-1" B) PROJECTION INCLUDE (y)`:   diag.LSIAfterCreate,

		"DROP INDEX by_type":                         diag.LSIDrop,
		"ALTER TABLE songs DROP LOCAL INDEX by_type": diag.LSIDrop,
		"DROP LOCAL INDEX by_singer ON songs":        diag.LSIDrop,

		"ALTER INDEX by_type ON songs SET THROUGHPUT (READ 1, WRITE 1)": diag.LSIThroughput,
		keyed + "LOCAL INDEX idx (c S) THROUGHPUT (READ 1, WRITE 1))":   diag.LSIThroughput,
		keyed + "LOCAL INDEX idx (c S, d S), LOCAL INDEX also (b))":     diag.LSIPartitionKey,
		keyed + "LOCAL INDEX idx (a))":                                  diag.LSISortKey,
		keyed + "LOCAL INDEX idx (a, c S, d S))":                        diag.LSISortKey,
		keyed + list(7, "LOCAL INDEX idx%d (c S)") + ")":                diag.LSIQuota,
		"CREATE TABLE other (a S PARTITION KEY, LOCAL INDEX idx (c S))": diag.LSITableKey,

		"SELECT * FROM songs.by_type":                                           diag.LSICrossPartition,
		"SELECT * FROM songs USING INDEX by_type WHERE type = 'pop' CONSISTENT": diag.LSICrossPartition,
		"UPDATE songs USING INDEX by_type SET x = 1 WHERE type = 'pop'":         diag.LSICrossPartition,

		"SELECT CONSISTENT * FROM songs.by_singer WHERE singer = 'Lan'":                  diag.GSIConsistentRead,
		"SELECT type FROM songs USING INDEX by_singer WHERE year = 1 LIMIT 1 CONSISTENT": diag.GSIConsistentRead,
		"SELECT type FROM songs USING INDEX by_singer WHERE singer = 'Lan'":              diag.NotProjected,
		"DELETE FROM songs USING INDEX by_singer WHERE type = 'pop' RETURNING OLD":       diag.NotProjected,
		"EXPORT (SELECT type FROM songs.by_singer WHERE year = 1) TO 'types.csv'":        diag.NotProjected,

		"SELECT track FROM songs WHERE singer = 'Lan' -- by_singer is sparse": diag.ScanRequired,
		"SELECT * FROM songs WHERE singer = 'Lan' CONSISTENT":                 diag.ScanRequired,
		"SELECT * FROM songs WHERE singer = 'Lan' AND year > 1":               diag.ScanRequired,
		"SELECT * FROM songs WHERE genre = 'x' AND year > 1 CONSISTENT":       diag.ScanRequired,
		"UPDATE songs SET x = 1 RETURNING NEW":                                diag.ScanRequired,
		"DELETE FROM songs":                                                   diag.ScanRequired,

		"INSERT INTO songs USING INDEX by_type (album, track) VALUES ('b', 1)": diag.IndexWrite,
		"REPLACE INTO by_singer VALUES {album: 'b', track: 1}":                 diag.IndexWrite,
		"DELETE FROM songs.by_singer WHERE singer = 'Lan'":                     diag.IndexWrite,
		"DELETE FROM songs.by_type WHERE album = 'a'":                          diag.IndexWrite,
		"UPDATE by_singer SET x = 1 WHERE singer = 'Lan'":                      diag.IndexWrite,
		"SELECT * FROM by_singer WHERE singer = 'Lan'":                         diag.TableNotFound,
	} {
		t.Run(string(code), func(t *testing.T) {
			t.Chdir(t.TempDir())
			s := open(t, songs...)
			s.followHint(s.refuses(statement, code))
		})
	}
}

// TestHintsClearTheWay checks the hints that are to be followed by the refused statement itself.
func TestHintsClearTheWay(t *testing.T) {
	const addIndex, readIndex = "CREATE GLOBAL INDEX by_x ON songs (x STRING)", "SELECT * FROM songs.by_x"
	for _, c := range []struct {
		before    []string
		statement string
		code      diag.Code
	}{
		{nil, "SELECT * FROM songs WHERE genre IN ('a', 'b') AND year > 1", diag.ScanRequired},
		{nil, addIndex + " THROUGHPUT (READ 1, WRITE 1)", diag.InvalidSchema},
		{[]string{"SET gsi_quota = 1"}, addIndex, diag.GSIQuota},
		{[]string{"SET backfill_time = '1h'", addIndex}, readIndex, diag.IndexNotActive},
		{[]string{"ALTER TABLE songs SET THROUGHPUT (READ 1, WRITE 1)"}, "INSERT INTO songs (album, track) VALUES " + list(900, "('b', %d)"), diag.Throttled},
		{largeAndSlow, "SELECT COUNT(*) FROM songs CONSISTENT", diag.Throttled},
		{append(largeAndSlow, "ALTER TABLE songs SET THROUGHPUT (READ 4, WRITE 1)", "SELECT * FROM songs"), "SELECT * FROM songs CONSISTENT", diag.Throttled},
	} {
		t.Run(string(c.code), func(t *testing.T) {
			s := open(t, songs...)
			s.run(c.before...)
			s.followHint(s.refuses(c.statement, c.code))
			s.run(c.statement)
		})
	}
}

func TestRebuildingKeepsTheItems(t *testing.T) {
	const misfit = "INSERT INTO songs VALUES {album: 'b', track: 1, owner: NULL}"
	for name, c := range map[string]struct {
		before         []string
		indexes, count string
	}{
		"a plain table":                     {nil, "by_singer", "1"},
		"more than the read budget can pay": {largeAndSlow, "by_singer", "41"},
		"an item that an index left out":    {[]string{misfit, "CREATE INDEX late ON songs (owner S)"}, "by_singer late", "2"},
		"an item with half a bad key":       {[]string{misfit, "CREATE INDEX late ON songs (owner S, since N)"}, "by_singer late", "2"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			s := open(t, songs...)
			s.run(c.before...)
			s.followHint(s.refuses("DROP INDEX by_type", diag.LSIDrop))
			s.shows("SHOW INDEXES", "index", c.indexes)
			s.shows("SHOW TABLES", "items", c.count)
			s.shows("SELECT type FROM songs WHERE album = 'a'", "type", "pop")
		})
	}
}

func TestRebuildingKeepsTheOptions(t *testing.T) {
	t.Chdir(t.TempDir())
	s := open(t, songs...)
	s.run("ALTER TABLE songs SET (stream = 'KEYS_ONLY', deletion_protection = TRUE)")
	s.followHint(s.refuses("DROP INDEX by_type", diag.LSIDrop))
	s.shows("SHOW TABLES", "items", "1")
	s.refuses("DROP TABLE songs", diag.InvalidSchema)
	s.run("DELETE FROM songs WHERE album = 'a'")
	s.shows("SHOW CHANGES ON songs", "event", "REMOVE") // and no INSERT for the copy
}

func TestATableOutlivesItsFailedExport(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, what := range []string{"songs", "(SELECT * FROM songs CONSISTENT)"} {
		s := open(t, songs...)
		s.refuses("EXPORT "+what+" TO 'nowhere/songs.csv'", diag.IO)
		s.refuses("DROP TABLE songs", diag.Cancelled)
		s.shows("SHOW TABLES", "items", "1")
		s.run("DROP TABLE songs")
	}
}

func TestAQuotedWordBesideAKeyGetsAHint(t *testing.T) {
	s := open(t, songs...)
	for _, word := range []string{"Lan", "type"} { // the second is also an attribute
		if hint := s.refuses(`SELECT * FROM songs WHERE album = "`+word+`"`, diag.ScanRequired).Hint; !strings.HasSuffix(hint, "'"+word+"'") {
			t.Errorf("the hint is %q, want single quotes around %s", hint, word)
		}
	}
}

// followHint runs the statements in an error's hint.
func (s store) followHint(err diag.Error) {
	s.t.Helper()
	statements := statementInHint.FindAllString(err.Hint, -1)
	if statements == nil {
		s.t.Fatalf("%s\nno statement in the hint: %s", err.Message, err.Hint)
	}
	s.run(statements...)
}
