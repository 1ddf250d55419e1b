package access

import (
	"slices"
	"strings"
	"testing"

	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// literals makes conditions, and collects their values.
type literals struct{ args expr.Args }

func (l *literals) test(attribute string, op expr.Op, values ...value.Value) *expr.Condition {
	operands := []expr.Operand{expr.Attribute(attribute)}
	for _, v := range values {
		operands = append(operands, expr.Operand{Form: expr.Literal, Slot: len(l.args)})
		l.args = append(l.args, v)
	}
	return expr.NewTest(op, operands...)
}

func and(terms ...*expr.Condition) *expr.Condition { return expr.Join(expr.And, terms) }
func or(terms ...*expr.Condition) *expr.Condition  { return expr.Join(expr.Or, terms) }

// key returns a key with one partition attribute. The attribute n is a number, and the others are strings.
func key(names ...string) schema.Key {
	k := schema.Key{Partitions: 1}
	for _, name := range names {
		kind := value.KindString
		if name == "n" {
			kind = value.KindNumber
		}
		k.Attributes = append(k.Attributes, schema.Attribute{Name: name, Kind: kind})
	}
	return k
}

// global returns an index that projects every attribute.
func global(name string, attributes ...string) schema.Index {
	return schema.Index{Name: name, Key: key(attributes...), Projection: schema.Projection{All: true}}
}

func tableWith(t *testing.T, indexes ...schema.Index) *schema.Table {
	t.Helper()
	table, err := schema.Build(schema.Definition{Name: "things", Key: key("pk", "sk"), Indexes: indexes})
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func choose(t *testing.T, table *schema.Table, pattern Pattern) Route {
	t.Helper()
	route, err := Choose(table, &pattern)
	if err != nil {
		t.Fatal(err)
	}
	return route
}

// Choose looks at no value, so these conditions need none.
func is(attribute string) *expr.Condition {
	return new(literals).test(attribute, expr.Equal, value.Value{})
}

func above(attribute string) *expr.Condition {
	return new(literals).test(attribute, expr.Greater, value.Value{})
}

func orderBy(attribute string) []Ordering { return []Ordering{{Path: expr.Path{Attribute: attribute}}} }

func TestWhichPathIsChosenAndWhy(t *testing.T) {
	table := tableWith(t,
		schema.Index{Name: "local", Local: true, Key: key("pk", "n")}, schema.Index{Name: "narrow", Key: key("x")},
		global("copy", "pk", "n"), global("g1", "a"), global("g2", "a"), global("sorted", "a", "b"))
	hasN := and(is("pk"), expr.Has("n"))
	for _, c := range []struct {
		pattern       Pattern
		want          string // the method, the index and whether it fetches
		loser, reason string
	}{
		{Pattern{}, "scan", "g1", "no = or IN on its partition key, a"},
		{Pattern{Where: above("pk")}, "scan", "local", "no = or IN on its partition key, pk"},
		{Pattern{Where: or(is("pk"), is("a"))}, "scan", "g1", "no = or IN"},
		{Pattern{Where: and(is("pk"), is("sk"), is("a"), is("b"))}, "get", "sorted", "full key comes first"},
		{Pattern{Where: is("pk")}, "query", "local", "items without n are not in it"},
		{Pattern{Where: and(is("pk"), is("a"))}, "query", "g1", "ties with the table"},
		{Pattern{Where: is("a")}, "query g1", "g2", "whose name comes first"},
		{Pattern{Where: and(is("a"), above("b"))}, "query sorted", "g1", "binds more of the key"},
		{Pattern{Where: and(is("pk"), above("n"))}, "query local", "copy", "a local index comes first"},
		{Pattern{Where: and(is("pk"), above("n")), NeedsAll: true}, "query local fetch", "", "binds more"},
		{Pattern{Where: is("a"), Consistent: true}, "scan", "g1", "cannot be read CONSISTENT"},
		{Pattern{Where: is("x"), Needs: []string{"sk"}}, "query narrow", "", "no = or IN"},
		{Pattern{Where: is("x"), NeedsAll: true}, "scan", "narrow", "does not project every attribute"},
		{Pattern{Where: and(is("x"), is("y"))}, "scan", "narrow", "does not project y"},
		{Pattern{Where: hasN, Order: orderBy("n")}, "query local", "", "gives the rows in their order"},
		{Pattern{Where: hasN, Order: orderBy("n"), NeedsAll: true}, "query", "local", "ties with the table"},
		{Pattern{Where: hasN, Order: orderBy("n"), NeedsAll: true, Limited: true}, "query local fetch", "", "order"},
		{Pattern{Where: is("a"), Index: "sorted"}, "query sorted", "g1", "USING names"},
		{Pattern{Where: is("a"), Primary: true}, "scan", "g1", "USING names"},
	} {
		route := choose(t, table, c.pattern)
		got := strings.TrimSpace(string(route.Method) + " " + route.IndexName())
		if route.Fetch {
			got += " fetch"
		}
		explained := slices.ContainsFunc(route.Rejected, func(r Rejection) bool {
			return r.Index == c.loser && strings.Contains(r.Reason, c.reason)
		})
		if got != c.want || !explained {
			t.Errorf("got %s, rejecting %q; want %s, rejecting %q for %q",
				got, route.Rejected, c.want, c.loser, c.reason)
		}
	}
}

func TestANamedIndexRefusesWhatItCannotDo(t *testing.T) {
	table := tableWith(t, schema.Index{Name: "g", Key: key("a")}, global("new", "a"))
	table.SetStateOf("new", schema.IndexState{Status: schema.Creating})
	for want, pattern := range map[fault.Reason]Pattern{
		fault.IndexNotFound:    {Index: "h"},
		fault.IndexNotActive:   {Index: "new"},
		fault.GlobalConsistent: {Index: "g", Consistent: true},
		fault.NotProjected:     {Index: "g", Needs: []string{"b"}},
	} {
		if _, err := Choose(table, &pattern); !fault.Is(err, want) {
			t.Errorf("%+v: got %v, want reason %d", pattern, err, want)
		}
	}
}

func TestAnIndexThatLeftItemsOutIsUsedOnlyIfNoneCanMatch(t *testing.T) {
	mistyped, missized := schema.IndexState{Mistyped: true}, schema.IndexState{Missized: true}
	unchecked := schema.IndexState{Unchecked: true}
	for _, c := range []struct {
		name  string
		sort  []string
		state schema.IndexState
		where *expr.Condition // besides an equality on the partition key
		used  bool
	}{
		{"sort key may be missing", []string{"b"}, schema.IndexState{}, nil, false},
		{"sort key is the table's", []string{"sk"}, schema.IndexState{}, nil, true},
		{"sort key must exist", []string{"b"}, schema.IndexState{}, expr.Has("b"), true},
		{"NOT is true of a missing one", []string{"b"}, schema.IndexState{}, is("b").Negated(), false},
		{"only one branch needs it", []string{"b"}, schema.IndexState{}, or(is("b"), is("c")), false},
		{"backfilling", nil, schema.IndexState{Status: schema.Creating}, nil, false},
		{"mistyped, any type matches", []string{"b"}, mistyped, expr.Has("b"), false},
		{"mistyped, compared", []string{"b"}, mistyped, above("b"), true},
		{"missized, a range of strings", []string{"b"}, missized, above("b"), false},
		{"missized, a range of numbers", []string{"n"}, missized, above("n"), true},
		{"missized, the whole key", []string{"b"}, missized, is("b"), true},
		{"unchecked, a range of strings", []string{"b"}, unchecked, above("b"), false},
		{"unchecked, a range of numbers", []string{"n"}, unchecked, above("n"), true},
		{"unchecked, the whole key", []string{"b"}, unchecked, is("b"), true},
		{"unchecked, the table's sort key", []string{"sk"}, unchecked, nil, true},
		{"unchecked, a string after a number", []string{"n", "b"}, unchecked, and(above("n"), above("b")), false},
	} {
		table := tableWith(t, global("g", append([]string{"a"}, c.sort...)...))
		table.SetStateOf("g", c.state)
		route := choose(t, table, Pattern{Where: and(is("a"), c.where)})
		if used := route.Index != nil; used != c.used || route.Doubted != (c.state.Unchecked && !c.used) {
			t.Errorf("%s: used is %v, and doubted %v", c.name, used, route.Doubted)
		}
	}
}

func TestOnlyAPromiseThatHoldsOpensASparseIndex(t *testing.T) {
	plain, pattern := tableWith(t, global("g", "a", "b")), Pattern{Where: is("a")}
	together := schema.Promise{KeysTogether: "g"}
	if got, _ := PromiseFor(plain, &pattern); got != together {
		t.Errorf("the promise to make is %v, want %v", got, together)
	}
	for promise, helps := range map[schema.Promise]bool{together: true, {NotNull: "b"}: true, {NotNull: "a"}: false} {
		made, err := plain.WithPromise(promise)
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range []struct {
			name          string
			table         *schema.Table
			used, doubted bool
		}{
			{"made", made, helps, false},
			{"trusted", made.Trusting(promise), helps, false},
			{"untested", made.Doubting(promise), false, helps},
			{"broken", made.Tested(promise, true), false, false},
		} {
			route := choose(t, c.table, pattern)
			if used := route.Index != nil; used != c.used || route.Doubted != c.doubted {
				t.Errorf("%s, %s: used is %v, and doubted %v", promise, c.name, used, route.Doubted)
			}
		}
	}
}

func TestWhenReadingGivesTheOrder(t *testing.T) {
	table := tableWith(t, global("g", "a", "b", "c"))
	b, c := orderBy("b")[0], orderBy("c")[0]
	down := func(o Ordering) Ordering { return Ordering{Path: o.Path, Descending: true} }
	for i, test := range []struct {
		where           *expr.Condition
		order           []Ordering
		sorted, reverse bool
	}{
		{is("a"), []Ordering{b, c}, true, false},
		{is("a"), []Ordering{down(b), down(c)}, true, true},
		{is("a"), []Ordering{b, down(c)}, false, false},
		{is("a"), []Ordering{c}, false, false},
		{and(is("a"), is("b")), []Ordering{b, down(c)}, true, true},
		{or(is("a"), is("a")), []Ordering{b}, false, false},
		{nil, []Ordering{b}, false, false},
	} {
		route := choose(t, table, Pattern{Index: "g", Where: test.where, Order: test.order})
		if route.Sorted != test.sorted || route.Reverse != test.reverse {
			t.Errorf("case %d: sorted is %v, and reverse %v", i, route.Sorted, route.Reverse)
		}
	}
}
