package search_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/keyql/keyql/executor"
)

var seeds = flag.Int("seeds", 3, "how many random workloads to try")

func eachSeed(t *testing.T, test func(*testing.T, *rand.Rand)) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { test(t, rand.New(rand.NewPCG(uint64(seed), 0))) })
	}
}

func one[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

type pattern struct {
	name, statement string
	rate            float64
}

func (p pattern) reads() bool { return strings.HasPrefix(p.statement, "SELECT") }

// application is random tables and patterns, as SQL.
type application struct {
	*rand.Rand
	script   string
	tables   []string
	patterns []pattern
}

func newApplication(r *rand.Rand) *application {
	a := &application{Rand: r, script: "SET horizon = '0 days'; SET allow_scan = TRUE; SET throttle = FALSE;\n"}
	for _, table := range []string{"first", "second"}[:1+r.IntN(2)] {
		a.addTable(table)
	}
	if len(a.tables) > 1 && r.IntN(2) == 0 {
		a.add(10, "(INSERT INTO first VALUES "+a.item(10)+"; INSERT INTO second VALUES "+a.item(10)+")")
	}
	for _, p := range a.patterns {
		a.script += fmt.Sprintf("CREATE PATTERN %s RATE %v/s AS %s;\n", p.name, p.rate, p.statement)
	}
	return a
}

func (a *application) add(rate float64, statement string) {
	a.patterns = append(a.patterns, pattern{fmt.Sprint("p", len(a.patterns)), statement, rate})
}

// addTable makes items with skewed owners, a rare state, a tag that most lack, and a code of two types.
// No two have the same value of at, so an order by it has no ties.
func (a *application) addTable(table string) {
	size, key := one(a.Rand, 10, 300, 2500), "id = 'i' || random_int(1, 240)"
	columns := one(a.Rand, "id STRING PARTITION KEY", "id STRING PARTITION KEY, at NUMBER NOT NULL",
		"id STRING PARTITION KEY, GLOBAL INDEX old (owner STRING)", "kind STRING PARTITION KEY, id STRING SORT KEY")
	if strings.HasPrefix(columns, "kind") {
		key += " AND kind = 'k1'"
	}
	a.tables = append(a.tables, table)
	a.script += fmt.Sprintf(`CREATE TABLE %s (%s);
INSERT INTO %[1]s SELECT 'i' || n AS id, 'o' || zipf(20) AS owner, 'k' || n %% 3 AS kind, n * 7 %% 241 AS at,
  CASE WHEN n %% 16 = 0 THEN 'open' ELSE 'done' END AS state, CASE WHEN n %% 5 = 0 THEN 't' || n %% 4 END AS tag,
  CASE WHEN n %% 11 = 0 THEN 3 ELSE 'c' || n %% 30 END AS code, n %% 9 AS hits, repeat('x', %[3]d) AS body
  FROM generate_series(1, 240) AS n;
`, table, columns, size)

	for range 1 + a.IntN(4) {
		a.add(one(a.Rand, 1., 20, 200), a.read(table, key))
	}
	for range a.IntN(4) {
		a.add(one(a.Rand, 1., 30, 30, 700), one(a.Rand,
			"INSERT INTO "+table+" VALUES "+a.item(size),
			"INSERT INTO "+table+" VALUES "+a.item(size),
			"REPLACE INTO "+table+" VALUES "+a.item(size),
			"UPDATE "+table+" SET state = '"+one(a.Rand, "open", "done")+"' WHERE "+key,
			"UPDATE "+table+" "+one(a.Rand, "SET hits = hits + 1", "REMOVE tag", "SET tag = 't1'")+" WHERE "+key,
			"UPDATE "+table+" SET owner = 'o' || random_int(1, 20) WHERE "+key,
			"UPDATE "+table+" ADD visits 1 WHERE tag = 't2' AND kind = 'k1'",
			"DELETE FROM "+table+" WHERE "+key,
		))
	}
}

func (a *application) item(size int) string {
	return fmt.Sprintf("{id: uuid(), owner: 'o' || zipf(20), kind: 'k' || random_int(0, 2), at: 241 + random(), "+
		"state: %s, hits: 0, body: repeat('x', %d)}",
		one(a.Rand, "'done'", "'open'", "CASE WHEN random() < 0.1 THEN 'open' ELSE 'done' END"), size)
}

func (a *application) read(table, key string) string {
	owner := "owner = 'o' || " + one(a.Rand, "random_int(1, 20)", "zipf(20)")
	where := one(a.Rand, key, owner, owner, owner+" AND state = 'open'", owner+" AND hits > 7", "state = 'open'",
		"owner IN ('o3', 'o9')", "tag = 't' || random_int(0, 3)", "code = 'c' || random_int(0, 29)",
		"kind = 'k' || random_int(0, 2) AND at BETWEEN 40 AND 70")
	return fmt.Sprintf("SELECT %s FROM %s WHERE %s%s%s", one(a.Rand, "*", "id, at", "id, hits, tag", "body"), table, where,
		one(a.Rand, "", "", " ORDER BY at", " ORDER BY at DESC LIMIT 5"), one(a.Rand, "", "", "", "", " CONSISTENT"))
}

var changedPattern = regexp.MustCompile(`(?m)^CREATE OR REPLACE PATTERN (\w+) RATE \S+ AS (.*);$`)

// rewritten returns the patterns as they read after some fixes.
func rewritten(patterns []pattern, designs []design) []pattern {
	patterns = slices.Clone(patterns)
	for _, d := range designs {
		for _, match := range changedPattern.FindAllStringSubmatch(d.fix, -1) {
			patterns[slices.IndexFunc(patterns, func(p pattern) bool { return p.name == match[1] })].statement = match[2]
		}
	}
	return patterns
}

// call makes one call of a pattern, and reports whether it did its work. Equal seeds give equal values.
func (d database) call(p pattern, seed int) (result executor.Result, worked bool) {
	d.Helper()
	statements := []string{p.statement}
	if inner, isTransaction := strings.CutPrefix(p.statement, "("); isTransaction {
		statements = strings.Split("BEGIN; "+strings.TrimSuffix(inner, ")")+"; COMMIT", "; ")
	}
	for _, statement := range statements {
		d.run(fmt.Sprint("SET seed = ", seed))
		var err error
		if result, err = d.session.Exec(d.Context(), statement); err != nil {
			d.Fatalf("%s\n%v", statement, err)
		}
	}
	return result, p.reads() || len(statements) > 1 || result.Count > 0
}

// meter is what some calls have cost, in dollars a month at their patterns' rates.
type meter struct{ dollars, variance float64 }

// measure makes calls of the nth pattern.
func (m *meter) measure(d database, p pattern, n, calls int) {
	const readUnit, writeUnit = 0.125e-6 * 730 * 3600, 0.625e-6 * 730 * 3600
	var count, sum, squares float64
	for call := range calls {
		if result, worked := d.call(p, 1000*(n+1)+call); worked {
			dollars := p.rate * (result.ReadUnits*readUnit + result.WriteUnits*writeUnit)
			count, sum, squares = count+1, sum+dollars, squares+dollars*dollars
		}
	}
	mean := sum / max(1, count)
	m.dollars += mean
	m.variance += max(0, squares/max(1, count)-mean*mean) / max(1, count)
}

func TestFixKeepsEveryRow(t *testing.T) {
	eachSeed(t, func(t *testing.T, r *rand.Rand) {
		a := newApplication(r)
		old, fixed := open(t, a.script), open(t, a.script)
		designs := fixed.designs()
		defer func() {
			if t.Failed() {
				t.Logf("%s\n%+v", a.script, designs)
			}
		}()
		fixed.adopt(designs)
		patterns := rewritten(a.patterns, designs)
		for _, row := range fixed.rows("SHOW WORKLOAD") {
			cause := regexp.MustCompile(text(row, "pattern") + ": it is CONSISTENT")
			excused := func(d design) bool { return cause.MatchString(d.unserved) }
			if text(row, "access") == "scan" && !slices.ContainsFunc(designs, excused) {
				t.Errorf("%s scans", text(row, "pattern"))
			}
		}

		for round := range 3 {
			for i, p := range patterns {
				for call := range 6 {
					seed := 1000*round + 10*i + call + 2
					if p.reads() {
						compare(old, fixed, a.patterns[i].statement, p.statement, seed)
					} else {
						old.call(a.patterns[i], seed)
						fixed.call(p, seed)
					}
				}
			}
		}
		for _, table := range a.tables {
			compare(old, fixed, "SELECT * FROM "+table, "SELECT * FROM "+table, 1)
		}
	})
}

func compare(old, fixed database, was, is string, seed int) {
	old.Helper()
	old.run(fmt.Sprint("SET seed = ", seed))
	fixed.run(fmt.Sprint("SET seed = ", seed))
	if want, got := old.contents(was), fixed.contents(is); !slices.Equal(got, want) {
		old.Fatalf("%s\ngives %d rows, and gave %d:\n%.120s\n%.120s", is, len(got), len(want), got, want)
	}
}

func TestMonthAgreesWithTheMeter(t *testing.T) {
	eachSeed(t, func(t *testing.T, r *rand.Rand) {
		a := newApplication(r)
		d := open(t, a.script+"SET samples = 600;")
		designs, month := d.designs(), 0.0
		for _, chosen := range designs {
			d.run(chosen.fix)
			month += chosen.month
		}

		// A month is priced on today's items, so the reads go first, and the writes are few.
		var m meter
		patterns := rewritten(a.patterns, designs)
		for _, reads := range []bool{true, false} {
			for i, p := range patterns {
				if p.reads() == reads {
					m.measure(d, p, i, map[bool]int{true: 150, false: 30}[reads])
				}
			}
		}
		if chance := 2 * math.Sqrt(m.variance); math.Abs(month-m.dollars) > 0.05*m.dollars+chance {
			t.Errorf("month is $%.2f, and the meter says $%.2f ± %.2f\n%s\n%+v", month, m.dollars, chance, a.script, designs)
		}
	})
}

func TestScriptRuns(t *testing.T) {
	eachSeed(t, func(t *testing.T, r *rand.Rand) {
		a := newApplication(r)
		script := text(open(t, a.script).rows("DESIGN AS SCRIPT")[0], "script")
		if got := len(open(t, script).rows("SHOW WORKLOAD")); got != len(a.patterns) {
			t.Errorf("the script makes %d patterns of %d:\n%s", got, len(a.patterns), script)
		}
	})
}
