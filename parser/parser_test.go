package parser_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/parser"
)

func parse(text string) (*parser.Statement, error) {
	var s parser.Statement
	if err := s.Read(&source.Text{Text: text, Line: 1, Column: 1}, nil); err != nil {
		return nil, err
	}
	_, err := s.Tree()
	return &s, err
}

func TestErrorsPointAtTheCulprit(t *testing.T) {
	for _, c := range []struct {
		text  string
		code  diag.Code
		place string // line:column culprit
		says  string // in the message or the hint
	}{
		{"SELEC * FROM t", diag.Syntax, "1:1 SELEC", "did you mean SELECT?"},
		{"SELECT *\n\tFORM t", diag.Syntax, "2:2 FORM", "did you mean FROM?"},
		{"SELECT tên, FROM t", diag.Syntax, "1:13 FROM", "remove the comma"},
		{"SELECT * FROM", diag.Syntax, "1:14 ", "but found the end"},
		{"SELECT * FROM t WHERE a = '漢字' 5", diag.Syntax, "1:32 5", "but found 5"},
		{"SELECT * FROM t WHERE a = 'x\ny", diag.Syntax, "1:27 '", "never closed"},
		{"SELECT /* a", diag.Syntax, "1:8 /*", "never closed"},
		{"SELECT ‘a’", diag.Syntax, "1:8 ‘", "plain quotes"},
		{"SELECT \x1b", diag.Syntax, "1:8 \x1b", `'\x1b'`},
		{"SELECT é\xe9", diag.Syntax, "1:9 \xe9", "UTF-8"},
		{`SELECT E"\q" FROM t`, diag.Syntax, `1:8 E"\q"`, "not an escape"},
		{"BEGIN; COMMIT", diag.Syntax, "1:8 COMMIT", "one statement at a time"},
		{"", diag.Syntax, "1:1 ", "HELP"},
		{"SET a = 1.2.3", diag.InvalidValue, "1:9 1.2.3", "not a number"},
		{"SET a = 1e999999999999", diag.InvalidValue, "1:9 1e999999999999", "out of range"},
		{"SET a = X'ABC'", diag.InvalidValue, "1:9 X'ABC'", "pairs"},
		{"SET a = ?", diag.InvalidValue, "1:9 ?", "no value was passed"},
	} {
		_, err := parse(c.text)
		if !errors.Is(err, c.code) {
			t.Errorf("%q: got %v, want %s", c.text, err, c.code)
			continue
		}
		e := diag.From(err, diag.IO)
		place := fmt.Sprintf("%d:%d %s", e.Position.Line, e.Position.Column, e.Position.Culprit)
		if place != c.place || !strings.Contains(e.Message+e.Hint, c.says) {
			t.Errorf("%q: got %q, %s (%s); want %q, %s", c.text, place, e.Message, e.Hint, c.place, c.says)
		}
	}
}

func TestShapes(t *testing.T) {
	const where = "SELECT * FROM t WHERE "
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"a = 1 AND b = 'x'", "a=22 /* c */ AND\nb = E'\\n'", true},
		{"a = TRUE", "a = FALSE", true},
		{"a = 1", "a = 1;", true},
		{"a IN (1, 2)", "a IN (3, 4)", true},
		{"a = {'x': 1}", "a = {'y': 2}", true},
		{"a = 1", "a = '1'", false},
		{"a = TRUE", "a = NULL", false},
		{"a IS NULL", "a IS MISSING", false},
		{"a = 1", "A = 1", false},
		{"a[1] = 1", "a[2] = 1", false},
		{"a = {x: 1}", "a = {y: 1}", false},
		{`"a.b" = 1`, "a.b = 1", false},
	} {
		a, errA := parse(where + c.a)
		b, errB := parse(where + c.b)
		if err := errors.Join(errA, errB); err != nil {
			t.Fatal(err)
		}
		if same := string(a.Shape) == string(b.Shape); same != c.same {
			t.Errorf("%s and %s: same shape is %t", c.a, c.b, same)
		}
	}
}

// Each limit is tried at its edge, and far beyond.
func TestLimits(t *testing.T) {
	const where = "DELETE FROM t WHERE "
	nested := func(opening, inner, closing string) func(int) string {
		return func(n int) string { return strings.Repeat(opening, n) + inner + strings.Repeat(closing, n) }
	}
	for _, c := range []struct {
		name, before string
		build        func(n int) string
		most, beyond int
	}{
		{"parentheses", where, nested("(", "a = 1", ")"), 200, 1e6},
		{"NOT", where, nested("NOT ", "a = 1", ""), 200, 1e6},
		{"NOT and parentheses", where, nested("NOT (", "a = 1", ")"), 100, 1e6},
		{"calls", where, nested("size(", "a", ")"), 200, 1e6},
		{"lists", where + "a = ", nested("[", "", "]"), 200, 1e6},
		{"maps", where + "a = ", nested("{a:", "1", "}"), 200, 1e6},
		{"sets", where + "a = ", nested("<<", "1", ">>"), 200, 1e6},
		{"a name", where, nested("a", "", ""), 65535, 1e6},
		{"a quoted name", where + `"`, nested(`""`, `"`, ""), 65535, 1e6},
		{"clauses", "HELP", nested(" a", "", ""), 99_999, 900_000},
		{"tokens", "INSERT INTO t VALUES ([", nested("1,", "1])", ""), 499_995, 1e6},
		{"bytes", "HELP", nested(" ", "", ""), 16<<20 - 4, 17 << 20},
	} {
		if _, err := parse(c.before + c.build(c.most)); err != nil {
			t.Errorf("%s, %d: %v", c.name, c.most, err)
		}
		for _, n := range []int{c.most + 1, c.beyond} {
			_, err := parse(c.before + c.build(n))
			if !errors.Is(err, diag.TooComplex) {
				t.Errorf("%s, %d: got %v, want too_complex", c.name, n, err)
			} else if size := len(fmt.Sprint(*diag.From(err, diag.IO))); size > 1000 {
				t.Errorf("%s, %d: the error has %d bytes", c.name, n, size)
			}
		}
	}
}

func TestWhatIsSideBySideDoesNotNest(t *testing.T) {
	if _, err := parse("DELETE FROM t WHERE " +
		strings.Repeat("NOT (a NOT IN ([1], {b: <<2>>})) AND NOT c IS NOT NULL OR ", 300) + "a = 1"); err != nil {
		t.Error(err)
	}
}

func TestLiteralsDoNotCountAsClauses(t *testing.T) {
	list := strings.Repeat("1,", 51_000) + "1"
	for _, text := range []string{"UPDATE t SET a = [%s]", "UPDATE t ADD a <<%s>>",
		"EXPLAIN REPLACE INTO t VALUES (%s)"} {
		if _, err := parse(fmt.Sprintf(text, list)); err != nil {
			t.Errorf("%s: %v", text, err)
		}
	}
	if _, err := parse("DELETE FROM t WHERE a IN [" + list + "]"); !errors.Is(err, diag.TooComplex) {
		t.Errorf("got %v, want too_complex", err)
	}
}

func TestALongMessageKeepsItsEnds(t *testing.T) {
	s, _ := parse("BEGIN")
	got := diag.From(s.Locate(diag.New(diag.Syntax, "the %s is long", strings.Repeat("é", 1e5))), diag.IO).Message
	if len(got) > 2010 || !strings.HasPrefix(got, "the é") || !strings.HasSuffix(got, "é is long") {
		t.Errorf("got %d bytes: %.50s", len(got), got)
	}
}
