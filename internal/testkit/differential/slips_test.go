package differential

import (
	"errors"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor"
)

func TestASlipIsRefusedOnBothBackEnds(t *testing.T) {
	p := newPair(t)
	p.must(
		"CREATE TABLE notes (id NUMBER PARTITION KEY, state STRING)",
		"INSERT INTO notes VALUES {id: 1, state: 'keep'}, {id: 2, pinned: TRUE}",
	)
	for _, scope := range []string{
		`state <> "keep" ALLOW SCAN`, "id = 1 AND stat <> 'keep'", "id = 2 AND pined <> TRUE", "Pinned <> TRUE ALLOW SCAN",
		"id = 1 AND state <> 1", "id = 1 AND 1 = 1", "id = 1 AND state <> NULL",
	} {
		for _, side := range []*executor.Session{p.embedded, p.remote} {
			if _, err := side.Exec(t.Context(), "DELETE FROM notes WHERE "+scope); !errors.Is(err, diag.InvalidExpression) {
				t.Errorf("%s: got %v, not invalid_expression", scope, err)
			}
		}
	}
	p.must("UPDATE notes SET n = 1 WHERE id = 1 AND pinned <> TRUE AND archived <> TRUE", "SELECT * FROM notes ORDER BY id")
}
