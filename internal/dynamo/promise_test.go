package dynamo_test

import (
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
)

const (
	byLan        = "SELECT * FROM songs WHERE singer = 'Lan'"
	declareSongs = "CREATE TABLE IF NOT EXISTS songs (album STRING PARTITION KEY, track NUMBER SORT KEY, "

	titled   reply = `{"Items": [{"album": {"S": "a"}, "track": {"N": "1"}, "singer": {"S": "Lan"}, "title": {"S": "t"}}]}`
	untitled reply = `{"Items": [{"album": {"S": "a"}, "track": {"N": "1"}, "singer": {"S": "Lan"}}]}`
)

// eachPromise runs a test for each way to promise that by_singer is complete, with a word after the promise.
func eachPromise(t *testing.T, word string, size string, test func(*server)) {
	for _, statement := range []string{
		"ALTER TABLE songs ALTER title SET NOT NULL ?",
		"ALTER INDEX by_singer ON songs SET KEYS TOGETHER ?",
		"CREATE INDEX IF NOT EXISTS by_singer ON songs (singer, title) KEYS TOGETHER ?",
		declareSongs + "title STRING NOT NULL ?)",
		declareSongs + "GLOBAL INDEX by_singer (singer STRING, title STRING) KEYS TOGETHER ? PROJECTION ALL)",
	} {
		statement = strings.Replace(statement, "?", word, 1)
		t.Run(statement, func(t *testing.T) {
			s := connected(t)
			s.answer("DescribeTable", reply(strings.Replace(string(songs("ACTIVE")), "9000000", size, 1)))
			s.must(statement)
			s.must("SHOW TABLES") // which describes the table anew
			test(s)
		})
	}
}

func TestATruePromiseIsTestedOnce(t *testing.T) {
	eachPromise(t, "", "900", func(s *server) {
		s.answer("Scan", titled)
		s.wantColumn("index", "EXPLAIN "+byLan, "by_singer")
		s.must("SHOW TABLES")
		s.wantColumn("index", "EXPLAIN "+byLan, "by_singer")
		s.wantRequests("Scan", 1)
	})
}

func TestAFalsePromiseLosesNoItem(t *testing.T) {
	eachPromise(t, "", "900", func(s *server) {
		s.answer("Scan", untitled)
		s.fails(byLan, diag.ScanRequired, "")
		s.must("SHOW TABLES")
		s.fails("DELETE FROM songs WHERE singer = 'Lan'", diag.ScanRequired, "")
		s.wantRequests("Scan", 1)
		s.wantColumn("track", byLan+" ALLOW SCAN", "1")
	})
}

func TestAPromiseOfALargeTableAwaitsCheckTable(t *testing.T) {
	eachPromise(t, "", "9000000", func(s *server) {
		s.wantHint(byLan, diag.ScanRequired, "is untested (CHECK TABLE tests it; RELY")
		s.answer("Scan", titled)
		s.must("CHECK TABLE songs")
		s.wantColumn("index", "EXPLAIN "+byLan, "by_singer")
	})
}

func TestRelyTakesAPromiseOnTrustUntilACheckFindsItFalse(t *testing.T) {
	eachPromise(t, "RELY", "9000000", func(s *server) {
		s.wantColumn("index", "EXPLAIN "+byLan, "by_singer")
		if definition := s.column("definition", "SHOW CREATE TABLE songs"); !strings.Contains(definition, " RELY") {
			s.Errorf("no RELY in %s", definition)
		}
		s.answer("Scan", untitled)
		s.must("CHECK TABLE songs")
		s.must("SHOW TABLES")
		s.fails(byLan, diag.ScanRequired, "")
	})
}

func TestThePromisesOfANewTableOrIndexAreTested(t *testing.T) {
	owner, remote := ownServer(t)
	remote.must(`CREATE TABLE parts (id NUMBER PARTITION KEY, rely NUMBER NOT NULL, note STRING NOT NULL,
		GLOBAL INDEX by_bin (bin STRING, rely))`)
	owner.must("INSERT INTO parts VALUES {id: 1, bin: 'b', shop: 's', note: 'n'}")
	remote.fails("SELECT * FROM parts WHERE bin = 'b'", diag.ScanRequired, "")
	remote.wantColumn("detail", "SELECT detail FROM (DESCRIBE parts) WHERE detail LIKE '%NOT NULL%'",
		"rely NOT NULL, broken note NOT NULL")

	const byShop = "SELECT * FROM parts WHERE shop = 's'"
	remote.must("CREATE INDEX tested ON parts (shop STRING, shelf NUMBER) KEYS TOGETHER")
	remote.fails(byShop, diag.ScanRequired, "")
	remote.must("CREATE INDEX trusted ON parts (shop, shelf) KEYS TOGETHER RELY")
	remote.wantColumn("index", "EXPLAIN "+byShop, "trusted")
}

// hintOf returns the hint of a statement's error.
func (s *server) hintOf(statement string, code diag.Code) string {
	s.Helper()
	_, err := s.session.Exec(s.Context(), statement)
	wantError(s.T, err, code, "")
	if err == nil {
		s.FailNow()
	}
	return diag.From(err, code).Hint
}

func (s *server) wantHint(statement string, code diag.Code, words string) {
	s.Helper()
	if hint := s.hintOf(statement, code); !strings.Contains(hint, words) {
		s.Errorf("%s: no %q in the hint:\n%s", statement, words, hint)
	}
}
