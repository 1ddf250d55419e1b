package cost_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/design/cost"
	"github.com/keyql/keyql/internal/design/forecast"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/workload"
	"github.com/keyql/keyql/value"
)

var seeds = flag.Int("seeds", 12, "how many random tables to try")

// world is a database with a random table of skewed items, and another with the same keys.
type world struct {
	*testing.T
	*rand.Rand
	db      *executor.DB
	session *executor.Session
	items   int
	next    int // a sort key that no item has
}

func newWorld(t *testing.T, seed int) *world {
	db, err := executor.Open(t.Context(), executor.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	w := &world{T: t, Rand: rand.New(rand.NewPCG(uint64(seed), 0)), db: db, session: db.Session()}
	w.items = 50 + w.IntN(400)
	w.next = w.items

	w.must("SET seed = %d", seed)
	w.must("SET allow_scan = TRUE")
	w.must("CREATE TABLE things (p STRING PARTITION KEY, s NUMBER SORT KEY, k STRING, n NUMBER NOT NULL, "+
		"LOCAL INDEX by_n (n) PROJECTION %s)", w.projection())
	w.must("CREATE TABLE others LIKE things")
	// Some tables take several pages, and some items several blocks.
	w.must(`INSERT INTO things SELECT 'p' || zipf(6) AS p, i AS s, 'k' || zipf(9) AS k, random_int(1, 60) AS n,
		CASE WHEN i %% 7 = 0 THEN 'r' || i %% 2 END AS rare, repeat('x', zipf(%d) * 40) AS pad
		FROM generate_series(1, %d) AS i`, one(w, 3, 60, 1500), w.items)
	w.must("INSERT INTO others SELECT p, s, n FROM things")
	return w
}

func one[T any](w *world, choices ...T) T { return choices[w.IntN(len(choices))] }

func (w *world) must(format string, args ...any) executor.Result {
	w.Helper()
	result, err := w.session.Exec(w.Context(), fmt.Sprintf(format, args...))
	if err != nil {
		w.Fatalf(format+"\n%v", append(args, err)...)
	}
	return result
}

func (w *world) rows(statement string) (rows []value.Item) {
	w.Helper()
	for row, err := range w.session.Query(w.Context(), statement) {
		if err != nil {
			w.Fatalf("%s\n%v", statement, err)
		}
		rows = append(rows, row)
	}
	return rows
}

func (w *world) projection() string {
	return one(w, "ALL", "KEYS_ONLY", "INCLUDE (k, n)", "INCLUDE (pad)")
}

func (w *world) globalIndexes() []string {
	return []string{
		"by_k ON things (k" + one(w, "", ", n", ", n, s") + ") PROJECTION " + w.projection(),
		"by_rare ON things (rare STRING, s) PROJECTION " + w.projection(),
	}
}

func (w *world) condition() string {
	lookup := one(
		w,
		"p = 'p1'",
		"p = 'p5'",
		"p = 'none'",
		"p IN ('p1', 'p2', 'p6', 'none')",
		"k = 'k1'",
		"k IN ('k2', 'k7')",
		"rare = 'r1'",
		"p = 'p1' AND s IN (1, 2, 3, 4, 5, 6, 7, 8)",
		"(p = 'p2' OR p = 'p3' AND s < 30)",
		"n < 20",
	)
	return lookup + one(
		w,
		"",
		"",
		" AND n > 30",
		" AND n = 7",
		" AND s BETWEEN 10 AND 90",
		" AND k <> 'k1'",
		" AND size(pad) > 100",
	)
}

func (w *world) read(indexes bool) string {
	from, where, consistent := "things", w.condition(), one(w, "", " CONSISTENT")
	if indexes && w.IntN(3) == 0 {
		from, consistent = from+" USING INDEX "+one(w, "by_n", "by_k", "by_rare")+" FETCH", ""
	}
	return fmt.Sprintf("SELECT %s FROM %s WHERE %s%s%s%s", one(w, "*", "s, n", "k", "COUNT(*)"), from, where,
		one(w, "", "", " ORDER BY n DESC", " ORDER BY s"), one(w, "", " LIMIT 1", " LIMIT 7", " LIMIT 150"), consistent)
}

// write returns a statement that does its work, as a pattern's calls are taken to.
func (w *world) write() string {
	item := one(w, w.rows("SELECT p, s FROM things")...)
	key := fmt.Sprintf("p = %s AND s = %s", item.Get("p"), item.Get("s"))
	w.next++
	rest := fmt.Sprintf("k: 'k%d', n: %d, pad: repeat('y', %d)}", w.IntN(3), w.IntN(3), one(w, 1, 1100, 5000))
	change := one(w, "SET k = 'k3'", "SET n = n + 1", "REMOVE rare", "SET rare = 'r0', note = 'a'", "ADD hits 1",
		"SET pad = repeat('z', 2000)", "SET label = p || '#' || n")
	return one(w,
		fmt.Sprintf("INSERT INTO things VALUES {p: 'p1', s: %d, %s", w.next, rest),
		fmt.Sprintf("REPLACE INTO things VALUES {p: %s, s: %s, %s", item.Get("p"), item.Get("s"), rest),
		fmt.Sprintf("REPLACE INTO things VALUES {p: 'p2', s: %d, %s, {p: 'p3', s: %[1]d, %s", w.next, rest),
		fmt.Sprintf("UPSERT things SET n = 5, k = 'k1' WHERE p = 'p1' AND s = %d", w.next),
		"UPSERT things "+change+" WHERE "+key,
		"UPDATE things "+change+" WHERE "+key,
		"UPDATE things "+change+" WHERE "+one(w, "k = 'k4'", "p = 'p2' AND n > 40", "rare = 'r1'", "n % 9 = 0"),
		"DELETE FROM things WHERE "+key,
		"DELETE FROM things WHERE "+one(w, "k = 'k8'", "p = 'p4' AND n < 9"),
		"REPLACE INTO others SELECT * FROM things WHERE p = 'p3' AND s < 60",
	)
}

// metered runs a statement, and returns the units that it took of each table and index.
func (w *world) metered(statement string) map[string]capacity.Units {
	w.must("RESET CAPACITY")
	w.must("%s", statement)
	return unitsByIndex(w.rows("SHOW CAPACITY"))
}

func unitsByIndex(rows []value.Item) map[string]capacity.Units {
	units := map[string]capacity.Units{}
	for _, row := range rows {
		var u capacity.Units
		_, _ = fmt.Sscan(row.Get("rcu").Text()+" "+row.Get("wcu").Text(), &u.Read, &u.Write)
		if u != (capacity.Units{}) {
			units[row.Get("table").Text()+"."+row.Get("index").Text()] = u
		}
	}
	return units
}

// wantNear allows for the four digits that are shown, and for a block on each full page, whose end rests on the
// order of ties. The items that a local index fetches help to fill its pages.
func (w *world) wantNear(statement string, got, want map[string]capacity.Units) {
	w.Helper()
	const pageUnits = 128
	read := 0.0
	for _, units := range want {
		read += units.Read
	}
	near := func(a, b, slack float64) bool { return math.Abs(a-b) <= max(0.001*b, slack) }
	for _, units := range []map[string]capacity.Units{got, want} {
		for name := range units {
			a, b := got[name], want[name]
			if !near(a.Read, b.Read, math.Floor(read/pageUnits)) || !near(a.Write, b.Write, 0) {
				definition := w.rows("SHOW CREATE TABLE things")[0].Get("definition").Text()
				w.Fatalf("%s\npriced:  %v\nmetered: %v\n%s", statement, got, want, definition)
			}
		}
	}
}

func TestAPatternCostsWhatTheMeterSays(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			w := newWorld(t, seed)
			for _, index := range w.globalIndexes() {
				w.must("CREATE INDEX %s", index)
			}
			for i := range 60 {
				statement := w.read(true)
				if i%3 == 0 {
					statement = w.write()
				}
				w.must("CREATE OR REPLACE PATTERN once RATE 1/s AS %s", statement)
				priced := unitsByIndex(w.rows("SHOW WORKLOAD BY INDEX"))
				w.wantNear(statement, priced, w.metered(statement))
			}
		})
	}
}

func TestADefinitionCostsTheSameBeforeItIsBuilt(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			w, twin := newWorld(t, seed), newWorld(t, seed)
			for _, index := range w.globalIndexes() {
				twin.must("CREATE INDEX %s", index)
			}
			unbuilt := cost.NewModel(twin.table().Definition, cost.Exactly(w.sample()))
			for i := range unbuilt.Table.Indexes {
				ix := &unbuilt.Table.Indexes[i]
				sizes, _ := twin.db.Engine().Sizes(t.Context(), "things")
				if got, want := unbuilt.Size(ix), sizes[ix.Name]; got != (cost.Size{Items: float64(want.Items), Bytes: float64(want.Bytes)}) {
					t.Errorf("%s would hold %v, and does hold %v", ix.Name, got, want)
				}
			}
			for range 30 {
				statement := w.read(false)
				w.must("%s", statement)
				w.wantNear(statement, w.priceRecorded(unbuilt, statement), twin.metered(statement))
			}
		})
	}
}

func (w *world) table() *schema.Table {
	table, err := w.db.Engine().Describe(w.Context(), "things")
	if err != nil {
		w.Fatal(err)
	}
	return table
}

func (w *world) sample() *cost.Sample {
	sample, _, err := forecast.Read(w.Context(), w.db.Engine(), w.table(), &capacity.Usage{})
	if err != nil {
		w.Fatal(err)
	}
	return sample
}

// priceRecorded prices a statement that has been run, from the record of it.
func (w *world) priceRecorded(model *cost.Model, statement string) map[string]capacity.Units {
	for _, record := range w.db.Engine().Workload.Records() {
		at := slices.IndexFunc(
			record.Samples,
			func(s workload.Sample) bool { return strings.TrimSpace(s.Text) == statement },
		)
		if at < 0 {
			continue
		}
		record.Samples = record.Samples[at : at+1]
		bill, err := model.Price(w.Context(), record.Pattern())
		if err != nil {
			w.Fatal(err)
		}
		units := map[string]capacity.Units{}
		for _, charge := range bill.Charges {
			units["things."+charge.Index] = capacity.Units{Read: units["things."+charge.Index].Read + charge.Read}
		}
		return units
	}
	w.Fatalf("%s was not recorded", statement)
	return nil
}
