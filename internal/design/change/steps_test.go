package change_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/design/change"
	"github.com/keyql/keyql/internal/model"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

var seeds = flag.Int("seeds", 60, "how many pairs of definitions each property is tried on")

// store is a database in memory, whose clock moves only when it waits.
type store struct {
	*executor.Session
	db *executor.DB
	t  *testing.T
}

func newStore(t *testing.T, script string) store {
	t.Helper()
	db, err := executor.Open(t.Context(), executor.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	s := store{db.Session(), db, t}
	s.must("SET clock = 'manual'; SET samples = 20;" + script)
	return s
}

func (s store) try(script string) (executor.Result, error) {
	return s.ExecScript(s.t.Context(), strings.NewReader(script))
}

func (s store) must(script string) executor.Result {
	s.t.Helper()
	result, err := s.try(script)
	if err != nil {
		s.t.Fatalf("%v, in:\n%s", err, script)
	}
	return result
}

func (s store) rows(query string) (rows []value.Item) {
	s.t.Helper()
	for row, err := range s.Query(s.t.Context(), query) {
		if err != nil {
			s.t.Fatal(err)
		}
		rows = append(rows, row)
	}
	slices.Sort(rows)
	return rows
}

// model has one of the store's tables, under the name that the tests give it.
func (s store) model(name string) *model.Model {
	s.t.Helper()
	described, err := s.db.Engine().Describe(s.t.Context(), name)
	if err != nil {
		s.t.Fatal(err)
	}
	definition := described.Clone()
	definition.Name = "things"
	return &model.Model{Format: model.SQL, Tables: []model.Table{{Definition: definition}}}
}

// diff weighs the change of the table things to what another store has.
func (s store) diff(next store, via change.Tool) (diff *change.Diff, steps string) {
	s.t.Helper()
	diff = change.Compare(s.model("things"), next.model("things"), via)
	evidence, err := s.Evidence(s.t.Context(), diff.Tables(), next.Session)
	if err == nil {
		err = diff.Weigh(s.t.Context(), evidence)
	}
	if err == nil {
		steps, err = diff.Steps()
	}
	if err != nil {
		s.t.Fatal(err)
	}
	return diff, steps
}

func pick(random *rand.Rand, options ...string) string { return options[random.IntN(len(options))] }

// randomTable has the attributes of randomItems. Its indexes may take e for a string or for a number.
func randomTable(random *rand.Rand) string {
	e := pick(random, "e STRING", "e STRING", "e NUMBER")
	text := "CREATE TABLE things (pk STRING, sk STRING, id STRING, a STRING" + pick(random, "", " NOT NULL") +
		", b STRING" + pick(random, "", " NOT NULL") + ", c STRING, d STRING, PRIMARY KEY "
	if random.IntN(8) == 0 {
		text += pick(random, "(id)", "(pk, id)", "(pk, sk), LOCAL INDEX near (pk, a)")
	} else {
		text += "(pk, sk)"
	}
	for _, name := range []string{"one", "two", "three"} {
		if random.IntN(4) > 0 {
			text += ", GLOBAL INDEX " + name + " " +
				pick(random, "(a)", "(a)", "(a, b)", "(b)", "(b, sk)", "(c)", "(c, d)", "(a, "+e+")") +
				pick(random, "", "", " PROJECTION KEYS_ONLY", " PROJECTION INCLUDE (note)")
			if strings.Contains(text[strings.LastIndex(text, "INDEX"):], "(c, d)") {
				text += pick(random, "", " KEYS TOGETHER")
			}
		}
	}
	return text + ")" + pick(random, "", "", " THROUGHPUT (READ 500, WRITE 500)", " THROUGHPUT (READ 900, WRITE 300)") +
		pick(random, "", " WITH (ttl = 'x')", " WITH (ttl = 'y', stream = 'KEYS_ONLY')",
			" WITH (stream = 'NEW_IMAGE')") + ";"
}

func randomItems(random *rand.Rand) string {
	items := make([]string, 40)
	for i := range items {
		items[i] = fmt.Sprintf("{pk: 'p%d', sk: 's%d', id: 'i%[2]d', a: 'v%d', b: 'v%d', note: '%s'%s}",
			i%5, i, i%3, i%4, strings.Repeat("n", random.IntN(2500)), pick(random, "", ", c: 'v1', d: 'v2'"))
	}
	return "INSERT INTO things VALUES " + strings.Join(items, ", ") + ";"
}

func queries() (all []string) {
	for _, from := range []string{"", " USING INDEX one", " USING INDEX two FETCH"} {
		for _, where := range []string{"a = 'v1'", "b = 'v1'", "c = 'v1'", "a = 'v1' AND b > 'v0'", "pk = 'p1'"} {
			for _, columns := range []string{"pk", "note"} {
				all = append(all, "SELECT "+columns+" FROM things"+from+" WHERE "+where)
			}
		}
	}
	return all
}

var repointed = regexp.MustCompile(`^CREATE OR REPLACE PATTERN (\w+) RATE \S+ AS (.*)`)

func TestStepsEndAtNewAndBreakNothing(t *testing.T) {
	var copies, repoints int
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(uint64(seed), 1))
			from, to, items := randomTable(random), randomTable(random), randomItems(random)
			old, next := newStore(t, from+items), newStore(t, to+items)
			if changes := change.Compare(old.model("things"), old.model("things"),
				change.API).Changes(); changes != nil {
				t.Errorf("against itself: %s", changes[0].Summary)
			}
			patterns := map[string]string{}
			for i, query := range queries() {
				_, before := old.try(query)
				if _, after := next.try(query); before == nil && after == nil {
					patterns[fmt.Sprint("p", i)] = query
					old.must(fmt.Sprintf("CREATE PATTERN p%d RATE 1/s AS %s", i, query))
				}
			}
			all := old.rows("SELECT * FROM things CONSISTENT")
			_, steps := old.diff(next, change.API)
			t.Logf("%s\n%s\n%s", from, to, steps)

			old.must("SET backfill_time = '10m'")
			for statement := range strings.SplitSeq(regexp.MustCompile(`(?m)^--.*\n`).ReplaceAllString(steps,
				""), ";\n") {
				old.must(statement)
				if parts := repointed.FindStringSubmatch(statement); parts != nil {
					patterns[parts[1]] = parts[2]
					repoints++
				}
				for _, query := range patterns {
					if _, err := old.try(query); err != nil { // as a scan does, without ALLOW SCAN
						t.Fatalf("after %s\n%s fails: %v", statement, query, err)
					}
				}
			}

			last := "things"
			if strings.Contains(steps, "things_new") {
				last = "things_new"
				copies++
			}
			for _, c := range change.Compare(old.model(last), next.model("things"), change.API).Changes() {
				t.Errorf("still to do: %s %s", c.Index, c.Summary)
			}
			for _, name := range []string{"things", last} {
				if !slices.Equal(old.rows("SELECT * FROM "+name+" CONSISTENT"), all) {
					t.Errorf("%s does not have the items", name)
				}
			}
			for name, query := range patterns {
				if !slices.Contains(queries(), query) {
					t.Errorf("pattern %s is left as %s", name, query)
				}
				old.must(strings.Replace(query, "things", last, 1))
			}
		})
	}
	if *seeds >= 60 && (copies == 0 || repoints == 0) {
		t.Errorf("only %d copies were made, and %d patterns repointed", copies, repoints)
	}
}

func TestOnceIsWhatTheMeterShows(t *testing.T) {
	const keys = "CREATE TABLE things (pk STRING, sk STRING, id STRING, a STRING, c STRING, PRIMARY KEY "
	for seed := range *seeds / 3 {
		random := rand.New(rand.NewPCG(uint64(seed), 2))
		to := keys + pick(random, "(pk, sk)", "(pk, sk)", "(id)", "(pk, sk), LOCAL INDEX near (pk, a)") +
			", GLOBAL INDEX one " + pick(random, "(a)", "(c)", "(c, a)") +
			pick(random, "", " PROJECTION KEYS_ONLY", " PROJECTION INCLUDE (note)") + ");"
		old := newStore(t, keys+"(pk, sk));"+randomItems(random))
		diff, steps := old.diff(newStore(t, to), change.API)
		var once float64
		for _, c := range diff.Changes() {
			once += *c.Once
		}
		spent := old.must(steps)
		metered := capacity.ListPrices.Requests(capacity.Units{Read: spent.ReadUnits, Write: spent.WriteUnits})
		if metered == 0 || math.Abs(once-metered) > 0.05*metered {
			t.Errorf("once is %g, and the meter shows %g, for:\n%s", once, metered, steps)
		}
	}
}

func TestItemsLeftOutAreCountedExactly(t *testing.T) {
	for seed := range *seeds / 3 {
		random := rand.New(rand.NewPCG(uint64(seed), 3))
		script, lacking, unfit := "CREATE TABLE things (id NUMBER PARTITION KEY);", 2, 2
		script += "INSERT INTO things VALUES {id: -1}, {id: -2}, {id: -3, a: 1}, {id: -4, a: ''};"
		for id := range 50 {
			a := pick(random, "", ", a: 'fits'", ", a: 7", ", a: ''", ", a: NULL",
				", a: '"+strings.Repeat("x", 2049)+"'")
			script += fmt.Sprintf("INSERT INTO things VALUES {id: %d%s};", id, a)
			switch a {
			case "":
				lacking++
			case ", a: 'fits'":
			default:
				unfit++
			}
		}
		old := newStore(t, script)
		diff, steps := old.diff(newStore(t,
			"CREATE TABLE things (id NUMBER PARTITION KEY, GLOBAL INDEX one (a STRING))"), change.API)
		wantChange(t, diff, "one", change.Disrupts, fmt.Sprintf("out %d items without", lacking),
			fmt.Sprintf("out %d items whose", unfit))
		old.must(steps)
		if entries := len(old.rows("SELECT id FROM things USING INDEX one")); entries != 54-lacking-unfit {
			t.Errorf("the index has %d entries", entries)
		}
	}
}

// wantChange checks the first change to an index or, for "", to the table.
func wantChange(t *testing.T, diff *change.Diff, index string, risk change.Risk, words ...string) {
	t.Helper()
	at := slices.IndexFunc(diff.Changes(), func(c *change.Change) bool { return c.Index == index })
	c := diff.Changes()[at]
	why := strings.Join(c.Why, " ")
	if c.Risk != risk || slices.ContainsFunc(words, func(w string) bool { return !strings.Contains(why, w) }) {
		t.Errorf("%s is %s, because: %s\nwant %s, with %q", c.Summary, c.Risk, why, risk, words)
	}
}

const (
	keyedByID = "CREATE TABLE things (id STRING PARTITION KEY, a STRING, b STRING"
	threeRows = "INSERT INTO things VALUES {id: '1', a: 'x', b: 'x', at: 1}, {id: '2', a: 'x', " +
		"b: 'y'}, {id: '3', a: 'y'};"
	readsA = "CREATE PATTERN find RATE 100/s AS SELECT * FROM things WHERE a = 'x';"
)

func TestStepsStopAtItemsThatDoNotFit(t *testing.T) {
	for key, code := range map[string]diag.Code{"a": diag.DuplicateKey, "b": diag.KeyMissing} {
		old := newStore(t, keyedByID+");"+threeRows)
		diff, steps := old.diff(newStore(t, "CREATE TABLE things ("+key+" STRING PARTITION KEY)"), change.API)
		wantChange(t, diff, "", change.Rejected, "A copy could not take 1 item")
		if _, err := old.try(steps); err == nil || diag.From(err, diag.IO).Code != code ||
			!strings.Contains(steps, "It will stop") {
			t.Errorf("got %v, want %s, from:\n%s", err, code, steps)
		}
		if left := len(old.rows("SELECT * FROM things")); left != 3 {
			t.Errorf("%d items are left", left)
		}
	}
}

func TestStepsLeaveOffATTLThatWouldDeleteItems(t *testing.T) {
	old := newStore(t, keyedByID+");")
	old.must(fmt.Sprintf("INSERT INTO things VALUES {id: '1', at: %d}", old.db.Engine().Now().Unix()-60))
	diff, steps := old.diff(newStore(t, keyedByID+") WITH (ttl = 'at')"), change.API)
	wantChange(t, diff, "", change.Destroys, "already passed for 1 item")
	old.must(steps)
	if options := old.model("things").Tables[0].Definition.Options; options.TTL != "" {
		t.Errorf("TTL is on after:\n%s", steps)
	}
}

func TestPatternsDecideTheRisk(t *testing.T) {
	const indexed = keyedByID + ", GLOBAL INDEX by_a (a), GLOBAL INDEX by_b (b));" + threeRows + readsA
	for name, c := range map[string]struct {
		next  string
		via   change.Tool
		index string
		risk  change.Risk
		words string
	}{
		"an index in use": {
			keyedByID + ", GLOBAL INDEX by_b (b))", change.API, "by_a", change.Disrupts, "Pattern find scans",
		},
		"an unused index": {
			keyedByID + ", GLOBAL INDEX by_a (a))", change.API, "by_b", change.Safe, "No pattern needs it",
		},
		"a renamed index": {
			keyedByID + ", GLOBAL INDEX other (a), GLOBAL INDEX by_b (b))",
			change.Terraform, "by_a", change.Disrupts, "Pattern find fails or scans until",
		},
		"a refusal stays one": {
			keyedByID + ", GLOBAL INDEX by_a (a), GLOBAL INDEX by_b (b) PROJECTION KEYS_ONLY)",
			change.CloudFormation, "by_b", change.Rejected, "cannot change",
		},
		"a replaced table": {
			"CREATE TABLE things (id STRING PARTITION KEY, b STRING SORT KEY, GLOBAL INDEX by_b (b))",
			change.Terraform, "by_a", change.Disrupts, "made with this change. Pattern find scans",
		},
		"too little capacity": {
			keyedByID + ", GLOBAL INDEX by_a (a), GLOBAL INDEX by_b (b)) THROUGHPUT (READ 5, WRITE 5)",
			change.API, "", change.Disrupts, "is throttled",
		},
	} {
		t.Run(name, func(t *testing.T) {
			diff, _ := newStore(t, indexed).diff(newStore(t, c.next), c.via)
			wantChange(t, diff, c.index, c.risk, c.words)
		})
	}
}

func TestMonthSaysWhatItAssumes(t *testing.T) {
	old := newStore(t, keyedByID+");"+threeRows+"ASSUME things HAS 10000 ITEMS;"+readsA)
	diff, _ := old.diff(newStore(t, keyedByID+", GLOBAL INDEX by_a (a))"), change.API)
	wantChange(t, diff, "by_a", change.Safe, "AND n DISTINCT a")
	if month := *diff.Changes()[0].Month; month >= 0 {
		t.Errorf("an index that ends a scan adds %g a month", month)
	}
}

func TestNamesStayTextInTheSteps(t *testing.T) {
	const hostile = "x\n; DROP TABLE things; --\r\""
	old := newStore(t, keyedByID+");"+threeRows)
	next := old.model("things")
	next.Tables[0].Unmodelled = map[string]string{hostile: "1"}
	key := schema.Key{Attributes: []schema.Attribute{{Name: hostile, Kind: value.KindString}}, Partitions: 1}
	next.Tables[0].Definition.Indexes = []schema.Index{{Name: "odd", Key: key,
		Projection: schema.Projection{All: true}}}
	next.Tables[0].Definition.Options.TTL = hostile + "'"
	steps, err := change.Compare(old.model("things"), next, change.API).Steps()
	if err != nil {
		t.Fatal(err)
	}
	old.must(steps)
	if got := old.model("things").Tables[0].Definition; !got.Indexes[0].Key.Equal(key) ||
		got.Options.TTL != hostile+"'" {
		t.Errorf("the names changed, by:\n%s", steps)
	}
}
