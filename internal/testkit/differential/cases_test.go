package differential

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// These are the cases that neither the scripts nor the generator reach.

func series(n int, format, separator string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(parts, separator)
}

func TestConditionsThatDynamoDBCannotTake(t *testing.T) {
	p := newPair(t)
	p.must("CREATE TABLE big (p STRING PARTITION KEY, s NUMBER SORT KEY, GLOBAL INDEX by_n (n NUMBER))")
	p.must("INSERT INTO big VALUES " + series(12, "{p: 'a', s: %d, n: %[1]d0, m: {k: %[1]d}}", ", "))
	for _, condition := range []string{
		"n IN (" + series(99, "%d", ", ") + ")",
		"n IN (" + series(101, "%d", ", ") + ")",
		"(" + series(149, "n < %d", " OR ") + ")",
		"(" + series(400, "n < %d", " OR ") + ")",
		series(400, "n <> %d1", " AND "),
		"(((n = 10)))", "NOT (NOT (NOT (n = 10 OR n = 20)))",
		`m."" = 3`, "(p.x = 5 OR n = 10)", "n[0] IS MISSING", "30 BETWEEN n AND 100", "30 IN (n, s)",
		"attribute_type(n, 'number')", "s <> 3", "s < n", "size(m) = 'x'", "size(m) < 'x'", "contains(m, [1])", "m IN ([1], {}, NULL, 10)",
	} {
		p.must(
			"SELECT s FROM big USING PRIMARY WHERE p = 'a' AND "+condition,
			"SELECT COUNT(*) FROM big USING PRIMARY WHERE "+condition+" ALLOW SCAN",
			"UPDATE big USING PRIMARY ADD hits 1 WHERE p = 'a' AND "+condition,
		)
		p.run("BEGIN", "UPDATE big USING PRIMARY ADD hits 1 WHERE p = 'a' AND s = 3 AND "+condition, "COMMIT")
		p.must("SELECT * FROM big WHERE p = 'a' CONSISTENT")
	}
	p.must("DELETE FROM big WHERE n IN ("+series(300, "%d", ", ")+")", "SELECT * FROM big CONSISTENT")
}

func TestLargeTables(t *testing.T) {
	const items = 3000
	p, dir := newPair(t), t.TempDir()
	file := filepath.Join(dir, "in.jsonl")
	rows := series(items, `{"p": "a", "s": %d, "n": %[1]d, "pad": "`+strings.Repeat("x", 900)+`"}`, "\n")
	if err := os.WriteFile(file, []byte(rows), 0o600); err != nil {
		t.Fatal(err)
	}
	p.must("CREATE TABLE big (p STRING PARTITION KEY, s NUMBER SORT KEY)")
	requests := func(statement, operation string) int {
		c := p.compare(textOf(statement))
		if c.remote.failed() {
			t.Fatal(c.remote)
		}
		return c.requests[operation]
	}
	if n := requests("IMPORT INTO big FROM "+quote.String(file)+" REPLACE", "BatchWriteItem"); n != items/25 {
		t.Errorf("the import took %d batches", n)
	}
	if n := requests("SELECT s FROM big WHERE p = 'a' AND n > 2990 LIMIT 1", "Query"); n > 5 {
		t.Errorf("a filtered LIMIT took %d requests", n)
	}
	if n := requests("SELECT s FROM big WHERE p = 'a' AND s IN ("+series(250, "%d", ", ")+")", "BatchGetItem"); n != 3 {
		t.Errorf("250 keys took %d batches", n)
	}
	p.must("SELECT s FROM big WHERE p = 'a' ORDER BY s DESC", "SELECT COUNT(*) FROM big", "SELECT s FROM big WHERE p = 'a' AND s > 5 AND s < 9 LIMIT 2")

	p.rows(p.remote, "EXPORT big TO "+quote.String(file))
	p.must("CREATE TABLE copy (p STRING PARTITION KEY, s NUMBER SORT KEY)")
	p.rows(p.embedded, "IMPORT INTO copy FROM "+quote.String(file))
	if !slices.Equal(p.rows(p.embedded, "SELECT * FROM copy"), p.rows(p.embedded, "SELECT * FROM big")) {
		t.Error("the parallel export holds other items than the table")
	}
}

func TestALaterRunPlansAsTheFirst(t *testing.T) {
	p := newPair(t)
	p.must("CREATE TABLE app (pk STRING PARTITION KEY, sk STRING SORT KEY, GLOBAL INDEX gsi1 (g STRING, h STRING), GLOBAL INDEX gsi2 (k STRING, sk))",
		"INSERT INTO app VALUES {pk: 'a', sk: 'b', g: 'x', h: 'y1', k: 'z'}, {pk: 'a', sk: 'c', g: 'x', h: 'z'}")
	p.reconnect()
	for _, statement := range []string{"SELECT * FROM app WHERE k = 'z'", "SELECT * FROM app WHERE g = 'x' AND h = 'z'"} {
		if c := p.compare(textOf(statement)); c.remote.Count != 1 || c.requests["Scan"] > 0 {
			t.Errorf("%s sent %v and gave %s", statement, c.requests, c.remote)
		}
	}
	for _, scans := range []int{1, 0} { // the index is checked once
		if c := p.compare(textOf("SELECT * FROM app WHERE g = 'x' AND begins_with(h, 'y')")); c.remote.Count != 1 || c.requests["Scan"] != scans {
			t.Errorf("sent %v and gave %s", c.requests, c.remote)
		}
	}
}

func TestATableThatAnotherToolMade(t *testing.T) {
	p := newPair(t)
	if !p.server.laterIndexes {
		t.Skip("needs later indexes")
	}
	for _, request := range [][2]string{
		// Its local index repeats the table's key, which keyql would refuse.
		{"CreateTable", `{"TableName": "other", "BillingMode": "PAY_PER_REQUEST",
			"AttributeDefinitions": [{"AttributeName": "name", "AttributeType": "S"}, {"AttributeName": "a.b", "AttributeType": "N"}],
			"KeySchema": [{"AttributeName": "name", "KeyType": "HASH"}, {"AttributeName": "a.b", "KeyType": "RANGE"}],
			"LocalSecondaryIndexes": [{"IndexName": "same", "Projection": {"ProjectionType": "KEYS_ONLY"},
				"KeySchema": [{"AttributeName": "name", "KeyType": "HASH"}, {"AttributeName": "a.b", "KeyType": "RANGE"}]}]}`},
		{"PutItem", `{"TableName": "other", "Item": {"name": {"S": "x"}, "a.b": {"N": "1.0"}, "g": {"S": "y"}, "h": {"S": "a"}}}`},
		{"PutItem", `{"TableName": "other", "Item": {"name": {"S": "x"}, "a.b": {"N": "2e0"}, "g": {"S": "y"}, "h": {"S": ""}}}`},
		// This index leaves out the item whose h is empty.
		{"UpdateTable", `{"TableName": "other",
			"AttributeDefinitions": [{"AttributeName": "g", "AttributeType": "S"}, {"AttributeName": "h", "AttributeType": "S"}],
			"GlobalSecondaryIndexUpdates": [{"Create": {"IndexName": "late", "Projection": {"ProjectionType": "ALL"},
				"KeySchema": [{"AttributeName": "g", "KeyType": "HASH"}, {"AttributeName": "h", "KeyType": "RANGE"}]}}]}`},
	} {
		if status, answer := p.post(request[0], []byte(request[1])); status != http.StatusOK {
			t.Fatalf("%s: %s", request[0], answer)
		}
	}
	p.rows(p.remote, "WAIT FOR INDEXES")
	const both = "SELECT COUNT(*) FROM other WHERE g = 'y' AND h < 'b'"
	if o := p.on(p.remote, textOf(both)); o.err.Code != diag.ScanRequired {
		t.Errorf("an index that lacks a matching item served: %s", o)
	}
	for statement, want := range map[string]int64{
		both + " ALLOW SCAN": 2,
		"SELECT COUNT(*) FROM other USING INDEX late WHERE g = 'y' AND h < 'b'":      1,
		`SELECT COUNT(*) FROM other USING INDEX same WHERE name = 'x' AND "a.b" = 2`: 1,
	} {
		if got := p.rows(p.remote, statement)[0].Get("count"); got != value.Int(want) {
			t.Errorf("%s gave %s, want %d", statement, got, want)
		}
	}
}

func TestALaterRunReadsTheOptions(t *testing.T) {
	p := newPair(t)
	p.must("CREATE TABLE logins (id STRING PARTITION KEY) WITH (ttl = 'expires', stream = 'OLD_IMAGE', tags = {a: '1', b: '2'}, point_in_time_recovery = TRUE)",
		"INSERT INTO logins VALUES {id: 'kept'}", fmt.Sprintf("INSERT INTO logins VALUES {id: 'expired', expires: %d}", time.Now().Unix()-60))
	p.reconnect()
	p.must("SHOW CREATE TABLE logins", "SELECT * FROM logins", "SHOW CHANGES ON logins",
		"ALTER TABLE logins SET (ttl = NULL, tags = {b: '3'}, deletion_protection = TRUE)", "DESCRIBE logins")
	p.run("DROP TABLE logins")
	p.must("ALTER TABLE logins SET (deletion_protection = FALSE)", "DROP TABLE logins")
}
