package advisor_test

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/parser"
	"github.com/keyql/keyql/value"
)

// shop is a session on a table of 400 orders: 20 for each of 20 customers.
type shop struct {
	*testing.T
	session *executor.Session
}

func newShop(t *testing.T, indexes, rest string) *shop {
	t.Chdir(t.TempDir()) // where a rebuild leaves its file
	db, err := executor.Open(t.Context(), executor.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	s := &shop{t, db.Session()}
	s.script(`SET clock = 'manual'; SET throttle = FALSE;
		CREATE TABLE orders (customer STRING PARTITION KEY, id NUMBER SORT KEY,
		status STRING, day NUMBER, total NUMBER, city STRING, note STRING` + indexes + `)` + rest)
	for id := range 400 {
		s.script(fmt.Sprintf("INSERT INTO orders VALUES ('c%d', %d, 's%d', %d, %d, 'city%d', '%s')",
			id%20, id, id/20, id%50, id*7%400, id%3, strings.Repeat("x", 200)))
	}
	return s
}

func (s *shop) script(text string) {
	s.Helper()
	for scanner := parser.NewScanner(strings.NewReader(text), "test", ""); ; {
		statement, err := scanner.Next()
		if errors.Is(err, io.EOF) {
			return
		}
		s.rows(statement.Body())
	}
}

func (s *shop) rows(statement string) (rows []value.Item) {
	s.Helper()
	for row, err := range s.session.Query(s.Context(), statement) {
		if err != nil {
			s.Fatalf("%s: %v", statement, err)
		}
		rows = append(rows, row)
	}
	return rows
}

// attempt runs a query that may be refused for its scan.
func (s *shop) attempt(query string) {
	s.Helper()
	_, err := s.session.Exec(s.Context(), query)
	if err != nil && !errors.Is(err, diag.ScanRequired) && !errors.Is(err, diag.LSICrossPartition) {
		s.Fatalf("%s: %v", query, err)
	}
}

func (s *shop) answer(query string) []value.Item {
	return slices.Sorted(slices.Values(s.rows(query)))
}

func field(row value.Item, name string) string { return row.Get(name).Text() }

func TestFixesEndScansAndKeepAnswers(t *testing.T) {
	for name, c := range map[string]struct {
		indexes string
		queries []string
		fixes   []string // a part of each, in order
	}{
		"one index for several queries, with the narrowest projection": {
			queries: []string{
				"SELECT total FROM orders WHERE status = 's1'",
				"SELECT id FROM orders WHERE status IN ('s2', 's3') AND city = 'city1'",
			},
			fixes: []string{"CREATE GLOBAL INDEX by_status ON orders (status) PROJECTION INCLUDE (city, total);"},
		},
		"a range becomes the sort key": {
			queries: []string{
				"SELECT id FROM orders WHERE city = 'city1' AND day BETWEEN 3 AND 5",
				"SELECT COUNT(*) FROM orders WHERE day = 7 AND city = 'city2'",
			},
			fixes: []string{"(city, day) PROJECTION KEYS_ONLY;"},
		},
		"a star needs everything, and unrelated queries need two indexes": {
			queries: []string{"SELECT * FROM orders WHERE status = 's1'", "SELECT id FROM orders WHERE day = 4"},
			fixes:   []string{"(day) PROJECTION KEYS_ONLY;", "ON orders (status);"},
		},
		"branches that bind the same attributes": {
			queries: []string{
				"SELECT id FROM orders WHERE (city = 'city1' AND day = 1) OR (city = 'city2' AND day = 2)",
			},
			fixes: []string{"(day, city)"},
		},
		"a wasteful query gets a global index": {
			queries: []string{"SELECT id FROM orders WHERE customer = 'c1' AND status = 's4'"},
			fixes: []string{
				"CREATE GLOBAL INDEX by_customer_status ON orders (customer, status) PROJECTION KEYS_ONLY;",
			},
		},
		"a consistent one gets a local index, and the new table keeps the global fix": {
			queries: []string{
				"SELECT id FROM orders WHERE day = 4",
				"SELECT id FROM orders WHERE day = 9",
				"SELECT total FROM orders WHERE customer = 'c1' AND status = 's4' CONSISTENT",
			},
			fixes: []string{
				"LOCAL INDEX by_customer_status (customer, status) PROJECTION INCLUDE (total)",
				"GLOBAL INDEX by_day",
			},
		},
		"a sparse index does not serve": {
			indexes: ", GLOBAL INDEX rare (status, coupon STRING)",
			queries: []string{
				"SELECT id FROM orders WHERE status = 's1'",
				"SELECT id FROM orders WHERE status = 's1' AND coupon = 'x'",
			},
			fixes: []string{"ON orders (status) PROJECTION KEYS_ONLY;"},
		},
		"a local index that is never consistent becomes global, wide enough for its fetches": {
			indexes: ", LOCAL INDEX by_day (day) PROJECTION KEYS_ONLY",
			queries: []string{"SELECT total FROM orders WHERE customer = 'c1' AND day > 0"},
			fixes: []string{
				"LOCAL INDEX by_day (customer, day) PROJECTION INCLUDE (total)",
				"GLOBAL INDEX by_day (customer, day) PROJECTION INCLUDE (total)",
			},
		},
		"unused indexes of both kinds go": {
			indexes: ", LOCAL INDEX by_day (day), GLOBAL INDEX by_status (status)",
			queries: []string{"SELECT * FROM orders WHERE customer = 'c1'"},
			fixes:   []string{"DROP TABLE orders;", "DROP INDEX by_status ON orders;"},
		},
		"of twins the one in use stays, and the narrower of two goes": {
			indexes: ", GLOBAL INDEX aaa (status), GLOBAL INDEX bbb (status), " +
				"GLOBAL INDEX ccc (status) PROJECTION KEYS_ONLY",
			queries: []string{"SELECT * FROM orders USING INDEX bbb WHERE status = 's1'"},
			fixes:   []string{"DROP INDEX aaa ON orders;", "DROP INDEX ccc ON orders;"},
		},
		"a good design has no findings": {
			indexes: ", LOCAL INDEX by_day (day), GLOBAL INDEX by_status (status)",
			queries: []string{
				"SELECT * FROM orders WHERE status = 's1'",
				"SELECT * FROM orders WHERE customer = 'c1' AND day > 9 CONSISTENT",
				"SELECT COUNT(*) FROM orders",
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			s, judge := newShop(t, c.indexes, ""), newShop(t, c.indexes, "")
			for _, query := range c.queries {
				s.attempt(query)
			}
			findings := s.rows("ADVISE")
			if len(findings) != len(c.fixes) {
				t.Fatalf("got %d findings, want %d: %v", len(findings), len(c.fixes), findings)
			}
			for i, finding := range findings {
				if fix := field(finding, "fix"); !strings.Contains(fix, c.fixes[i]) {
					t.Errorf("fix %d is\n%s\nwant it to have %s", i, fix, c.fixes[i])
				}
				s.script(field(finding, "fix"))
			}
			for _, query := range c.queries {
				if got, want := s.answer(query), judge.answer(query+" ALLOW SCAN"); !slices.Equal(got, want) {
					t.Errorf("%s: got %v, want %v", query, got, want)
				}
			}
			if again := s.rows("ADVISE"); len(again) > 0 {
				t.Errorf("after the fixes there are still findings: %v", again)
			}
		})
	}
}

func TestFindings(t *testing.T) {
	for name, c := range map[string]struct {
		indexes, rest, setUp, query string
		code, text, fix             string
	}{
		"the savings are those of the real reads": {
			query: "SELECT total FROM orders WHERE status = 's1'",
			code:  "scan", text: "reads 400 items (12.5 RCU) to find 20.\nWith the index it reads 20 (0.5 RCU), " +
				"which saves 12 RCU",
			fix: "CREATE GLOBAL INDEX",
		},
		"a write that scans": {
			query: "UPDATE orders SET total = 0 WHERE status = 's1'",
			code:  "scan", fix: "(status) PROJECTION KEYS_ONLY;",
		},
		"consistent across partitions": {
			query: "SELECT * FROM orders WHERE status = 's1' CONSISTENT",
			code:  "consistent_scan", text: "across partitions cannot be had",
		},
		"no equality": {
			query: "SELECT * FROM orders WHERE total > 390", code: "scan", text: "No index can serve it",
		},
		"an OR of two attributes": {
			query: "SELECT * FROM orders WHERE day = 1 OR city = 'x'", code: "scan", text: "the sides of its OR",
		},
		"a value of a type that no item has": {
			query: "SELECT * FROM orders WHERE city = 7",
			code:  "scan", text: "compares city with a NUMBER, but the items hold a STRING such as 'city0'",
		},
		"a rebuild adds last the index that left an item out": {
			setUp: `INSERT INTO orders VALUES {customer: 'c9', id: 1000, day: NULL};
				CREATE INDEX by_day ON orders (day); SELECT * FROM orders WHERE day = 1`,
			query: "SELECT id FROM orders WHERE customer = 'c1' AND status = 's4' CONSISTENT",
			code:  "wasteful_read", fix: "ddbjson';\nCREATE GLOBAL INDEX by_day ON orders (day);",
		},
		"a local index across partitions": {
			indexes: ", LOCAL INDEX by_day (day)",
			setUp:   "SELECT * FROM orders WHERE customer = 'c1' AND day = 1 CONSISTENT",
			query:   "SELECT id FROM orders USING INDEX by_day WHERE day = 4",
			code:    "scan", text: "Drop its USING clause", fix: "CREATE GLOBAL INDEX by_day_2 ON orders (day)",
		},
		"a needless USING": {
			indexes: ", GLOBAL INDEX by_status (status)", setUp: "SELECT * FROM orders WHERE status = 's2'",
			query: "SELECT id FROM orders USING PRIMARY WHERE status = 's1'",
			code:  "scan", text: "Without its USING clause it would be a query on global index by_status",
		},
		"a full quota": {
			indexes: ", GLOBAL INDEX by_day (day)", setUp: "SET gsi_quota = 1; SELECT * FROM orders WHERE day = 1",
			query: "SELECT id FROM orders WHERE status = 's1'",
			code:  "scan", text: "of its quota",
		},
		"no rebuild that would lose an item": {
			setUp: "INSERT INTO orders VALUES {customer: 'c9', id: 1000, status: 7}",
			query: "SELECT id FROM orders WHERE customer = 'c1' AND status = 's4' CONSISTENT",
			code:  "wasteful_read", text: "could not hold the item {'customer': 'c9', 'id': 1000}",
		},
		"a hot index partition": {
			indexes: ", GLOBAL INDEX by_note (note)", query: "SELECT id FROM orders WHERE note = 'n'",
			code: "hot_partition", text: "took 400 of its 400 WCU (100%). " +
				"One partition serves at most 1000 WCU a second, so at that share throttling starts at 1000 in all.",
		},
		"a large partition": {
			indexes: ", LOCAL INDEX by_day (day)", setUp: "SET collection_limit = '20KB'",
			query: "SELECT * FROM orders WHERE customer = 'c1' AND day = 1 CONSISTENT",
			code:  "large_partition", text: "20 partitions are past half",
		},
		"a global index short of write capacity": {
			indexes: ", GLOBAL INDEX by_day (day) THROUGHPUT (READ 7, WRITE 2)",
			rest:    " THROUGHPUT (READ 10, WRITE 10)",
			query:   "SELECT * FROM orders WHERE day = 1",
			code:    "gsi_write_capacity", text: "it needs 10, but it has 2",
			fix: "ALTER INDEX by_day ON orders SET THROUGHPUT (READ 7, WRITE 10);",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t, c.indexes, c.rest)
			s.script(c.setUp)
			s.attempt(c.query)
			findings := s.rows("ADVISE")
			if len(findings) != 1 {
				t.Fatalf("got %v, want one finding", findings)
			}
			got := findings[0]
			fix := field(got, "fix")
			if field(got, "code") != c.code || !strings.Contains(field(got, "finding"), c.text) ||
				!strings.Contains(fix, c.fix) ||
				(fix == "") != (c.fix == "") {
				t.Errorf("got %v\nwant %s, saying %q, with the fix %q", got, c.code, c.text, c.fix)
			}
			s.script(fix)
		})
	}
}

func TestEstimatesMatchRealReads(t *testing.T) {
	s := newShop(t, "", "")
	const query = "SELECT * FROM orders WHERE city = 'city1' AND day > 10 ORDER BY day DESC LIMIT 40"
	before, err := s.session.Exec(t.Context(), query+" ALLOW SCAN")
	if err != nil {
		t.Fatal(err)
	}
	finding := s.rows("ADVISE")[0]
	s.script(field(finding, "fix"))
	after, err := s.session.Exec(t.Context(), query)
	if err != nil {
		t.Fatal(err)
	}
	want := fmt.Sprintf("(%v RCU) to find 40.\nWith the index it reads 40 (%v RCU)", before.ReadUnits, after.ReadUnits)
	if got := field(finding, "finding"); !strings.Contains(got, want) {
		t.Errorf("got %q, want it to have %q", got, want)
	}
}

func TestAdviceIsNeitherChargedNorThrottled(t *testing.T) {
	s := newShop(t, "", " THROUGHPUT (READ 1, WRITE 1)")
	s.script("SET throttle = TRUE; RESET CAPACITY")
	for range 20 { // 500 RCU, were they charged
		s.rows("ADVISE")
	}
	if rcu := field(s.rows("SHOW CAPACITY")[0], "rcu"); rcu != "0" {
		t.Errorf("ADVISE was charged %s RCU", rcu)
	}
}

func TestAnIndexThatIsBeingCreatedCounts(t *testing.T) {
	s := newShop(t, "", "")
	s.script("SET backfill_time = '1m'; CREATE INDEX coming ON orders (day)")
	s.attempt("SELECT * FROM orders WHERE day = 1")
	if findings := s.rows("ADVISE"); len(findings) > 0 {
		t.Errorf("got %v, want none", findings)
	}
}

func TestAFullRecordCallsNoIndexUnused(t *testing.T) {
	s := newShop(t, ", GLOBAL INDEX by_status (status)", "")
	s.rows("SELECT id FROM orders WHERE customer = 'c1'")
	if findings := s.rows("ADVISE"); len(findings) != 1 || field(findings[0], "code") != "unused_index" {
		t.Fatalf("got %v, want unused_index", findings)
	}
	for i := range 1000 {
		s.rows(fmt.Sprintf("SELECT a%d FROM orders WHERE customer = 'c%d' AND id = 1", i, i%20))
	}
	if findings := s.rows("ADVISE"); len(findings) > 0 {
		t.Errorf("got %v, want none", findings)
	}
}
