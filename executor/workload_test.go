package executor_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/server"
	"github.com/keyql/keyql/value"
)

// forecastWorld is two tables with the same keys, skewed, some of whose items are large.
type forecastWorld struct {
	*testing.T
	session *executor.Session
}

func newForecastWorld(t *testing.T, seed int) forecastWorld {
	db, err := executor.Open(t.Context(), executor.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	w := forecastWorld{t, db.Session()}
	w.rows(fmt.Sprint("SET seed = ", seed))
	w.rows("CREATE TABLE a (p NUMBER PARTITION KEY, s STRING SORT KEY, " +
		"LOCAL INDEX l (n NUMBER) PROJECTION KEYS_ONLY, GLOBAL INDEX g (colour STRING))")
	w.rows("CREATE TABLE b (p NUMBER PARTITION KEY, s STRING SORT KEY, GLOBAL INDEX g (colour STRING, " +
		"n NUMBER) PROJECTION KEYS_ONLY)")
	w.rows(`INSERT INTO a SELECT i % 8 + 1 AS p, 's' || floor(i / 8) AS s,
		random_int(1, 50) AS n, 'c' || zipf(6) AS colour,
		repeat('x', pick(10, 10, 900, 5000)) AS body FROM generate_series(0, 399) AS i`)
	w.rows("INSERT INTO b SELECT * FROM a")
	return w
}

func (w forecastWorld) rows(statement string) (rows []value.Item) {
	w.Helper()
	for row, err := range w.session.Query(w.Context(), statement) {
		if err != nil {
			w.Fatalf("%s: %v", statement, err)
		}
		rows = append(rows, row)
	}
	return rows
}

func figure(row value.Item, column string) float64 {
	n, _ := strconv.ParseFloat(row.Get(column).Text(), 64) // an absent figure is 0
	return n
}

// Writes keep to keys and attributes that leave the cost of other calls as it was, since sampling sees only the
// present items.
var forecastPatterns = []string{
	"SELECT * FROM %s WHERE p = zipf(8) AND s = 's' || random_int(0, 60) CONSISTENT",
	"SELECT * FROM %s WHERE p = zipf(8) AND s LIKE 's%%' AND n > 10 LIMIT 5",
	"SELECT body FROM %s WHERE p = zipf(8) AND s IN ('s1', 's2', 's' || random_int(3, 9))",
	"SELECT body FROM %s USING INDEX g FETCH WHERE colour = 'c' || zipf(6) AND n > 48 LIMIT 2",
	"INSERT INTO %s VALUES {p: 100 + zipf(3), s: uuid(), n: 1, colour: 'new', body: repeat('x', pick(10, 3000))}",
	"UPDATE %s SET seen = uuid() WHERE p = zipf(8) AND s = 's' || random_int(0, 49)",
	"UPDATE %s SET n = n * 1, seen = uuid() WHERE p = zipf(8) AND s = 's' || random_int(0, 49)",
}

func TestAForecastAgreesWithRunningThePatterns(t *testing.T) {
	const seconds = 200
	for seed := range 3 {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		w := newForecastWorld(t, seed)
		rates := map[string]int{}
		var statements []string
		for i, format := range forecastPatterns {
			statement := fmt.Sprintf(format, []string{"a", "b"}[random.IntN(2)])
			statements = append(statements, statement)
			rates[statement] = 3 + random.IntN(6)
			w.rows(fmt.Sprintf("CREATE PATTERN p%d RATE %d/s AS %s", i, rates[statement], statement))
		}
		w.rows("RESET CAPACITY")
		before := w.everything()
		forecast := w.rows("SHOW WORKLOAD BY INDEX")
		if !slices.Equal(before, w.everything()) {
			t.Fatalf("seed %d: sampling changed an item or a counter", seed)
		}
		w.rows("RESET CAPACITY")
		for range seconds {
			for _, statement := range statements {
				for range rates[statement] {
					w.rows(statement)
				}
			}
		}
		for _, expected := range forecast {
			w.compare(expected, seconds)
		}
	}
}

// everything returns the counters and the items. It leaves the counters at zero.
func (w forecastWorld) everything() []value.Item {
	defer w.rows("RESET CAPACITY")
	return slices.Concat(w.rows("SHOW CAPACITY"), w.rows("SHOW PARTITIONS ON a"),
		w.rows("SELECT * FROM a"), w.rows("SELECT * FROM b"))
}

// compare sets one row of a forecast against what was spent in so many seconds.
func (w forecastWorld) compare(expected value.Item, seconds float64) {
	near := func(what string, got, want float64) {
		if math.Abs(got-want) > 0.2*want {
			w.Errorf("%s is really %.4g, and the forecast is %v", what, want, expected)
		}
	}
	table, index := expected.Get("table").Text(), expected.Get("index").Text()
	for _, spent := range w.rows("SHOW CAPACITY ON " + table) {
		if spent.Get("index").Text() == index {
			near("rcu", figure(expected, "rcu"), figure(spent, "rcu")/seconds)
			near("wcu", figure(expected, "wcu"), figure(spent, "wcu")/seconds)
		}
	}
	if index == "g" {
		table += " USING INDEX g"
	}
	headroom := 1e6
	for _, partition := range w.rows("SHOW PARTITIONS ON " + table) {
		headroom = min(headroom, 3000*seconds/figure(partition, "rcu"), 1000*seconds/figure(partition, "wcu"))
	}
	near("headroom", figure(expected, "headroom"), headroom)
}

func TestTheLimitIsMetOnTheDayForecast(t *testing.T) {
	w := newForecastWorld(t, 1)
	const insert = "INSERT INTO a VALUES {p: 1, s: uuid(), n: 1, body: repeat('x', 2000)}"
	w.rows("SET collection_limit = '1MB'")
	w.rows("CREATE PATTERN grow RATE 1/day AS " + insert)
	days := figure(w.rows("SHOW WORKLOAD BY INDEX")[0], "days_to_limit")
	for range int(days) {
		w.rows(insert)
	}
	if _, err := w.session.Exec(t.Context(), insert); !errors.Is(err, diag.CollectionLimit) {
		t.Errorf("after %v days the next insert gave %v, want collection_limit", days, err)
	}
}

func TestTrafficPastesIntoPatterns(t *testing.T) {
	w := newForecastWorld(t, 1)
	if _, err := w.session.Exec(t.Context(), "SELECT * FROM a WHERE p = ? AND s = ? CONSISTENT",
		value.Int(1), value.String("it's")); err != nil {
		t.Fatal(err)
	}
	traffic := w.rows("SELECT * FROM (SHOW TRAFFIC) WHERE operation = 'SELECT'")
	w.rows("CREATE PATTERN pasted RATE 7/s AS " + traffic[0].Get("statement").Text())
	if got := w.rows("SHOW WORKLOAD")[0]; figure(got, "rcu") != 7 {
		t.Errorf("got %v, want 7 RCU", got)
	}
}

func TestDynamoDBIsNotSampled(t *testing.T) {
	behind, err := executor.Open(t.Context(), executor.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer behind.Close()
	endpoint := httptest.NewServer(server.Handler(behind))
	defer endpoint.Close()
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("AWS_ACCESS_KEY_ID", "dummy")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "dummy")
	db, err := executor.Open(t.Context(), executor.Options{Endpoint: endpoint.URL, Region: "us-east-1"})
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	w := forecastWorld{t, db.Session()}
	w.rows("CREATE TABLE songs (id STRING PARTITION KEY)")
	w.rows("CREATE PATTERN add RATE 1/s AS INSERT INTO songs VALUES (uuid())")
	_, err = w.session.Exec(t.Context(), "SHOW WORKLOAD")
	if !errors.Is(err, diag.Unsupported) ||
		!strings.Contains(diag.From(err, diag.IO).Hint, "EXPORT (SELECT * FROM songs LIMIT") {
		t.Errorf("got %v, want unsupported, with a way to copy a sample", err)
	}
	if items := w.rows("SELECT * FROM songs"); len(items) > 0 {
		t.Errorf("the pattern wrote %v", items)
	}
}
