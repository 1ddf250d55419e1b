package forecast_test

import (
	"flag"
	"fmt"
	"math"
	"runtime"
	"testing"

	"github.com/keyql/keyql/value"
)

var seeds = flag.Int("seeds", 1, "how many times to try each forecast against the real thing")

const (
	parcels = `SET allow_scan = TRUE;
		CREATE TABLE parcels (sender NUMBER PARTITION KEY, id NUMBER SORT KEY,
			GLOBAL INDEX by_state (state STRING, id), GLOBAL INDEX by_code (code STRING),
			GLOBAL INDEX by_depot (depot NUMBER, id));`
	// parcelsRecipe makes every so many of the first so many parcels. Each has its own code, whatever the seed.
	parcelsRecipe = `INSERT INTO parcels SELECT * FROM (
		SELECT random_int(1, 1000) AS sender, i AS id, 'code ' || i AS code, 'tag ' || i AS tag, zipf(500) AS depot,
			CASE WHEN random_int(1, 4) = 1 THEN 'held' ELSE 'state ' || random_int(1, 2) END AS state,
			random_int(1, 1000) AS courier, random_int(1, 50) AS lot, repeat('x', random_int(100, 500)) AS note
		FROM generate_series(1, %d) AS i) WHERE lot <= %d;`
	parcelsCount = 50_000
)

var parcelPatterns = map[string]string{
	"get":             "SELECT * FROM parcels WHERE sender = random_int(1, 1000) AND id = random_int(1, 50000)",
	"partition":       "SELECT * FROM parcels WHERE sender = random_int(1, 1000)",
	"partition_limit": "SELECT * FROM parcels WHERE sender = random_int(1, 1000) LIMIT 20",
	"partition_test":  "SELECT * FROM parcels WHERE sender = random_int(1, 1000) AND state = 'held' LIMIT 5",
	"few":             "SELECT * FROM parcels WHERE state = 'state ' || random_int(1, 2)",
	"few_limit":       "SELECT * FROM parcels WHERE state = 'held' ORDER BY id DESC LIMIT 100",
	"unique":          "SELECT * FROM parcels WHERE code = 'code ' || random_int(1, 50000)",
	"skewed":          "SELECT * FROM parcels WHERE depot = zipf(500)",
	"skewed_evenly":   "SELECT * FROM parcels WHERE depot = random_int(20, 500)",
	"skewed_limit":    "SELECT * FROM parcels WHERE depot = zipf(500) LIMIT 50",
	"scan":            "SELECT * FROM parcels WHERE lot > 25",
	"scan_limit":      "SELECT * FROM parcels LIMIT 500",
	"scan_unique":     "SELECT * FROM parcels WHERE tag = 'tag ' || random_int(1, 50000)",
	"scan_to_one":     "UPDATE parcels SET seen = 1 WHERE tag = 'tag 50'",
	"scan_to_some":    "DELETE FROM parcels WHERE courier = random_int(1, 1000)",
	"write_partition": "UPDATE parcels SET seen = 1 WHERE sender = random_int(1, 1000)",
}

func openParcels(t *testing.T, seed, first, ofFifty int) database {
	d := open(t, "SET seed = %d; SET samples = 300;"+parcels+parcelsRecipe, seed, first, ofFifty)
	for name, statement := range parcelPatterns {
		d.run(`CREATE PATTERN "%s" RATE 1/s AS %s`, name, statement)
	}
	return d
}

// by returns a statement's rows by their text in a column.
func (d database) by(column, statement string) map[string]value.Item {
	rows := map[string]value.Item{}
	for _, row := range d.rows(statement) {
		rows[row.Get(column).Text()] = row
	}
	return rows
}

// compare holds some columns of a forecast's rows to the real ones, and logs the widest gap.
func (d database) compare(what string, share float64, forecast, actual map[string]value.Item, columns ...string) {
	d.Helper()
	widest, where := 0.0, ""
	for name, row := range actual {
		for _, column := range columns {
			got, want := figure(forecast[name], column), figure(row, column)
			if !(math.Abs(got-want) <= share*want) {
				d.Errorf("%s: %s of %q is forecast as %v, and is %v", what, column, name, got, want)
			}
			if gap := math.Abs(got-want) / want; gap > widest {
				widest, where = gap, name+" "+column
			}
		}
	}
	d.Logf("%s: the widest gap is %.1f%%, in %s", what, 100*widest, where)
}

func TestAFiftiethOfATableForecastsTheWhole(t *testing.T) {
	const distinct = " AND 1000 DISTINCT sender AND 3 DISTINCT state AND 500 DISTINCT depot AND 1000 DISTINCT courier" +
		" AND 50000 DISTINCT code AND 50000 DISTINCT tag"
	for seed := range *seeds {
		whole := openParcels(t, seed, parcelsCount, 50).by("pattern", "SHOW WORKLOAD")
		for kind, d := range map[string]database{
			"a random sample": openParcels(t, seed, parcelsCount, 1),
			"a small table":   openParcels(t, seed+1000, parcelsCount/50, 50),
		} {
			for told, clauses := range map[string]string{"without DISTINCT": "", "with DISTINCT": distinct} {
				d.run("SET seed = %d; ASSUME parcels HAS %d ITEMS%s", seed, parcelsCount, clauses)
				what := fmt.Sprintf("seed %d, %s %s", seed, kind, told)
				forecast := d.by("pattern", "SHOW WORKLOAD")
				d.compare(what, 0.15, forecast, whole, "rcu", "wcu")
				d.wantWithin(0.15, forecast["scan_unique"], "returned", 1)
			}
		}
	}
}

func TestAssumingMoreItemsTakesNoMoreWork(t *testing.T) {
	d := openParcels(t, 1, 1000, 50)
	d.run("SET samples = 20")
	allocated := func(items string) float64 {
		var before, after runtime.MemStats
		d.run("ASSUME parcels HAS %s ITEMS", items)
		runtime.ReadMemStats(&before)
		d.rows("SHOW WORKLOAD BY INDEX AFTER 1 DAY")
		runtime.ReadMemStats(&after)
		return float64(after.TotalAlloc - before.TotalAlloc)
	}
	// By the first size, every call examines all the items that it is allowed to.
	if large, vast := allocated("1e8"), allocated("1e15"); vast > 1.2*large {
		t.Errorf("a forecast allocates %v bytes for 1e8 items, and %v for 1e15", large, vast)
	}
}
