package search_test

import (
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/keyql/keyql/internal/design/search"
)

// orders is a table whose customers have ten orders each, of which one in fifty is open.
const orders = `SET horizon = '0 days';
CREATE TABLE orders (id STRING PARTITION KEY);
INSERT INTO orders SELECT 'i' || n AS id, 'c' || n % 50 AS customer, n AS placed, 'r' || n AS receipt, n % 90 AS total,
  CASE WHEN n % 50 = 0 THEN 'open' ELSE 'sent' END AS status, repeat('x', 1500) AS body
  FROM generate_series(1, 500) AS n;
`

// Patterns on orders.
const (
	place = `CREATE PATTERN place RATE 50/s AS INSERT INTO orders VALUES {id: uuid(), customer: 'c' || random_int(0, 49),
  placed: random_int(1, 500), receipt: uuid(), total: 5, status: 'sent', body: repeat('x', 1500)};
`
	mine    = "CREATE PATTERN mine RATE 100/s AS SELECT * FROM orders WHERE customer = 'c' || random_int(0, 49);\n"
	receipt = "CREATE PATTERN receipt RATE 100/s AS SELECT * FROM orders WHERE receipt = 'r' || random_int(1, 500);\n"
	pay     = "CREATE PATTERN pay RATE 5/s AS UPDATE orders SET paid = TRUE WHERE id = 'i' || random_int(1, 500);\n"
	totals  = "CREATE PATTERN totals RATE 99/s AS SELECT total FROM orders WHERE customer = 'c' || random_int(0, 49);\n"
	waiting = "CREATE PATTERN waiting RATE 2/s AS SELECT id FROM orders WHERE status = 'open' ORDER BY placed;\n"
	latest  = `CREATE PATTERN latest RATE 100/s AS
  SELECT * FROM orders WHERE customer = 'c' || random_int(0, 49) ORDER BY placed DESC LIMIT 1`
)

func TestChoices(t *testing.T) {
	tests := []struct {
		name, script string
		indexes      int
		want         []string // in the definition, the reasons or the fix
	}{
		{"another key in place of an index", orders + place + mine, 0, []string{"the table's key (customer, id)"}},
		{"a key that is drawn afresh", orders + place + receipt, 0, []string{"the table's key (receipt)"}},
		{
			"a key that is assumed unique",
			orders + receipt + "ASSUME orders HAS 9000 ITEMS AND 9000 DISTINCT receipt;",
			0, []string{"the table's key (receipt)"},
		},
		{"a narrow projection", orders + place + pay + totals, 1, []string{"INCLUDE (total)"}},
		{
			"one index for several reads",
			orders + place + pay + totals + strings.Replace(latest, "*", "total", 1),
			1, []string{"totals is a query on global index", "latest is a query on global index", "(customer, placed)"},
		},
		{
			"a sparse index", orders + place + pay + waiting + `
CREATE PATTERN reopen RATE 1/s AS UPDATE orders SET status = 'open' WHERE id = 'i' || random_int(1, 500);
CREATE PATTERN send RATE 1/s AS UPDATE orders SET status = 'sent' WHERE id = 'i50' AND status = 'open';`,
			1, []string{"SET status = 'open', status_open = 1 WHERE", "SET status = 'sent' REMOVE status_open WHERE"},
		},
		{
			"a state that no drawn insert has",
			orders + pay + waiting + strings.Replace(place, "'sent'",
				"CASE WHEN random() < 0.000001 THEN 'open' ELSE 'sent' END", 1),
			1, []string{"CASE WHEN status = 'open' THEN 1 END AS status_open"},
		},
		{
			"no mark that an update might leave wrong", orders + place + waiting + `
CREATE PATTERN settle RATE 1/s AS UPDATE orders SET status = CASE WHEN random() < 0.000001 THEN 'open' ELSE 'sent' END
  WHERE id = 'i' || random_int(1, 500);`,
			1, []string{"by_status"},
		},
		{
			"no mark on a counter", orders + place + `
CREATE PATTERN large RATE 9/s AS SELECT id FROM orders WHERE customer = 'c' || random_int(0, 49) AND total > 100;
CREATE PATTERN add RATE 9/s AS UPDATE orders SET total = total + 1 WHERE id = 'i' || random_int(1, 500);`,
			1, []string{"large is a query on global index by_customer"},
		},
		{
			"a mark on values without names", `
CREATE TABLE jobs (id STRING PARTITION KEY, status STRING);
INSERT INTO jobs SELECT 'i' || n AS id, CASE WHEN n = 7 THEN 'open' ELSE 'done' END AS status
  FROM generate_series(1, 99) AS n;
CREATE PATTERN log RATE 90/s AS INSERT INTO jobs VALUES (uuid(), 'done');
CREATE PATTERN add RATE 1/h AS INSERT INTO jobs VALUES (uuid(), 'open');
CREATE PATTERN finish RATE 1/h AS UPDATE jobs SET status = 'done' WHERE id = 'i7' AND status = 'open';
CREATE PATTERN next RATE 1/s AS SELECT id FROM jobs WHERE status = 'open' LIMIT 1;`,
			1, []string{"(id, status, status_open) VALUES (uuid(), 'open', 1)"},
		},
		{
			"a sharded key",
			orders + pay + strings.Replace(place, "50/s", "1500/s", 1) +
				"CREATE PATTERN feed RATE 5/s AS SELECT id FROM orders WHERE status = 'sent' ORDER BY placed LIMIT 9;",
			1, []string{"status_shard IN (0, 1, 2", "status_shard: random_int(0, "},
		},
		{
			"a hot key of the table", `
CREATE TABLE logs (tenant STRING PARTITION KEY, id STRING SORT KEY);
INSERT INTO logs SELECT 't1' AS tenant, uuid() AS id, n AS at FROM generate_series(1, 200) AS n;
CREATE PATTERN log RATE 1500/s AS INSERT INTO logs VALUES {tenant: 't1', id: uuid(), at: now()};
CREATE PATTERN tail RATE 5/s AS SELECT * FROM logs WHERE tenant = 't1' ORDER BY at DESC LIMIT 10;`,
			1, []string{"PRIMARY KEY (id, tenant)", "tenant_shard IN (0, 1, 2"},
		},
		{
			"a local index for a consistent read",
			orders + strings.Replace(place, "50/s", "1/s", 1) + latest + " CONSISTENT;",
			1, []string{"latest is a query on local index"},
		},
		{
			"a global index for the same read otherwise",
			orders + strings.Replace(place, "50/s", "1/s", 1) + latest + ";",
			1, []string{"latest is a query on global index"},
		},
		{
			"no index that saves less than 2%",
			orders + place + mine + strings.Replace(latest, "100/s", "1/s", 1) + ";",
			0, []string{"latest is a query on the table's key"},
		},
		{
			"a narrower index under the same name",
			orders + "CREATE GLOBAL INDEX theirs ON orders (customer STRING);" + place + pay + totals,
			1, []string{"DROP INDEX theirs ON orders;\nCREATE GLOBAL INDEX theirs", "INCLUDE (total)"},
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			d := open(t, test.script)
			designs := d.designs()
			got := designs[0]
			all := strings.Join([]string{got.definition, got.reasons, got.fix, got.unserved}, "\n")
			isAbsent := func(want string) bool { return !strings.Contains(all, want) }
			if strings.Count(got.definition, " INDEX ") != test.indexes || slices.ContainsFunc(test.want, isAbsent) ||
				got.unserved != "" || got.headroom < 2 {
				t.Fatalf("want a sound design with %d indexes and %q, got headroom %v and\n%s",
					test.indexes, test.want, got.headroom, all)
			}
			d.adopt(designs)
		})
	}
}

func TestTieGoesToThePresentDesign(t *testing.T) {
	wider := "CREATE GLOBAL INDEX theirs ON orders (customer STRING, placed NUMBER) PROJECTION INCLUDE (total) KEYS TOGETHER;"
	if got := open(t, orders+wider+place+pay+totals).designs()[0]; got.fix != "" {
		t.Errorf("a few bytes in each entry are worth\n%s", got.fix)
	}
}

func TestAlternativeHasOtherPartitions(t *testing.T) {
	for script, want := range map[string]string{
		place + mine:         "The best alternative, the key (id) with a global index on (customer)",
		place + pay + totals: "The search found no other partition keys that are as sound.",
	} {
		if got := open(t, orders+script).designs()[0].reasons; !strings.Contains(got, want) {
			t.Errorf("want %q in\n%s", want, got)
		}
	}
}

// Each script gives a reason not to take a key that would otherwise be the cheapest.
func TestUnsafeKeysAreNotChosen(t *testing.T) {
	unsafe := regexp.MustCompile(`PRIMARY KEY \((receipt\)|customer)`)
	const anyone = " WHERE customer = 'c' || random_int(0, 49);"
	for name, script := range map[string]string{
		"unique only by chance":    receipt,
		"repeated among the items": place + receipt + "INSERT INTO orders VALUES {id: 'twin', receipt: 'r1'};",
		"drawn from a range":       receipt + strings.Replace(place, "receipt: uuid()", "receipt: 'n' || zipf(99999)", 1),
		"drawn as a fraction":      receipt + strings.Replace(place, "receipt: uuid()", "receipt: 'n' || random()", 1),
		"assumed to repeat":        place + receipt + "ASSUME orders HAS 9000 ITEMS AND 8000 DISTINCT receipt;",
		"absent from an item":      place + mine + "INSERT INTO orders VALUES {id: 'stray'};",
		"of another type":          place + mine + "INSERT INTO orders VALUES {id: 'stray', customer: 7};",
		"empty":                    place + mine + "INSERT INTO orders VALUES {id: 'stray', customer: ''};",
		"absent from a write":      place + mine + "CREATE PATTERN p RATE 1/h AS INSERT INTO orders VALUES {id: uuid()};",
		"updated":                  place + mine + "CREATE PATTERN p RATE 1/day AS UPDATE orders SET customer = 'c1'" + anyone,
		"replaced": place + mine +
			"CREATE PATTERN p RATE 1/h AS REPLACE INTO orders VALUES {id: 'i1', customer: 'c' || random_int(0, 49)};",
		"needed to pass over repeats": mine + strings.Replace(place, "};", "} ON CONFLICT DO NOTHING;", 1),
		"unknown to a write by key":   place + mine + pay,
	} {
		t.Run(name, func(t *testing.T) {
			if got := open(t, orders+script).designs()[0]; unsafe.MatchString(got.definition) {
				t.Errorf("the key is unsafe:\n%s", got.definition)
			}
		})
	}
}

func TestRebuildLosesNothing(t *testing.T) {
	const options = "THROUGHPUT (READ 5, WRITE 5) WITH (ttl = 'expires', stream = 'NEW_IMAGE', tags = {team: 'a''b'}, " +
		"deletion_protection = TRUE)"
	script := strings.Replace(orders, "KEY);", "KEY) "+options+"; SET throttle = FALSE;", 1)
	d := open(t, script+place+mine+"SET throttle = TRUE;")
	items := func() []string {
		d.run("SET throttle = FALSE;")
		defer d.run("SET throttle = TRUE;")
		return d.contents("SELECT * FROM orders ALLOW SCAN")
	}
	kept := func() string {
		_, with, _ := strings.Cut(d.rows("SHOW CREATE TABLE orders")[0].String(), "WITH")
		return with
	}
	wantItems, wantOptions, designs := items(), kept(), d.designs()
	if !strings.Contains(designs[0].fix, "DROP TABLE") || !strings.Contains(wantOptions, "team") {
		t.Fatalf("want a rebuild of a table with tags, got %s and\n%s", wantOptions, designs[0].fix)
	}
	d.adopt(designs)
	if got := items(); !slices.Equal(got, wantItems) || kept() != wantOptions {
		t.Errorf("%d items of %d are left, with %s in place of %s", len(got), len(wantItems), kept(), wantOptions)
	}
}

func TestTooLittleToDesignFrom(t *testing.T) {
	for script, want := range map[string]string{
		orders: "CREATE PATTERN",
		"CREATE TABLE orders (id STRING PARTITION KEY);" + place + mine: "INSERT or IMPORT",
	} {
		got := open(t, script).designs()[0]
		if got.definition+got.fix != "" || got.month != 0 || !strings.Contains(got.reasons, want) {
			t.Errorf("want only a message with %q, got %+v", want, got)
		}
	}
}

func TestContradictionsAreUnserved(t *testing.T) {
	for script, want := range map[string]string{
		pay + latest + " CONSISTENT;": "pattern pay needs it to be id",
		"CREATE PATTERN p RATE 1/s AS SELECT id FROM orders WHERE total > zipf(5)": "a lookup needs = or IN",
		"CREATE PATTERN p RATE 900/s AS UPDATE orders ADD total 1 WHERE id = 'i1'": "the partition 'i1'",
	} {
		got := open(t, orders+script).designs()[0]
		if !strings.Contains(got.unserved, want) || !strings.HasPrefix(got.reasons, "No design is sound") {
			t.Errorf("want %q, got %+v", want, got)
		}
	}
}

func TestNamesAndValuesStayText(t *testing.T) {
	const awkward = "\n; DROP TABLE bystander; --"
	script := strings.NewReplacer(
		"orders", `"my-orders"`, "customer", `"cus""tomer`+awkward+`"`, "status", `"sta'tus`+awkward+`"`,
		"'open'", "'op''en"+awkward+"'", "PATTERN ", `PATTERN "`+awkward, " RATE", `" RATE`,
	).Replace(orders + place + mine + waiting + strings.NewReplacer("place ", "rush ", "50/s", "1/s",
		"'sent'", "pick('open', 'sent')").Replace(place))
	const bystander = "CREATE TABLE bystander (id STRING PARTITION KEY);\n"
	d := open(t, bystander+script)
	fresh := open(t, bystander+text(d.rows("DESIGN AS SCRIPT")[0], "script"))
	designs := d.designs()
	if !strings.Contains(designs[0].fix, "IMPORT INTO") || !strings.Contains(designs[0].reasons, "sparse") {
		t.Fatalf("want a rebuild with a sparse index, got %+v", designs[0])
	}
	d.adopt(designs)
	for _, db := range []database{d, fresh} {
		if tables, patterns := len(db.rows("SHOW TABLES")), len(db.rows("SHOW WORKLOAD")); tables != 2 || patterns != 4 {
			t.Errorf("there are %d tables and %d patterns, want 2 and 4", tables, patterns)
		}
	}
}

// overlappingReads has so many ways to share indexes that only a close bound gets through them.
func overlappingReads() string {
	script := `CREATE TABLE t (id STRING PARTITION KEY);
INSERT INTO t SELECT 'i' || n AS id, random_int(1, 9) AS a, random_int(1, 9) AS b, random_int(1, 9) AS c,
  random_int(1, 9) AS d, n AS at, n % 77 AS x, repeat('x', 600) AS body FROM generate_series(1, 500) AS n;
ASSUME t HAS 5000000 ITEMS; SET horizon = '0 days'; SET samples = 20;
CREATE PATTERN touch RATE 20/s AS UPDATE t SET at = random_int(1, 500) WHERE id = 'i' || random_int(1, 500);
`
	for i, tested := range []string{"a b", "a b c", "b c d", "a c d", "a d", "b d", "c", "a b d", "c d"} {
		where := strings.ReplaceAll(tested, " ", " = random_int(1, 9) AND ") + " = random_int(1, 9)"
		script += fmt.Sprintf("CREATE PATTERN p%d RATE 5/s AS SELECT %s FROM t WHERE %s%s LIMIT 10;\n",
			i, []string{"x", "*", "id"}[i%3], where, []string{"", " ORDER BY at"}[i%2])
	}
	return script
}

func TestASearchSaysIfItWasCutShort(t *testing.T) {
	d := open(t, overlappingReads())
	whole := d.designs()[0]
	search.StopAfter(t, 1)
	cut := d.designs()[0]
	if strings.Contains(whole.reasons, "cut short") || !strings.Contains(cut.reasons, "cut short") {
		t.Errorf("want only the second to say that it was cut short:\n%s\n\n%s", whole.reasons, cut.reasons)
	}
	if cut.unserved != "" || 1.02*cut.month < whole.month {
		t.Errorf("want a sound design that does not beat $%v, got %+v", whole.month, cut)
	}
}

func TestReasonsTellWhatAnExpertWouldQuestion(t *testing.T) {
	const sorts, findsNone, readsMany = "reads every match and sorts", "finds none of the items", "items in one call"
	const read = "CREATE PATTERN p RATE 1/s AS SELECT id FROM orders WHERE "
	for name, c := range map[string]struct{ script, want string }{
		"a plain read":         {place + mine, ""},
		"an order by key":      {place + pay + latest, ""},
		"an order by no key":   {place + read + "customer = 'c1' ORDER BY total", sorts},
		"a misspelt attribute": {read + "custmer = 'c1'", findsNone},
		"another type":         {read + "customer = 1", findsNone},
		"too few keys":         {place + read + "customer = 'c1'; SET horizon = '365 days'", readsMany},
	} {
		t.Run(name, func(t *testing.T) {
			reasons := open(t, orders+c.script).designs()[0].reasons
			for _, remark := range []string{sorts, findsNone, readsMany} {
				if strings.Contains(reasons, remark) != (remark == c.want) {
					t.Errorf("got\n%s\nwant only the remark %q", reasons, c.want)
				}
			}
		})
	}
}

func TestADearerDesignSaysWhatIsWrongWithThePresentOne(t *testing.T) {
	chosen := open(t, orders+place+pay+strings.Replace(mine, "100/s", "1/day", 1)).designs()[0]
	if want := "The present design costs less, but mine scans"; !strings.Contains(chosen.reasons, want) {
		t.Errorf("got\n%s\nwant %q", chosen.reasons, want)
	}
}

func TestAScanIsSharedAmongAllKeys(t *testing.T) {
	row := open(t, orders+mine).rows("SHOW WORKLOAD BY INDEX")[0]
	if share := number(row, "hot_share"); share != 0.002 {
		t.Errorf("one of 500 like keys has a share of %v", share)
	}
}

func TestTablesThatSharePatternsGetTheSameDesignsOnAnyNumberOfCores(t *testing.T) {
	script := "SET clock = 'manual';"
	for _, table := range []string{"orders", "refunds"} {
		script += strings.ReplaceAll(`CREATE TABLE $t (id STRING PARTITION KEY);
			INSERT INTO $t SELECT uuid() AS id, 'c' || zipf(50) AS customer, now() AS placed FROM generate_series(1, 300) AS n;
			ASSUME $t HAS 100000 ITEMS;
			CREATE PATTERN my_$t RATE 20/s AS SELECT * FROM $t
				WHERE customer = 'c' || zipf(50) AND random_int(1, size(customer)) > 1 ORDER BY placed LIMIT 5;`, "$t", table)
	}
	d := open(t, script+`CREATE PATTERN both RATE 5/s AS (
		INSERT INTO orders VALUES {id: uuid(), customer: 'c' || zipf(50), placed: now()};
		INSERT INTO refunds VALUES {id: uuid(), customer: 'c' || zipf(50), placed: now()});`)

	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	alone := d.designs()
	runtime.GOMAXPROCS(4)
	if together := d.designs(); len(alone) != 2 || !slices.Equal(alone, together) {
		t.Errorf("one core gave\n%v\nand four\n%v", alone, together)
	}
}
