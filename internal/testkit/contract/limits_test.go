package contract

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
)

func TestOneUnitTakes300WritesThenOneASecond(t *testing.T) {
	s := open(t, "CREATE TABLE t (id NUMBER PARTITION KEY) THROUGHPUT (READ 1, WRITE 1)")
	written := 0
	takes := func(writes int) {
		t.Helper()
		for range writes {
			s.run(fmt.Sprintf("INSERT INTO t VALUES (%d)", written))
			written++
		}
		s.refuses("INSERT INTO t VALUES (-1)", diag.Throttled)
	}
	takes(300)
	for range 3 {
		s.run("WAIT 999ms")
		takes(0)
		s.run("WAIT 1ms")
		takes(1)
	}
	s.run("WAIT 1h") // no more than 300 seconds are banked
	takes(300)
	s.shows("SELECT COUNT(*) FROM t", "count", "603")
}

func TestAnImportIsNotThrottled(t *testing.T) {
	t.Chdir(t.TempDir())
	s := open(t, plain, items(400, 20), "EXPORT t TO 't.jsonl'", "DROP TABLE t", plain+" THROUGHPUT (READ 1, WRITE 1)")
	s.run("IMPORT INTO t FROM 't.jsonl'", "DELETE FROM t"+first)
	s.shows("SHOW CAPACITY", "wcu", "401")
}

func TestWhoseReadCapacityIsSpent(t *testing.T) {
	s := open(t, indexed+" THROUGHPUT (READ 1, WRITE 1)")
	const local, global = "SELECT * FROM t USING INDEX l WHERE pk = 'a'", "SELECT pk FROM t WHERE gsiPk = 'g'"

	s.run(slices.Repeat([]string{global}, 600)...)
	if err := s.refuses(global, diag.Throttled); !strings.Contains(err.Message, "global index g") {
		t.Error(err.Message)
	}
	s.run(projected(100)) // an index short of read capacity does not hold up writes

	s.run(slices.Repeat([]string{local}, 600)...)
	if err := s.refuses("SELECT * FROM t"+first, diag.Throttled); !strings.Contains(err.Message, "table t") {
		t.Error(err.Message)
	}
}

func TestLimitStopsTheRead(t *testing.T) {
	s := open(t, indexed, items(2000, 1000), "UPDATE t SET gsiPk = 'g', lsiSk = sk WHERE pk = 'a'")
	for query, read := range map[string]string{
		"SELECT * FROM t LIMIT 3":                                                    "3",
		"SELECT * FROM t WHERE pk = 'a' ORDER BY sk DESC LIMIT 3":                    "3",
		"SELECT * FROM t WHERE pk = 'a' AND lsiSk > '1' ORDER BY lsiSk DESC LIMIT 3": "3",
		"SELECT * FROM t USING INDEX g FETCH WHERE gsiPk = 'g' LIMIT 3":              "3",
		"SELECT * FROM t WHERE pk = 'a' AND contains(lsiSk, '7') LIMIT 3":            "27",
		"SELECT * FROM t WHERE pk = 'a' AND sk BETWEEN '0100' AND '0109'":            "10",
		"SELECT * FROM t WHERE pk = 'a' ORDER BY pad LIMIT 3":                        "2000",
	} {
		s.shows("EXPLAIN ANALYZE "+query, "read", read)
	}
}

func TestAFailedStatementChangesNothing(t *testing.T) {
	const moveAll = "UPDATE t SET gsiPk = 'moved', lsiSk = 'moved', n = n + 1 WHERE pk = 'a'"
	for code, cause := range map[diag.Code]string{
		diag.InvalidExpression: "UPDATE t REMOVE n WHERE pk = 'a' AND sk = '0150'",
		diag.InvalidValue:      "UPDATE t SET n = 1e50 WHERE pk = 'a' AND sk = '0150'",
		diag.ItemSize:          "UPDATE t SET pad = " + text(204_772) + " WHERE pk = 'a' AND sk = '0150'",
		diag.CollectionLimit:   "SET collection_limit = 42000",
		diag.Throttled:         "ALTER TABLE t SET THROUGHPUT (READ 100, WRITE 1)",
	} {
		t.Run(string(code), func(t *testing.T) {
			s := open(t, indexed, items(150, 20), "UPDATE t SET gsiPk = 'g', lsiSk = 'l', n = 1 WHERE pk = 'a'", cause)
			state := func() string {
				return fmt.Sprint(s.rows("SELECT * FROM t"), s.rows("SELECT * FROM t.l ALLOW SCAN"), s.rows("SELECT * FROM t.g"),
					s.rows("SHOW TABLES"), s.rows("SHOW INDEXES"))
			}
			before := state()
			s.refuses(moveAll, code)
			if state() != before {
				t.Error("the table or an index has changed")
			}
		})
	}
}

func TestSizesAtTheirEdges(t *testing.T) {
	s := open(t, indexed)
	for _, c := range []struct {
		item  string
		bytes int // the most that its %s may hold
		code  diag.Code
	}{
		{"{pk: %s, sk: 'a'}", 2048, diag.KeySize},
		{"{pk: 'a', sk: %s}", 1024, diag.KeySize},
		{"{pk: 'a', sk: 'a', gsiPk: %s}", 2048, diag.KeySize},
		{"{pk: 'a', sk: 'a', lsiSk: %s}", 1024, diag.KeySize},
		{"{pk: 'a', sk: 'a', pad: %s}", 409_600 - 9, diag.ItemSize},
		{"{pk: 'a', sk: 'a', lsiSk: 'a', pad: %s}", 409_600/2 - 15, diag.ItemSize},
	} {
		s.run("REPLACE INTO t VALUES " + fmt.Sprintf(c.item, text(c.bytes)))
		s.refuses("REPLACE INTO t VALUES "+fmt.Sprintf(c.item, text(c.bytes+1)), c.code)
	}
}

func TestQuotasAtTheirEdges(t *testing.T) {
	s := open(t, "CREATE TABLE t (pk S PARTITION KEY, sk S SORT KEY, "+list(5, "LOCAL INDEX l%d (a S)")+", "+list(20, "GLOBAL INDEX g%d (a)")+")")
	s.refuses("CREATE GLOBAL INDEX g21 ON t (a)", diag.GSIQuota)

	s.run("CREATE TABLE u (pk S PARTITION KEY)")
	s.refuses("CREATE GLOBAL INDEX g ON u (pk) PROJECTION INCLUDE ("+list(21, "a%d")+")", diag.InvalidSchema)
	for i := range 5 {
		s.run(fmt.Sprintf("CREATE GLOBAL INDEX g%d ON u (pk) PROJECTION INCLUDE (%s)", i, list(20, "a%d")))
	}
	s.refuses("CREATE GLOBAL INDEX g ON u (pk) PROJECTION INCLUDE (a1)", diag.InvalidSchema)
}

func TestTransactionsAtTheirEdges(t *testing.T) {
	s := open(t, plain, "BEGIN")
	s.refuses(items(101, 20), diag.TransactionInvalid)
	s.run("ROLLBACK", "BEGIN")
	s.refuses(items(11, 400_000), diag.TransactionInvalid) // over 4 MB
	s.run("ROLLBACK", "BEGIN", items(100, 20), "COMMIT")
	s.shows("SELECT COUNT(*) FROM t", "count", "100")
}
