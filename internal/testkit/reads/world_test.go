package reads

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/server"
	"github.com/keyql/keyql/value"
)

var seeds = flag.Uint64("seeds", 2, "how many random tables each property is tried on")

func TestMain(m *testing.M) {
	for name, setting := range map[string]string{
		"AWS_ACCESS_KEY_ID": "dummy", "AWS_SECRET_ACCESS_KEY": "dummy", "AWS_SESSION_TOKEN": "", "AWS_PROFILE": "",
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull, "AWS_EC2_METADATA_DISABLED": "true",
	} {
		os.Setenv(name, setting)
	}
	m.Run()
}

// Only some items have age or team, and many have the same, so the indexes are sparse and full of ties.
const createTable = `CREATE TABLE things (pk NUMBER PARTITION KEY, sk NUMBER SORT KEY,
	LOCAL INDEX by_age (age NUMBER), LOCAL INDEX thin_age (age NUMBER) PROJECTION KEYS_ONLY,
	GLOBAL INDEX by_team (team NUMBER, age NUMBER), GLOBAL INDEX thin_team (team NUMBER) PROJECTION KEYS_ONLY)`

const partitions, partitionSize = 4, 12

// world is a random table, and the test's own copy of its items, in the order of their keys.
type world struct {
	*testing.T
	*rand.Rand
	session *executor.Session
	remote  bool
	items   []value.Item
}

func forEachWorld(t *testing.T, property func(*world)) {
	for seed := range *seeds {
		for _, backEnd := range []string{"embedded", "dynamodb"} {
			t.Run(fmt.Sprintf("seed=%d/%s", seed, backEnd), func(t *testing.T) {
				w := &world{T: t, Rand: rand.New(rand.NewPCG(seed, 0)), remote: backEnd == "dynamodb"}
				w.connect()
				w.fill()
				property(w)
			})
		}
	}
}

func open(t *testing.T, options executor.Options) *executor.DB {
	db, err := executor.Open(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return db
}

func (w *world) connect() {
	db := open(w.T, executor.Options{})
	w.session = db.Session()
	w.must(createTable)
	if w.remote {
		endpoint := httptest.NewServer(server.Handler(db))
		w.Cleanup(endpoint.Close)
		w.session = open(w.T, executor.Options{Endpoint: endpoint.URL}).Session()
	}
}

func (w *world) fill() {
	var literals []string
	for i := range partitions * partitionSize {
		attributes := []value.Attribute{{Name: "pk", Value: whole(i / partitionSize)}, {Name: "sk", Value: whole(i % partitionSize)}}
		for _, a := range []value.Attribute{
			{Name: "age", Value: whole(w.IntN(4))}, {Name: "team", Value: whole(w.IntN(partitions))},
			{Name: "n", Value: w.number()}, {Name: "s", Value: w.text()},
			{Name: "x", Value: pick(w, whole(w.IntN(3)), number("0.25"), w.text(), value.Null(), value.Bool(true))},
		} {
			if w.IntN(8) > 0 {
				attributes = append(attributes, a)
			}
		}
		w.items = append(w.items, value.NewItem(attributes...))
		literals = append(literals, w.items[i].String())
	}
	w.must("REPLACE INTO things VALUES " + strings.Join(literals, ", "))
}

func pick[T any](w *world, choices ...T) T { return choices[w.IntN(len(choices))] }

func whole(n int) value.Value { return value.Int(int64(n)) }

func number(text string) value.Value {
	v, err := value.ParseNumber(text)
	if err != nil {
		panic(err)
	}
	return v
}

// number gives many that are near the limits of a machine word.
func (w *world) number() value.Value {
	digits := pick(w, fmt.Sprint(1+w.IntN(9)), fmt.Sprint(w.IntN(2000)), fmt.Sprint(w.Int64()>>w.IntN(40)), "999999999999999999", "9223372036854775808")
	return number(pick(w, "", "-") + digits + pick(w, "", "", "e-1", "e-3", "e-9", "e-16"))
}

func (w *world) text() value.Value {
	var text string
	for range w.IntN(5) {
		text += pick(w, "a", "a", "b", "É", " ", "%", "_")
	}
	return value.String(text)
}

// route is a way to read the table, with the test's own idea of which items that gives.
type route struct {
	from      string
	partition string // the attributes of its key
	sort      string
}

var routes = []route{
	{"things USING PRIMARY", "pk", "sk"},
	{"things.by_age", "pk", "age"},
	{"things.thin_age FETCH", "pk", "age"},
	{"things.by_team", "team", "age"},
	{"things.thin_team FETCH", "team", ""},
}

// condition is a test of items, as SQL and as Go. Its sql has a %[1]d for a number that differs between runs of one shape.
type condition struct {
	sql   string
	holds func(item value.Item, k int) bool
}

func (w *world) keyCondition(r route) condition {
	in := func(item value.Item, partitions ...int) bool {
		return slices.ContainsFunc(partitions, func(k int) bool { return item.Get(r.partition) == whole(k) })
	}
	choices := []condition{
		{"sk >= %[1]d", func(item value.Item, k int) bool { return value.Compare(item.Get("sk"), whole(k)) >= 0 }},
		{r.partition + " = %[1]d", func(item value.Item, k int) bool { return in(item, k) }},
		{r.partition + " IN (3, %[1]d, 0)", func(item value.Item, k int) bool { return in(item, 3, k, 0) }},
	}
	if r.sort != "" {
		choices = append(choices,
			condition{r.partition + " = %[1]d AND " + r.sort + " > 0", func(item value.Item, k int) bool { return in(item, k) && item.Get(r.sort) != whole(0) }},
			condition{r.partition + " IN (%[1]d, 1) AND " + r.sort + " IN (3, 0, 2)", func(item value.Item, k int) bool {
				return in(item, k, 1) && slices.Contains([]value.Value{whole(0), whole(2), whole(3)}, item.Get(r.sort))
			}})
	}
	return pick(w, choices...)
}

// filtered perhaps adds a filter, which either DynamoDB or keyql has to test.
func (w *world) filtered(c condition) condition {
	filter := pick(w,
		condition{"", func(value.Item, int) bool { return true }},
		condition{" AND x IS NOT MISSING AND s >= 'a'", func(item value.Item, _ int) bool { return !item.Get("x").Missing() && item.Get("s").Text() >= "a" }},
		condition{" AND length(s) > 1", func(item value.Item, _ int) bool { return len([]rune(item.Get("s").Text())) > 1 }})
	return condition{c.sql + filter.sql, func(item value.Item, k int) bool { return c.holds(item, k) && filter.holds(item, k) }}
}

func (w *world) matching(r route, c condition, k int) []value.Item {
	return slices.DeleteFunc(slices.Clone(w.items), func(item value.Item) bool {
		return item.Get(r.partition).Missing() || r.sort != "" && item.Get(r.sort).Missing() || !c.holds(item, k)
	})
}

func (r route) where(c condition, k int) string {
	return " FROM " + r.from + " WHERE " + fmt.Sprintf(c.sql, k)
}

// answer is all that a statement gave.
type answer struct {
	report.Summary
	rows []value.Item
}

func (*answer) Begin(report.Header) error { return nil }
func (*answer) Progress(report.Progress)  {}
func (*answer) Confirm(string) bool       { return true }

func (a *answer) Row(row value.Item) error {
	a.rows = append(a.rows, row)
	return nil
}

func (w *world) try(statement string) (a *answer, err error) {
	a = &answer{}
	a.Summary, err = w.session.Run(w.Context(), &source.Text{Text: statement, Line: 1, Column: 1}, a)
	return a, err
}

func (w *world) must(statement string) *answer {
	w.Helper()
	a, err := w.try(statement)
	if err != nil {
		w.Fatalf("%s\n%v", statement, err)
	}
	return a
}

func (w *world) wantRows(statement string, got, want []value.Item) {
	w.Helper()
	if !slices.Equal(got, want) {
		w.Fatalf("%s\ngot:  %s\nwant: %s", statement, got, want)
	}
}

func sorted(items []value.Item) []value.Item { return slices.Sorted(slices.Values(items)) }
