package executor_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor"
)

func ExampleSession_ExecScript() {
	ctx := context.Background()
	db, err := executor.Open(ctx, executor.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	result, err := db.Session().ExecScript(ctx, strings.NewReader(`
		CREATE TABLE songs (title STRING PARTITION KEY);
		INSERT INTO songs VALUES ('Rain; or shine');
		INSERT INTO songs SELECT 'Take ' || n AS title FROM generate_series(1, 9) AS n;`))
	fmt.Println(result.Count, result.WriteUnits, err)
	// Output: 10 10 <nil>
}

func TestAScriptStopsAtItsFirstErrorAndLeavesNoTransaction(t *testing.T) {
	for ending, code := range map[string]diag.Code{
		"INSERT INTO songs VALUES (1); INSERT INTO songs VALUES (2);": diag.DuplicateKey,
		"BEGIN; INSERT INTO songs VALUES (2);":                        diag.TransactionInvalid,
		"BEGIN; INSERT INTO songs VALUES (2); INSERT INTO; COMMIT;":   diag.Syntax,
		".tables\nINSERT INTO songs VALUES (2);":                      diag.Unsupported,
	} {
		db, err := executor.Open(t.Context(), executor.Options{})
		if err != nil {
			t.Fatal(err)
		}
		session := db.Session()
		_, err = session.ExecScript(t.Context(),
			strings.NewReader("CREATE TABLE songs (id NUMBER PARTITION KEY); INSERT INTO songs VALUES (1);\n"+ending))
		if !errors.Is(err, code) || diag.From(err, diag.IO).Position.Line != 2 {
			t.Errorf("%s: got %v, want %s on line 2", ending, err, code)
		}
		if left, err := session.Exec(t.Context(), "SELECT * FROM songs"); err != nil || left.Count != 1 {
			t.Errorf("%s: %d items are left, %v", ending, left.Count, err)
		}
		db.Close()
	}
}
