package dynamo_test

import (
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
)

var denied = refuse("AccessDeniedException", "not yours")

func TestValuesNeverGoToGuessedAttributes(t *testing.T) {
	s := connected(t)
	s.answer("DescribeTable",
		reply(strings.ReplaceAll(string(songs("ACTIVE")), `"AttributeType": "N"`, `"AttributeType": "S"`)))
	s.fails("INSERT INTO songs VALUES ('1', 'a')", diag.InvalidExpression, "does not keep the order")
	s.fails("REPLACE INTO songs VALUES ('1', 'a', 7)", diag.InvalidExpression, "does not keep the order")

	s.fails("CREATE TABLE IF NOT EXISTS songs (other STRING PARTITION KEY, track STRING)", diag.TableExists,
		"not (other)")
	s.fails("INSERT INTO songs VALUES ('1', 'a')", diag.InvalidExpression, "does not keep the order")

	s.must("CREATE TABLE IF NOT EXISTS songs (track STRING, album STRING, plays NUMBER, PRIMARY KEY (album, track))")
	s.must("SHOW TABLES") // which asks for the description again
	const want = "{'album': 'a', 'plays': 7, 'track': '1'}"
	if got := s.column("request", "EXPLAIN INSERT INTO songs VALUES ('1', 'a', 7)"); !strings.Contains(got, want) {
		t.Errorf("no %s in:\n%s", want, got)
	}
}

func TestAnIndexMadeBySomeoneElseIsFound(t *testing.T) {
	s := connected(t)
	s.must("DESCRIBE songs")
	s.answer("DescribeTable", reply(strings.ReplaceAll(string(songs("ACTIVE")), "by_singer", "by_artist")))
	s.wantColumn("index", "EXPLAIN SELECT * FROM songs.by_artist", "by_artist")
}

func TestOtherPeoplesTablesAreLeftOut(t *testing.T) {
	s := connected(t)
	s.answer("ListTables", `{"TableNames": ["payroll", "songs"]}`)
	s.handle("DescribeTable", func(_ int, r request) reply {
		if strings.Contains(r.body, "payroll") {
			return denied
		}
		return songs("ACTIVE")
	})
	s.wantColumn("table", "SHOW TABLES", "songs")
	s.must("WAIT FOR INDEXES")
	s.fails("DROP INDEX nowhere", diag.IndexNotFound, "no table has an index")
	s.fails("SHOW INDEXES ON payroll", diag.Remote, "not yours")
}

func TestAFailedCheckOfAnIndexIsNamed(t *testing.T) {
	s := connected(t)
	s.answer("DescribeTable", reply(strings.Replace(string(songs("ACTIVE")), "9000000", "900", 1)))
	s.answer("Scan", denied)
	s.fails("SELECT * FROM songs WHERE singer = 'Lan' AND title < 'b'", diag.ScanRequired,
		"checking the indexes of songs failed: DynamoDB: AccessDeniedException")
}
