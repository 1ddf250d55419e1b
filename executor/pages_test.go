package executor_test

import (
	"errors"
	"testing"

	"github.com/keyql/keyql/diag"
)

// A grouping reads the next page while it takes in the last.
func TestGroupingOnTwoGoroutinesTakesEachPageOnce(t *testing.T) {
	w := notes(t)
	w.must("CREATE TABLE large (id NUMBER PARTITION KEY)")
	w.must("INSERT INTO large SELECT n AS id, n % 3 AS rest, lpad('', 2000, " +
		"'x') AS padding FROM generate_series(1, 3000) AS n")
	const grouping = "SELECT rest, COUNT(*) AS n, SUM(id) AS sum FROM large GROUP BY rest ORDER BY rest"
	for range 2 { // the second scan finds its pages kept
		w.wantRows("{'n': 1000, 'rest': 0, 'sum': 1501500} {'n': 1000, 'rest': 1, 'sum': 1499500} {'n': 1000, "+
			"'rest': 2, 'sum': 1500500}", grouping)
	}

	grouped, groupingErr := w.session.Exec(t.Context(), grouping)
	listed, listingErr := w.session.Exec(t.Context(), "SELECT id FROM large")
	if groupingErr != nil || listingErr != nil || grouped.ReadUnits != listed.ReadUnits {
		t.Errorf("the grouping took %v RCU (%v), and a plain scan %v (%v)",
			grouped.ReadUnits, groupingErr, listed.ReadUnits, listingErr)
	}

	grouped, groupingErr = w.session.Exec(t.Context(), "SELECT rest, SUM(1 / (id - 1500)) FROM large GROUP BY rest")
	listed, listingErr = w.session.Exec(t.Context(), "SELECT 1 / (id - 1500) FROM large")
	if !errors.Is(groupingErr, diag.InvalidValue) || !errors.Is(listingErr, diag.InvalidValue) ||
		grouped.ReadUnits != listed.ReadUnits {
		t.Errorf("a grouping that fails took %v RCU (%v), and a plain scan %v (%v)",
			grouped.ReadUnits, groupingErr, listed.ReadUnits, listingErr)
	}
}
