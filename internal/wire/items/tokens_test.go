package items

import (
	"errors"
	"testing"

	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/internal/wire/api"
)

func TestATransactionInProgressIsNotMadeAgain(t *testing.T) {
	db, err := executor.Open(t.Context(), executor.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	if _, err := db.Session().Exec(t.Context(), "CREATE TABLE things (id NUMBER PRIMARY KEY)"); err != nil {
		t.Fatal(err)
	}
	// Each fails if its item is there, so a success shows that no earlier try has written it.
	requests := map[string]string{
		"ExecuteTransaction": `"TransactStatements":[{"Statement":"INSERT INTO things VALUE {'id': 1}"}]`,
		"TransactWriteItems": `"TransactItems":[{"Put":{"TableName":"things","Item":{"id":{"N":"2"}},` +
			`"ConditionExpression":"attribute_not_exists(id)"}}]`,
	}
	for operation, members := range requests {
		t.Run(operation, func(t *testing.T) {
			body, err := api.ParseBody(`{"ClientRequestToken":"once",` + members + `}`)
			if err != nil {
				t.Fatal(err)
			}
			call := &api.Call{Context: t.Context(), Engine: db.Engine(), Operation: operation, Body: body}
			var service Service
			token, now := readToken(call), db.Engine().Now()
			if _, err := service.tokens.claim(token, now); err != nil { // as a first try does before it writes
				t.Fatal(err)
			}
			answer := func() error {
				task, err := service.Operations()[operation](call)
				if err == nil {
					_, err = task.Run(call, api.Allowance{Actions: 1})
				}
				return err
			}
			for range 2 { // a refusal must not free the token
				err := answer()
				if got, ok := errors.AsType[*api.Error](err); !ok || got.Name != "TransactionInProgressException" {
					t.Fatalf("beside the first try: got %v, want TransactionInProgressException", err)
				}
			}
			service.tokens.settle(token, now, nil)
			if err := answer(); err != nil {
				t.Errorf("after the first try has failed: %v", err)
			}
		})
	}
}
