package forecast_test

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/value"
)

type database struct {
	*testing.T
	session *executor.Session
}

func open(t *testing.T, script string, args ...any) database {
	t.Helper()
	db, err := executor.Open(t.Context(), executor.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	d := database{t, db.Session()}
	d.run("SET seed = 1; SET clock = 'manual'; SET now = '2026-01-01T00:00:00Z';"+script, args...)
	return d
}

func (d database) run(script string, args ...any) {
	d.Helper()
	if _, err := d.session.ExecScript(d.Context(), strings.NewReader(fmt.Sprintf(script, args...))); err != nil {
		d.Fatal(err)
	}
}

func (d database) rows(statement string) (rows []value.Item) {
	d.Helper()
	for row, err := range d.session.Query(d.Context(), statement) {
		if err != nil {
			d.Fatalf("%s: %v", statement, err)
		}
		rows = append(rows, row)
	}
	return rows
}

// figure returns NaN for one that is absent.
func figure(row value.Item, column string) float64 {
	n, err := strconv.ParseFloat(row.Get(column).Text(), 64)
	if err != nil {
		return math.NaN()
	}
	return n
}

func (d database) wantWithin(share float64, row value.Item, column string, want float64) {
	d.Helper()
	if got := figure(row, column); !(math.Abs(got-want) <= share*want) {
		d.Errorf("%s is %v, not within %v%% of %v, in %v", column, got, 100*share, want, row)
	}
}

func TestChangesAreScaledToThePatternsRate(t *testing.T) {
	d := open(t, `
		CREATE TABLE orders (id NUMBER PARTITION KEY, customer NUMBER, n NUMBER NOT NULL, GLOBAL INDEX by_customer (customer, n));
		INSERT INTO orders SELECT i, i %% 10, 0 FROM generate_series(1, 100) AS i;
		CREATE PATTERN bump RATE 7/s AS UPDATE orders SET n = n + 1 WHERE customer = random_int(0, 9)`)
	loads := d.rows("SHOW WORKLOAD BY INDEX")
	d.wantWithin(0, loads[0], "wcu", 7*10)
	d.wantWithin(0, loads[1], "wcu", 7*10*2) // each entry moves
	d.wantWithin(0, loads[1], "rcu", 7*0.5)
}

func TestHeadroomIsThatOfTheHottestKey(t *testing.T) {
	d := open(t, `
		CREATE TABLE hits (site STRING PARTITION KEY, id STRING SORT KEY, LOCAL INDEX by_at (at NUMBER));
		CREATE PATTERN big RATE 100/s AS INSERT INTO hits VALUES {site: 'big', id: uuid(), at: 1};
		CREATE PATTERN small RATE 25/s AS INSERT INTO hits VALUES {site: 'small', id: uuid()}`)
	for _, load := range d.rows("SHOW WORKLOAD BY INDEX") {
		d.wantWithin(0.001, load, "headroom", 1000.0/200) // a local index writes to its table's partition
		d.wantWithin(0.001, load, "hot_share", 200.0/225)
	}
}

func TestOnlyACollectionThatKeepsGrowingMeetsTheLimit(t *testing.T) {
	const table = `SET collection_limit = '10MB';
		CREATE TABLE events (device STRING PARTITION KEY, id STRING SORT KEY, LOCAL INDEX by_level (level NUMBER))
			WITH (ttl = 'expires');
		CREATE PATTERN log RATE 1/s AS `
	const stored = 2 * (100 + len("device"+"d1"+"id"+"level") + 36 + 2) // with its entry

	d := open(t, table+"INSERT INTO events VALUES {device: 'd1', id: uuid(), level: 1}")
	d.wantWithin(0.001, d.rows("SHOW WORKLOAD BY INDEX")[0], "days_to_limit", float64(10<<20)/float64(stored)/86400)

	for _, bounded := range []string{
		"INSERT INTO events VALUES {device: 'd1', id: uuid(), level: 1, expires: now() + 3600}",
		"INSERT INTO events VALUES {device: uuid(), id: 'first', level: 1}",
		"UPSERT events ADD level 1 WHERE device = 'd1' AND id = 'page ' || random_int(1, 1000)",
	} {
		d := open(t, "%s", table+bounded)
		if days := figure(d.rows("SHOW WORKLOAD BY INDEX")[0], "days_to_limit"); !math.IsNaN(days) {
			t.Errorf("%s meets the limit in %v days", bounded, days)
		}
	}
}

func TestAChangeOfStateIsPricedAsMovingAnItem(t *testing.T) {
	d := open(t, `
		CREATE TABLE parcels (id NUMBER PARTITION KEY, GLOBAL INDEX by_stage (stage STRING));
		INSERT INTO parcels SELECT i AS id, CASE WHEN i <= 20 THEN 'packed' ELSE 'gone' END AS stage
			FROM generate_series(1, 400) AS i;
		CREATE PATTERN ship RATE 40/s AS
			UPDATE parcels SET stage = 'gone' WHERE id = random_int(1, 400) AND stage = 'packed'`)
	d.wantWithin(0, d.rows("SHOW WORKLOAD")[0], "wcu", 40*(1+2)) // though few parcels at hand are still packed
}

func TestEachCallIsPricedWithItsOwnValues(t *testing.T) {
	d := open(t, `SET seed = 1; SET samples = 1000; CREATE TABLE notes (owner NUMBER PARTITION KEY, name STRING SORT KEY);
		INSERT INTO notes SELECT 1 AS owner, 'a' || n AS name, 5 AS stars FROM generate_series(1, 100) AS n;`)
	const read = "SELECT * FROM notes WHERE "
	for statement, want := range map[string]float64{
		read + "owner = random_int(1, 2)": 50,
		read + "owner = 1 AND name LIKE CASE WHEN random_int(1, 2) = 1 THEN 'a%' ELSE 'b%' END": 50,
		read + "owner = 1 AND stars < CASE WHEN random_int(1, 4) > 1 THEN 9 ELSE TRUE END":      75,
		read + "owner = 1 AND stars < CASE WHEN random_int(1, 4) > 1 THEN 9 END":                75,
	} {
		d.run("CREATE OR REPLACE PATTERN p RATE 1/s AS %s", statement)
		if got := figure(d.rows("SHOW WORKLOAD")[0], "returned"); math.Abs(got-want) > 0.1*want {
			t.Errorf("%s returns %v items a call, want about %v", statement, got, want)
		}
	}

	d.run("CREATE OR REPLACE PATTERN p RATE 1/s AS INSERT INTO notes VALUES " +
		"{owner: 2, name: uuid(), body: repeat('x', 1024 * random_int(0, 2))}")
	d.wantWithin(0.1, d.rows("SHOW WORKLOAD")[0], "wcu", 2)
}
