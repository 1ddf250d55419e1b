package parser_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/parser"
)

func FuzzScript(f *testing.F) {
	for _, script := range []string{
		"CREATE TABLE t (a STRING, b VARCHAR(5), PRIMARY KEY (a, b), " +
			"LOCAL INDEX l (c N) PROJECTION INCLUDE (d)) THROUGHPUT (READ 1, WRITE 2);",
		`SELECT a.b[0] AS "c;" FROM t.l WHERE NOT (a IN (1, -2.5e3) OR size(b) <> ?) ` +
			`ORDER BY a DESC LIMIT 1 CONSISTENT`,
		"INSERT INTO t VALUES {a: [X'00', <<'it''s', E'\\n'>>], 'b': NULL}, (TRUE); -- c;\r\n.mode csv\n/* ; " +
			"*/ WAIT 2s",
		"UPDATE t SET a = if_not_exists(a, 0) + 1 REMOVE b ADD c 1 WHERE tên BETWEEN 1 AND 2 RETURNING NEW",
		"SELECT DISTINCT ON (a) *, -a * 2 || m['k'], CASE a WHEN 1 THEN CAST(b AS NUMBER) END FROM (SHOW TABLES) " +
			"WHERE a NOT LIKE 'x' ESCAPE '!' PAGE 2 AFTER {a: 1}",
		"INSERT INTO t (a, b) SELECT group, COUNT(DISTINCT case) FROM generate_series(1, " +
			"9) AS n GROUP BY 1 HAVING SUM(like) > 0 ON CONFLICT DO NOTHING",
		"UPSERT t SET a = [a % 2] ADD b 1 WHERE k = 1 RETURNING MODIFIED NEW *; " +
			"NOT EXISTS (SELECT * FROM t WHERE k = 2)",
		"\ufeffSELEC * FORM t JOIN u; 'open",
	} {
		f.Add(script)
	}
	f.Fuzz(func(t *testing.T, script string) {
		texts, err := split(strings.NewReader(script))
		byBytes, _ := split(iotest.OneByteReader(strings.NewReader(script)))
		if err != nil || !slices.Equal(texts, byBytes) {
			t.Fatalf("whole: %q, %v; by bytes: %q", withPositions(texts), err, withPositions(byBytes))
		}
		for _, text := range texts {
			if !strings.HasPrefix(text.Body(), ".") {
				checkStatement(t, &text)
			}
		}
	})
}

func checkStatement(t *testing.T, text *source.Text) {
	var s parser.Statement
	err := s.Read(text, nil)
	if err == nil {
		for token, _ := grammar.Next(text.Text, 0); token.Kind != 0; token,
			_ = grammar.Next(text.Text, int(token.End)) {
			if token.In(text.Text) == ";" && int(token.End) != len(text.Text) {
				t.Errorf("the scanner passed over a semicolon in %q", text.Text)
			}
		}
		_, err = s.Tree()
	}
	if err == nil {
		return
	}
	e, coded := errors.AsType[*diag.Error](err)
	if !coded || e.Code == diag.IO || e.Position.Line < text.Line || e.Position.Column < 1 ||
		strings.Contains(e.Message+e.Hint, "%!") && !strings.Contains(text.Text, "%") {
		t.Errorf("%q: a poor error: %#v", text.Text, err)
	}
}
