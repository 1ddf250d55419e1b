package executor_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/keyql/keyql/diag"
)

func TestExpressionsAreRefusedPastTheirLimits(t *testing.T) {
	const megabyte, ofOneRow = 1 << 20, " FROM generate_series(1, 1) AS n"
	session := memoryDB(t).Session()
	for format, most := range map[string]int{
		"SELECT length(repeat('ab', %d))":                      megabyte / 2,
		"SELECT length(repeat('a', %d) || 'b')":                megabyte - 1,
		"SELECT length(lpad('a', %d, 'é'))":                    megabyte / 2,
		"SELECT length(lpad('', %d, repeat('x', 1000)))":       megabyte,
		"SELECT length(replace(repeat('a', %d), 'a', 'four'))": megabyte / 4,
		"SELECT 1 WHERE 'a' LIKE repeat('_', %d)":              1000,
		"SELECT n FROM generate_series(1, %d) AS n LIMIT 1":    10_000_000,
	} {
		if _, err := rowsOf(t, session, fmt.Sprintf(format, most)); err != nil {
			t.Errorf("%s with %d: %v", format, most, err)
		}
		for _, tooMany := range []int{most + 1, 1e17} {
			if _, err := rowsOf(t, session, fmt.Sprintf(format, tooMany)); !errors.Is(err, diag.TooComplex) {
				t.Errorf("%s with %d gave %v, not too_complex", format, tooMany, err)
			}
		}
	}
	for name, statement := range map[string]string{
		"arguments": "SELECT length(pick(" + series(100, "repeat('a', 1000000 + n + %d)", ", ") + "))" + ofOneRow,
		"columns":   "SELECT " + series(100, "repeat('a', 1000000 + n) AS c%d", ", ") + ofOneRow,
	} {
		if _, err := rowsOf(t, session, statement); !errors.Is(err, diag.TooComplex) {
			t.Errorf("100 MB of %s gave %v, not too_complex", name, err)
		}
	}
}

func TestGeneratedRowsStopWhenCancelled(t *testing.T) {
	for _, statement := range []string{
		"SELECT repeat('a', n) FROM generate_series(1, 1000) AS n",
		"SELECT n FROM generate_series(1, 1000) AS n ORDER BY n DESC",
		"SELECT n, COUNT(*) FROM generate_series(1, 1000) AS n GROUP BY n",
		"SELECT DISTINCT ON (n) * FROM generate_series(1, 1000) AS n",
		"SELECT * FROM (SHOW SETTINGS)",
	} {
		ctx, cancel := context.WithCancel(t.Context())
		var results []error
		for _, err := range memoryDB(t).Session().Query(ctx, statement) {
			cancel()
			results = append(results, err)
		}
		cancel()
		if len(results) != 2 || !errors.Is(results[1], diag.Cancelled) {
			t.Errorf("%s gave %v, not one row and then cancelled", statement, results)
		}
	}
}
