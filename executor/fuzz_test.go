package executor_test

import (
	"errors"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/testkit/randomsql"
	"github.com/keyql/keyql/parser"
	"github.com/keyql/keyql/value"
)

// reachesOutside matches what could touch a file, or sleep.
var reachesOutside = regexp.MustCompile(`(?i)^(IMPORT|EXPORT)|(?s:^SET.*(clock|E"))`)

func FuzzStatements(f *testing.F) {
	newGenerator := func() *randomsql.Generator {
		return randomsql.New(3, "things", randomsql.Options{MultiAttributeKeys: true})
	}
	g := newGenerator()
	for range 8 {
		f.Add(strings.Join(append(g.Write(), g.Select().String()), ";"))
	}
	f.Add(g.ChangeIndexes() +
		"; DESCRIBE things; SHOW PARTITIONS ON things LIMIT 1; SHOW COST; SHOW CREATE TABLE things AS JSON")
	f.Add("SET gsi_lag = 2s; DELETE FROM things ALLOW SCAN; WAIT 1s; " +
		"EXPLAIN ANALYZE SELECT * FROM things.ix_1 ALLOW SCAN; ADVISE")
	f.Add("ALTER TABLE things SET THROUGHPUT (READ 1, WRITE 1); CREATE TABLE t (a S PRIMARY KEY, INDEX i (b N)); " +
		"DROP INDEX i; HELP set")
	f.Add("SELECT -n % 3 AS k, COUNT(DISTINCT n), AVG(n / 7), MAX(lpad(n, 3, " +
		"'0') || 'x') FROM generate_series(1, 9) AS n GROUP BY k HAVING SUM(n) > 1 ORDER BY 2 DESC")
	f.Add("SELECT DISTINCT ON (a) *, CASE WHEN a LIKE 'x!%_' ESCAPE '!' THEN [CAST(b AS NUMBER)] ELSE {k: " +
		"m['k']} END FROM (SELECT * FROM things PAGE 3) LIMIT 2")
	f.Add("CREATE TABLE t (a N PRIMARY KEY); INSERT INTO t (a, b) SELECT zipf(5), uuid() FROM generate_series(1, " +
		"5) AS n ON CONFLICT DO NOTHING; SELECT * FROM t PAGE 1 AFTER {a: 1}")
	f.Add("CREATE TABLE t (a N PRIMARY KEY); BEGIN; UPSERT t SET b = coalesce(b, 1) * 2 WHERE a = 1; " +
		"NOT EXISTS (SELECT * FROM t WHERE a = 2); COMMIT; SELECT MIN(items) FROM (SHOW TABLES)")
	f.Fuzz(func(t *testing.T, script string) {
		w := &world{T: t, Generator: newGenerator(), db: memoryDB(t)}
		w.session = w.db.Session()
		w.must("SET clock = 'manual'")
		w.must(w.CreateTable())
		w.stir(4)
		scanner := parser.NewScanner(strings.NewReader(script), "", "")
		for text, err := scanner.Next(); !errors.Is(err, io.EOF); text, err = scanner.Next() {
			if err != nil || reachesOutside.MatchString(text.Body()) {
				t.Skip()
			}
			w.checkSound(text.Body())
		}
		for _, table := range w.must("SHOW TABLES") {
			for _, check := range w.must(`CHECK TABLE "` +
				strings.ReplaceAll(table.Get("table").Text(), `"`, `""`) + `"`) {
				if check.Get("ok") != value.Bool(true) {
					t.Errorf("CHECK TABLE gave %s", check)
				}
			}
		}
	})
}

// checkSound runs any statement, which must give well-formed rows or an error that a user can act on.
func (w *world) checkSound(statement string) {
	rows, err := w.try(statement)
	for _, row := range rows {
		if err := row.Validate(); err != nil {
			w.Errorf("%s gave a malformed row: %v", statement, err)
		}
	}
	if err == nil {
		return
	}
	e, coded := errors.AsType[*diag.Error](err)
	if !coded || e.Code == diag.IO || e.Position.Line < 1 ||
		strings.Contains(e.Message+e.Hint, "%!") && !strings.Contains(statement, "%") {
		w.Errorf("%s gave a poor error: %#v", statement, err)
	}
}
