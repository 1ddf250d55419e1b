package advisor_test

import (
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/server"
	"github.com/keyql/keyql/value"
)

func open(t *testing.T, options executor.Options) (*shop, *executor.DB) {
	db, err := executor.Open(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return &shop{t, db.Session()}, db
}

// newEmpty returns a session without tables.
func newEmpty(t *testing.T) *shop {
	t.Chdir(t.TempDir())
	s, _ := open(t, executor.Options{})
	s.script("SET clock = 'manual'; SET throttle = FALSE")
	return s
}

// only returns the one finding that there should be.
func (s *shop) only() value.Item {
	s.Helper()
	findings := s.rows("ADVISE")
	if len(findings) != 1 {
		s.Fatalf("got %v, want one finding", findings)
	}
	return findings[0]
}

func (s *shop) wantText(finding value.Item, column string, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if got := field(finding, column); !strings.Contains(got, part) {
			s.Errorf("the %s is\n%s\nwant it to have %q", column, got, part)
		}
	}
}

func (s *shop) run(statement string) executor.Result {
	s.Helper()
	summary, err := s.session.Exec(s.Context(), statement)
	if err != nil {
		s.Fatalf("%s: %v", statement, err)
	}
	return summary
}

func (s *shop) applyFixes() (fixes string) {
	s.Helper()
	for _, finding := range s.rows("ADVISE") {
		s.script(field(finding, "fix"))
		fixes += field(finding, "fix") + "\n"
	}
	return fixes
}

// newTenants has 50 tenants of 40 tickets. Each has a few new and urgent ones, the first tenant at its end.
func newTenants(t *testing.T) *shop {
	s := newEmpty(t)
	s.script(`CREATE TABLE app (pk STRING PARTITION KEY, sk STRING SORT KEY);
		INSERT INTO app SELECT 'ORG#' || (100 + n % 50) AS pk, 'T#' || (10000 + n) AS sk, n % 3 AS priority,
			'open' AS status, repeat('x', 200) AS note
		FROM generate_series(0, 1799) AS n;
		INSERT INTO app SELECT 'ORG#' || (100 + n % 50) AS pk, 'T#' || (10000 + n) AS sk, 4 AS priority,
			'new' AS status, repeat('x', 200) AS note
		FROM generate_series(1800, 1999) AS n`)
	return s
}

const urgent = "SELECT * FROM app WHERE pk = 'ORG#%d' AND begins_with(sk, 'T#') AND priority = 4 AND status = 'new' " +
	"LIMIT %d"

func TestTheTenantStaysInTheKey(t *testing.T) {
	s := newTenants(t)
	s.rows(fmt.Sprintf(urgent, 100, 2))
	s.wantText(s.only(), "fix", "ON app (pk, ")
	s.wantText(s.only(), "finding", "no ORDER BY")
	s.applyFixes()
	for tenant := 100; tenant < 150; tenant++ {
		if got := s.run(fmt.Sprintf(urgent, tenant, 2)).ReadUnits; got > 0.5 {
			t.Errorf("tenant %d now takes %v RCU", tenant, got)
		}
	}
}

func TestAnIndexForOneStatementDoesNotLureAnother(t *testing.T) {
	s := newTenants(t)
	// On (priority, status) the first tenant would be found at once, and the last after all the others.
	s.script("UPDATE app SET priority = 4, status = 'new' WHERE pk = 'ORG#100'")
	s.rows(fmt.Sprintf(urgent, 100, 2))
	s.attempt("SELECT * FROM app WHERE priority = 4 AND status = 'new'")
	fixes := s.applyFixes()
	if got := s.run(fmt.Sprintf(urgent, 149, 2)).ReadUnits; got > 1.5 ||
		!strings.Contains(fixes, "CREATE GLOBAL INDEX") {
		t.Errorf("the last tenant takes %v RCU, where its whole partition takes 1.5, after:\n%s", got, fixes)
	}
}

func TestOneOddRunDoesNotSetTheFigures(t *testing.T) {
	s := newShop(t, "", "")
	s.attempt("SELECT id FROM orders WHERE city = 'city1'")
	s.attempt("SELECT id FROM orders WHERE city = 'nowhere'")
	s.wantText(
		s.only(),
		"finding",
		"on average it reads 400 items (12.5 RCU) to find 67",
		"city, has 3 values",
		"holds 34% of the entries",
	)
}

const overloaded = `CREATE TABLE app (PK STRING PARTITION KEY, SK STRING SORT KEY,
	GLOBAL INDEX GSI1 (GSI1PK STRING, GSI1SK STRING));
	INSERT INTO app VALUES {PK: 'user', SK: 'profile', GSI1PK: 'MAIL#1', GSI1SK: 'USER'}`

func TestAPromiseLetsAnIndexServe(t *testing.T) {
	const query = "SELECT * FROM app WHERE GSI1PK = 'MAIL#1' ORDER BY GSI1SK"
	s := newEmpty(t)
	s.script(overloaded)
	s.attempt(query)
	s.wantText(s.only(), "fix", "ALTER INDEX GSI1 ON app SET KEYS TOGETHER;")
	s.applyFixes()
	if got := field(s.rows("EXPLAIN " + query)[0], "index"); got != "GSI1" {
		t.Errorf("it reads %q", got)
	}
}

func TestNoPromiseThatAnItemBreaksAndNoDropOfANearMiss(t *testing.T) {
	s := newEmpty(t)
	s.script(overloaded + ", {PK: 'user', SK: 'alias', GSI1PK: 'MAIL#1'}")
	s.attempt("SELECT * FROM app WHERE GSI1PK = 'MAIL#1'")
	s.wantText(s.only(), "fix", "CREATE GLOBAL INDEX by_GSI1PK ON app (GSI1PK STRING);")
}

func TestAnIndexThatLacksAnAttributeIsNamed(t *testing.T) {
	s := newShop(t, ", GLOBAL INDEX by_total (total) PROJECTION KEYS_ONLY", "")
	s.attempt("SELECT note FROM orders WHERE total = 7")
	s.wantText(s.only(), "finding", "write USING INDEX by_total FETCH", "With the index it reads 1 (1 RCU)")
	if got := s.run("SELECT note FROM orders USING INDEX by_total FETCH WHERE total = 7").ReadUnits; got != 1 {
		t.Errorf("it takes %v RCU", got)
	}
}

func TestANewIndexServesTheOrder(t *testing.T) {
	s := newShop(t, "", "")
	s.attempt("SELECT id FROM orders WHERE status = 's1' ORDER BY total DESC LIMIT 2")
	s.wantText(s.only(), "fix", "(status, total)", "KEYS TOGETHER")
	s.wantText(s.only(), "finding", "With the index it reads 2 ")
	s.applyFixes()
	s.rows("SELECT id FROM orders WHERE status = 's1' ORDER BY total DESC LIMIT 2")
}

func TestOnAServerNothingIsDroppedForWantOfReaders(t *testing.T) {
	t.Setenv("AWS_ACCESS_KEY_ID", "dummy")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "dummy")
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	owner, db := open(t, executor.Options{})
	owner.script(`CREATE TABLE app (pk STRING PARTITION KEY, sk NUMBER SORT KEY, a NUMBER, b NUMBER, c NUMBER,
		LOCAL INDEX by_a (a), LOCAL INDEX by_b (b), GLOBAL INDEX by_c (c));
		INSERT INTO app SELECT 'p' AS pk, n AS sk, n AS a, n AS b, n AS c FROM generate_series(1, 200) AS n`)
	endpoint := httptest.NewServer(server.Handler(db))
	defer endpoint.Close()
	s, _ := open(t, executor.Options{Endpoint: endpoint.URL, Region: "us-east-1"})
	s.rows("SELECT * FROM app WHERE pk = 'p' AND a = 1")
	var codes []string
	for _, finding := range s.rows("ADVISE") {
		codes = append(codes, field(finding, "code"))
		s.wantText(finding, "finding", "Other clients may read it")
		if field(finding, "code") == "unused_index" {
			s.wantText(finding, "finding", "for 200 entries")
		}
		if fix := field(finding, "fix"); fix != "" {
			t.Errorf("got the fix %s", fix)
		}
	}
	if got, want := strings.Join(codes, " "), "lsi_never_consistent unused_index unused_index"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
