package randomsql_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/internal/testkit/randomsql"
)

func script(seed uint64) []string {
	g := randomsql.New(seed, "things", randomsql.Options{MultiAttributeKeys: true})
	statements := []string{g.CreateTable()}
	for i := range 40 {
		statements = append(append(statements, g.Write()...), g.Select().String())
		if i%10 == 9 {
			statements = append(statements, g.ChangeIndexes())
		}
	}
	return statements
}

func TestTheSeedDecides(t *testing.T) {
	if first := script(1); !slices.Equal(first, script(1)) || slices.Equal(first, script(2)) {
		t.Error("the statements do not follow from the seed")
	}
}

// A generator whose statements were mostly refused would leave its users testing nothing.
func TestMostStatementsSucceed(t *testing.T) {
	total, refused := 0, 0
	for seed := range uint64(20) {
		db, err := executor.Open(t.Context(), executor.Options{})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { db.Close() })
		session := db.Session()
		for _, statement := range script(seed) {
			_, err := session.Exec(t.Context(), statement)
			if errors.Is(err, diag.Syntax) || errors.Is(err, diag.InvalidSchema) || errors.Is(err, diag.TableNotFound) {
				t.Fatalf("%s\n%v", statement, err)
			}
			total++
			if err != nil {
				refused++
			}
		}
	}
	if refused == 0 || refused > total/4 {
		t.Errorf("%d of %d statements were refused", refused, total)
	}
}
