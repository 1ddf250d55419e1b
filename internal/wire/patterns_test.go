package wire_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/keyql/keyql/value"
)

// observedSeconds is how long each test's traffic takes on the manual clock.
const observedSeconds = 10

// newShop has 200 customers with 10 orders each. No two customers have an order number in common.
func newShop(t *testing.T) *client {
	return newClient(t,
		`CREATE TABLE users (id STRING PARTITION KEY) WITH (ttl = 'expires')`,
		`CREATE TABLE orders (customer STRING PARTITION KEY, n NUMBER SORT KEY,
			GLOBAL INDEX by_state (state STRING, n NUMBER))`,
		`INSERT INTO users SELECT 'USER#' || lpad(i, 4, '0') AS id, 'u' || i || '@example.com' AS email, 0 AS visits,
			repeat('b', 5000) AS bio FROM generate_series(1, 200) AS i`,
		`INSERT INTO orders SELECT 'c' || (i % 200 + 1) AS customer, i AS n, pick('open', 'sent') AS state,
			repeat('n', 4500) AS note FROM generate_series(0, 1999) AS i`,
		`RESET CAPACITY`)
}

func (c *client) rows(t *testing.T, statement string) (rows []value.Item) {
	t.Helper()
	for row, err := range c.session.Query(t.Context(), statement) {
		if err != nil {
			t.Fatalf("%s: %v", statement, err)
		}
		rows = append(rows, row)
	}
	return rows
}

func (c *client) number(t *testing.T, statement string) float64 {
	t.Helper()
	for _, v := range c.rows(t, statement)[0].All() {
		n, _ := strconv.ParseFloat(v.String(), 64)
		return n
	}
	return 0
}

func (c *client) call(t *testing.T, operation, body string) {
	t.Helper()
	if reply := c.send(signed(operation, body)); reply.Code != http.StatusOK {
		t.Fatalf("%s %s: %s", operation, body, reply.Body)
	}
}

// adoptPatterns runs the patterns of the requests so far, and returns them.
func (c *client) adoptPatterns(t *testing.T) (script string) {
	t.Helper()
	c.rows(t, fmt.Sprintf("WAIT %ds", observedSeconds))
	for _, row := range c.rows(t, "SELECT pattern FROM (SHOW TRAFFIC) WHERE source = 'api' AND pattern IS NOT MISSING") {
		for pattern := range strings.SplitSeq(row.Get("pattern").Text(), ";\nCREATE") {
			c.rows(t, "CREATE"+strings.TrimPrefix(pattern, "CREATE"))
		}
		script += row.Get("pattern").Text() + "\n"
	}
	t.Logf("%.700s", script)
	return script
}

// caller makes up the values of a test's requests.
type caller struct {
	*rand.Rand
	call int
}

func (r *caller) uniform() int { return 1 + r.IntN(200) }

func (r *caller) zipf() int {
	for {
		if k := r.uniform(); r.Float64()*float64(k) < 1 {
			return k
		}
	}
}

func (r *caller) hot() int {
	if r.Float64() < 0.4 {
		return 77
	}
	return r.uniform()
}

func userKey(n int) string { return fmt.Sprintf(`{"id":{"S":"USER#%04d"}}`, n) }

func (r *caller) orderKey(customer int) string {
	return fmt.Sprintf(`{"customer":{"S":"c%d"},"n":{"N":"%d"}}`, customer, customer-1+200*r.IntN(10))
}

func (r *caller) newOrder() string {
	state := ""
	if r.IntN(4) == 0 {
		state = `"state":{"S":"open"},`
	}
	return fmt.Sprintf(`{"customer":{"S":"c%d"},"n":{"N":"%d"},%s"note":{"S":"%s"}}`,
		r.zipf(), 1e6+r.Int64N(1e12), state, strings.Repeat("n", 500+r.IntN(4000)))
}

func TestPatternsCostWhatTheirTrafficDid(t *testing.T) {
	const ofCustomer = `{"TableName":"orders","KeyConditionExpression":"customer = :c%s",` +
		`"ExpressionAttributeValues":{":c":{"S":"c%d"}%s}%s}`
	get := func(n int) string { return `{"TableName":"users","Key":` + userKey(n) + `}` }
	visit := func(n int) string {
		return `{"TableName":"users","Key":` + userKey(n) + `,"UpdateExpression":"SET visits = visits + :n",` +
			`"ExpressionAttributeValues":{":n":{"N":"` + strconv.Itoa(n%3) + `"}}}`
	}
	tests := []struct {
		name, operation string
		calls           int
		body            func(r *caller) string
		has             string  // part of the pattern
		hotShare        float64 // of the table, if it is to be checked
	}{
		{"uniform", "GetItem", 1500, func(r *caller) string { return get(r.uniform()) },
			`RATE 150/s AS SELECT * FROM users WHERE id = 'USER#' || lpad(random_int(1, 200), 4, '0')`, 0.005},
		{"zipf", "GetItem", 1500, func(r *caller) string { return get(r.zipf()) }, "zipf(", 0.17},
		{"hot", "GetItem", 1000, func(r *caller) string { return get(r.hot()) }, "THEN 'USER#0077' ELSE", 0.403},
		{"one", "GetItem", 1, func(*caller) string { return get(3) }, "RATE 6/min AS", 1},
		{"gaps", "GetItem", 500, func(r *caller) string { return get(10 * (1 + r.IntN(20))) }, "pick(", 0.05},
		{"pairs", "GetItem", 1000, func(r *caller) string {
			return `{"TableName":"orders","ConsistentRead":true,"Key":` + r.orderKey(r.hot()) + `}`
		}, "pick_together(", 0.403},
		{"latest", "Query", 500, func(r *caller) string {
			return fmt.Sprintf(ofCustomer, "", r.zipf(), "", `,"Limit":3,"ScanIndexForward":false,"ProjectionExpression":"n"`)
		}, "ORDER BY n DESC LIMIT 3", 0.17},
		{"range", "Query", 300, func(r *caller) string {
			low := r.IntN(1500)
			return fmt.Sprintf(ofCustomer, " AND n BETWEEN :a AND :b", r.uniform(),
				fmt.Sprintf(`,":a":{"N":"%d"},":b":{"N":"%d"}`, low, low+450), "")
		}, "BETWEEN pick_together(", 0},
		{"filter", "Query", 300, func(r *caller) string {
			return fmt.Sprintf(ofCustomer, "", r.uniform(), `,":s":{"S":"open"}`,
				`,"FilterExpression":"#s = :s","ExpressionAttributeNames":{"#s":"state"},"Select":"COUNT"`)
		}, "AND state = 'open'", 0},
		{"index", "Query", 20, func(*caller) string {
			return `{"TableName":"orders","IndexName":"by_state","Limit":5,"KeyConditionExpression":"#s = :s",
				"ExpressionAttributeNames":{"#s":"state"},"ExpressionAttributeValues":{":s":{"S":"open"}}}`
		}, "USING INDEX by_state WHERE state = 'open' ORDER BY n LIMIT 5", 0},
		{"segments", "Scan", 8, func(r *caller) string {
			return fmt.Sprintf(`{"TableName":"users","Segment":%d,"TotalSegments":4}`, r.call%4)
		}, "RATE 12/min", 0},
		{"insert", "PutItem", 1000, func(r *caller) string {
			return `{"TableName":"orders","ConditionExpression":"attribute_not_exists(n)","Item":` + r.newOrder() + `}`
		}, "INSERT INTO orders SELECT 'c' || zipf(", 0.17},
		{"fresh", "PutItem", 300, func(r *caller) string {
			return fmt.Sprintf(`{"TableName":"users","Item":{"id":{"S":"USER#%x"},"expires":{"N":"1767229200"},
				"photo":{"L":[{"S":"%s"}]}}}`, r.Uint64(), strings.Repeat("p", 3000))
		}, "expires: now() + 3600, id: 'USER#' || uuid()", 0},
		{"update", "UpdateItem", 200, func(r *caller) string { return visit(r.call + 1) }, "random_int(1, 200)", 0},
		{"delete", "DeleteItem", 100, func(r *caller) string { return get(r.call + 1) },
			"DELETE FROM users WHERE id = 'USER#' || lpad(random_int(1, 100), 4, '0')", 0},
		{"batch get", "BatchGetItem", 200, func(r *caller) string {
			return `{"RequestItems":{"users":{"Keys":[` + userKey(1+r.IntN(100)) + "," + userKey(101+r.IntN(100)) + `]}}}`
		}, "RATE 40/s", 0},
		{"batch write", "BatchWriteItem", 100, func(r *caller) string {
			return fmt.Sprintf(`{"RequestItems":{"users":[{"PutRequest":{"Item":{"id":{"S":"%x"},"bio":{"S":"%s"}}}},
				{"DeleteRequest":{"Key":%s}}]}}`, r.Uint64(), strings.Repeat("b", 5000), userKey(r.call+1))
		}, "RATE 10/s AS DELETE", 0},
		{"transaction", "TransactWriteItems", 400, func(r *caller) string {
			return `{"TransactItems":[{"Put":{"TableName":"orders","Item":` + r.newOrder() + `}},{"Update":` +
				visit(1+r.IntN(100)) + `},{"ConditionCheck":{"TableName":"users","Key":` + userKey(200) +
				`,"ConditionExpression":"attribute_exists(id)"}}]}`
		}, "; EXISTS (", 0},
		{"read transaction", "TransactGetItems", 200, func(r *caller) string {
			return `{"TransactItems":[{"Get":` + get(r.uniform()) + `},{"Get":{"TableName":"orders","Key":` +
				r.orderKey(r.uniform()) + `}}]}`
		}, "AS (SELECT", 0},
		{"PartiQL", "ExecuteStatement", 300, func(r *caller) string {
			return fmt.Sprintf(`{"Statement":"SELECT * FROM orders WHERE customer = 'c%d'"}`, r.uniform())
		}, "random_int(", 0},
		{"PartiQL write", "ExecuteStatement", 300, func(r *caller) string {
			return fmt.Sprintf(`{"Statement":"UPDATE users SET visits = %d WHERE id = 'USER#%04d'"}`, r.call, r.hot())
		}, "UPDATE users SET visits = random_int(0, 299)", 0},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			c, r := newShop(t), &caller{Rand: rand.New(rand.NewPCG(1, 2))}
			for r.call = range test.calls {
				c.call(t, test.operation, test.body(r))
			}
			const units = "SELECT SUM(rcu) + SUM(wcu) FROM "
			metered := c.number(t, units+"(SHOW CAPACITY)") / observedSeconds
			if script := c.adoptPatterns(t); !strings.Contains(script, test.has) {
				t.Errorf("the pattern lacks %s", test.has)
			}
			if priced := c.number(t, units+"(SHOW WORKLOAD)"); math.Abs(priced-metered) > 0.05*metered {
				t.Errorf("priced at %v units a second, but metered at %v", priced, metered)
			}
			share := c.number(t, "SELECT hot_share FROM (SHOW WORKLOAD BY INDEX)")
			if test.hotShare > 0 && math.Abs(share-test.hotShare) > 0.04 {
				t.Errorf("hot_share is %v, and was %v", share, test.hotShare)
			}
		})
	}
}

func TestTrafficLeadsToADesign(t *testing.T) {
	c := newShop(t)
	for n := range 30 {
		c.call(t, "Scan", fmt.Sprintf(`{"TableName":"users","FilterExpression":"email = :e",
			"ExpressionAttributeValues":{":e":{"S":"u%d@example.com"}}}`, n+1))
	}
	c.adoptPatterns(t)
	if definition := c.rows(t, "DESIGN")[0].Get("definition").Text(); !strings.Contains(definition, "email STRING") {
		t.Errorf("no key has the e-mail address:\n%s", definition)
	}
}

func TestUsersTextStaysTextInAPattern(t *testing.T) {
	const text = "'); DROP TABLE users; -- \n\\ \" /* "
	c := newClient(t, `CREATE TABLE "odd-one" ("select" STRING PARTITION KEY)`)
	for n := range 40 {
		c.call(t, "PutItem", fmt.Sprintf(`{"TableName":"odd-one","Item":{"select":{"S":%q},%q:{"S":%q}}}`,
			text+strconv.Itoa(n%20)+text, text, text))
	}
	pattern := c.adoptPatterns(t)
	before := fmt.Sprint(c.rows(t, `SELECT * FROM "odd-one"`))
	_, body, _ := strings.Cut(pattern, " AS ")
	for range 20 {
		c.rows(t, body)
	}
	if after := fmt.Sprint(c.rows(t, `SELECT * FROM "odd-one"`)); after != before {
		t.Errorf("%s stores other items than the requests did", body)
	}
}

func TestPatternNamesDoNotRestOnOrder(t *testing.T) {
	bodies := []string{
		`{"TableName":"users","Key":` + userKey(1) + `}`,
		`{"TableName":"users","ConsistentRead":true,"Key":` + userKey(1) + `}`,
	}
	var scripts [2][]string
	for first := range scripts {
		c := newShop(t)
		c.call(t, "GetItem", bodies[first])
		c.call(t, "GetItem", bodies[1-first])
		scripts[first] = strings.Split(c.adoptPatterns(t), "\n")
	}
	if scripts[0][0] != scripts[1][1] || scripts[0][1] != scripts[1][0] {
		t.Errorf("the patterns differ: %q", scripts)
	}
}

func TestInvalidRequestsStayOutOfPatterns(t *testing.T) {
	c := newShop(t)
	for _, id := range []string{`{"S":"a"}`, `{"N":"1"}`} {
		c.send(signed("PutItem", `{"TableName":"users","Item":{"id":`+id+`}}`))
		c.send(signed("BatchExecuteStatement", `{"Statements":[{"Parameters":[`+id+`],
			"Statement":"UPDATE orders SET state = ? WHERE customer = 'c1' AND n = 0"}]}`))
	}
	if script := c.adoptPatterns(t); strings.Contains(script, "pick") || strings.Count(script, "RATE 6/min") != 2 {
		t.Errorf("the patterns are not those of the two valid requests:\n%s", script)
	}
}
