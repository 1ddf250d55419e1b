package executor_test

import (
	"testing"

	"github.com/keyql/keyql/diag"
)

func TestStatementsThatDifferInAliasesKeepTheirOwn(t *testing.T) {
	w := notes(t)
	const from = " FROM notes WHERE book = 'z'"
	w.must("INSERT INTO notes VALUES {book: 'z', page: 1, a: 9}, {book: 'z', page: 2, a: 8}")
	w.wantRows("{'x': 1, 'y': 9}", "SELECT page AS x, a AS y"+from+" LIMIT 1")
	w.wantRows("{'x': 9, 'y': 1}", "SELECT page AS y, a AS x"+from+" LIMIT 1")
	w.wantError(diag.InvalidExpression, "SELECT page AS x, a AS x"+from+" LIMIT 1")
	w.wantRows("{'x': 2}", "SELECT page AS x"+from+" ORDER BY a LIMIT 1")
	w.wantRows("{'a': 1}", "SELECT page AS a"+from+" ORDER BY a LIMIT 1")
	w.wantRows("{'x': 2}", "SELECT page AS x"+from+` ORDER BY "a" LIMIT 1`)
	w.wantRows("{'a': 1}", "SELECT page AS a"+from+` ORDER BY "a" LIMIT 1`)
	w.wantRows("{'count': 2, 'x': 9}", "SELECT COUNT(*), MAX(a) AS x"+from)
	w.wantError(diag.InvalidExpression, "SELECT COUNT(*), MAX(a) AS count"+from)
}

func TestARepeatedScanSeesEachWrite(t *testing.T) {
	w := notes(t)
	const count = "SELECT COUNT(*) FROM notes WHERE a = 1 ALLOW SCAN"
	w.must("INSERT INTO notes SELECT 'z' AS book, n AS page, n % 2 AS a, repeat('x', 300) AS b FROM generate_series(1, 9000) AS n")
	w.wantRows("{'count': 4500}", count)
	w.wantRows("{'count': 4500}", count)
	w.must("UPDATE notes SET a = 1 WHERE book = 'z' AND page = 8000")
	w.wantRows("{'count': 4501}", count)
	w.must("SET clock = 'manual'")
	w.must("SET read_lag = '1s'")
	w.must("DELETE FROM notes WHERE book = 'z' AND page = 1")
	w.wantRows("{'count': 4501}", count)
	w.wantRows("{'count': 4500}", count+" CONSISTENT")
	w.must("WAIT 1s")
	w.wantRows("{'count': 4500}", count)
	w.must("SET read_lag = '0s'")
	w.must("INSERT INTO notes SELECT 'y' AS book, 1 AS page, 1 AS a")
	w.wantRows("{'count': 4501}", count)
}
