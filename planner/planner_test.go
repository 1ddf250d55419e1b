package planner_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/keyrange"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/parser"
	"github.com/keyql/keyql/planner"
)

var indexes = []string{
	"LOCAL INDEX local (l NUMBER)",
	"GLOBAL INDEX global (g STRING, h NUMBER)",
	"GLOBAL INDEX twin (g, h)",
	"GLOBAL INDEX multi ((a NUMBER, b NUMBER), c NUMBER, d NUMBER)",
}

func planOf(table *schema.Table, text string) (plan.Plan, *parser.Statement, error) {
	var s parser.Statement
	if err := s.Read(&source.Text{Text: text}, nil); err != nil {
		return nil, nil, err
	}
	tree, err := s.Tree()
	if err != nil {
		return nil, nil, err
	}
	p, err := planner.Plan(&s, tree,
		planner.Env{Describe: func(string) (*schema.Table, error) { return table, nil }, AllowScan: true})
	return p, &s, err
}

func tableWith(t *testing.T, indexes []string) *schema.Table {
	p, _, err := planOf(nil, "CREATE TABLE t (PRIMARY KEY (p NUMBER, s STRING), "+strings.Join(indexes, ", ")+")")
	if err != nil {
		t.Fatal(err)
	}
	return p.(*plan.CreateTable).Table
}

// reads says what a SELECT reads: its method and index, each key range, and what is left to do.
func reads(t *testing.T, table *schema.Table, rest string) string {
	t.Helper()
	p, statement, err := planOf(table, "SELECT * FROM t WHERE "+rest)
	if err != nil {
		t.Fatal(err)
	}
	selected := p.(*plan.Select)
	s := selected.Access
	args, err := s.Bind(nil, statement.Values)
	if err != nil {
		t.Fatal(err)
	}
	ranges, err := s.Ranges(nil, args)
	if err != nil {
		t.Fatal(err)
	}
	parts := []string{strings.TrimSpace(string(s.Method) + " " + s.IndexName())}
	for _, r := range ranges {
		parts = append(parts, fmt.Sprint(r.Equal)+cut(r.Low, " >=", " >")+cut(r.High, " <", " <="))
	}
	if s.Filter != nil {
		parts = append(parts, "filter")
	}
	if !selected.Sorted {
		parts = append(parts, "sort")
	} else if s.Reverse {
		parts = append(parts, "backwards")
	}
	return strings.Join(parts, "; ")
}

func cut(c keyrange.Cut, before, after string) string {
	if c.Value.Missing() {
		return ""
	}
	return map[keyrange.Edge]string{keyrange.Before: before, keyrange.After: after,
		keyrange.AfterPrefix: " through prefix "}[c.Edge] + c.Value.String()
}

// The property tests show that no plan reads too little. These show that none reads too much.
func TestAPlanReadsOnlyWhatItMust(t *testing.T) {
	backwards := slices.Clone(indexes)
	slices.Reverse(backwards)
	for where, want := range map[string]string{
		"p = 1 AND s = 'a' AND l = 2":                                     "get; [1 'a']; filter",
		"p IN (2, 1, 2.0) AND (s = 'b' OR s = 'a')":                       "get; [1 'a']; [1 'b']; [2 'a']; [2 'b']",
		"p = 1 AND s IN ('a', 'b', 'c') AND s > 'a' AND s < 'c'":          "get; [1 'b']",
		"p = 1 AND s > 'a' AND s >= 'b' AND 'x' > s AND s <= 'y'":         "query; [1] >='b' <'x'",
		"p = 1 AND begins_with(s, 'ab') AND s > 'abc'":                    "query; [1] >'abc' through prefix 'ab'",
		"p = 1 AND begins_with(s, '')":                                    "query; [1]",
		"p = 1 AND s > 'b' AND s < 'a'":                                   "query",
		"p = 1 AND p = 2":                                                 "query",
		"p = 1 AND (l BETWEEN 1 AND 5 OR l BETWEEN 3 AND 7 OR l = 9)":     "query local; [1] >=1 <=7; [1 9]",
		"p = 1 AND s > 'a' OR p = 2":                                      "query; [1] >'a'; [2]",
		"p = 1 AND l > 1 AND s > 'a'":                                     "query; [1] >'a'; filter",
		"p = 1 AND NOT NOT l = 1":                                         "query local; [1 1]",
		"p = 1 AND l <> 1":                                                "query; [1]; filter",
		"g = 'x' AND h < 3":                                               "query global; ['x'] <3",
		"g = 'x' AND h IS NOT MISSING":                                    "query global; ['x']; filter",
		"g = 'x'":                                                         "scan; filter",
		"g = 'x' AND h < 3 CONSISTENT":                                    "scan; filter",
		"a = 1 AND b IN (2, 3) AND c = 4 AND d > 5":                       "query multi; [1 2 4] >5; [1 3 4] >5",
		"a = 1 AND b = 2 AND c > 3 AND d = 4":                             "query multi; [1 2] >3; filter",
		"a = 1 AND c = 3 AND d = 4":                                       "scan; filter",
		"p = 1 ORDER BY s DESC":                                           "query; [1]; backwards",
		"p IN (1, 2) ORDER BY s":                                          "query; [1]; [2]; sort",
		"p IN (1, 2) ORDER BY p DESC, s DESC":                             "query; [1]; [2]; backwards",
		"p IN (1, 2) ORDER BY p, s DESC":                                  "query; [1]; [2]; sort",
		"a = 1 AND b = 2 AND c = 3 AND d > 0 ORDER BY a, d DESC":          "query multi; [1 2 3] >0; backwards",
		"p = 1" + strings.Repeat(" AND (s = 'a' OR l = 2)", 40):           "query; [1]; filter",
		strings.Repeat("(p = 1 OR p = 2 AND s = 'a') AND ", 40) + "x = 1": "query; [1]; [2 'a']; filter",
	} {
		for _, declared := range [][]string{indexes, backwards} {
			if got := reads(t, tableWith(t, declared), where); got != want {
				t.Errorf("%.80s\ngot  %s\nwant %s", where, got, want)
			}
		}
	}
}

func TestAnIndexThatMayLackItemsIsPassedOver(t *testing.T) {
	for _, c := range []struct {
		state       schema.IndexState
		where, want string
	}{
		{schema.IndexState{Status: schema.Creating}, "g = 'x' AND h = 1", "query twin; ['x' 1]"},
		{schema.IndexState{Mistyped: true}, "g = 'x' AND h IS NOT MISSING", "query twin; ['x']; filter"},
		{schema.IndexState{Mistyped: true}, "g = 'x' AND h > 1", "query global; ['x'] >1"},
		{schema.IndexState{Missized: true}, "g = 'x' AND h IS NOT MISSING", "query twin; ['x']; filter"},
		{schema.IndexState{Missized: true}, "g = 'x' AND h = 1", "query global; ['x' 1]"},
	} {
		table := tableWith(t, indexes)
		table.SetStateOf("global", c.state)
		if got := reads(t, table, c.where); got != c.want {
			t.Errorf("%+v, %s: got %s, want %s", c.state, c.where, got, c.want)
		}
	}
}

func TestLimits(t *testing.T) {
	table := tableWith(t, indexes)
	for _, c := range []struct {
		statement, part string // the part is numbered and repeated
		most            int
	}{
		{"SELECT * FROM t WHERE %s", "x = %d AND ", 10_000},
		{"SELECT a%s FROM t", ".b%d", 32},
		{"SELECT %s FROM t", "a%d, ", 1000},
		{"SELECT * FROM t ORDER BY %s", "a%d, ", 1000},
		{"UPDATE t SET %s", "x%d = 1, ", 1000},
		{"CREATE TABLE u (%s)", "a%d NUMBER, ", 1000},
	} {
		for n := c.most; n <= c.most+1; n++ {
			var list strings.Builder
			for i := range n {
				fmt.Fprintf(&list, c.part, i)
			}
			parts := strings.TrimSuffix(strings.TrimSuffix(list.String(), ", "), " AND ")
			_, _, err := planOf(table, fmt.Sprintf(c.statement, strings.Replace(parts, "NUMBER",
				"NUMBER PRIMARY KEY", 1)))
			if n == c.most && err != nil || n > c.most && !errors.Is(err, diag.TooComplex) {
				t.Errorf("%s with %d parts: %v", c.statement, n, err)
			}
		}
	}
}

// Sort attributes share one limit of size, so a long g can have kept out an item whatever its h.
func TestAnUncheckedIndexWithSeveralSortAttributesIsNotTrusted(t *testing.T) {
	for index, want := range map[string]string{
		"GLOBAL INDEX ix (a NUMBER, h NUMBER)":             "query ix",
		"GLOBAL INDEX ix ((a NUMBER), g STRING, h NUMBER)": "scan",
	} {
		table := tableWith(t, []string{index})
		table.SetStateOf(table.Indexes[0].Name, schema.IndexState{Unchecked: true})
		if got := reads(t, table, "a = 1 AND g = 'x' AND h > 0"); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %s, want %s", index, got, want)
		}
	}
}

func TestATableThatCannotBeDescribedIsNotTakenForTheDesign(t *testing.T) {
	var s parser.Statement
	if err := s.Read(&source.Text{Text: "EXPORT design TO 'rows.csv'"}, nil); err != nil {
		t.Fatal(err)
	}
	tree, err := s.Tree()
	if err != nil {
		t.Fatal(err)
	}
	down := func(string) (*schema.Table, error) { return nil, diag.New(diag.Remote, "no answer") }
	if _, err := planner.Plan(&s, tree, planner.Env{Describe: down}); !errors.Is(err, diag.Remote) {
		t.Errorf("got %v, want the failure to describe the table", err)
	}
}
