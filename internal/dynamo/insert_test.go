package dynamo_test

import (
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor"
	keyqlserver "github.com/keyql/keyql/server"
)

// ownServer returns a session on the tables of a keyql server, and another that reaches them as DynamoDB's.
func ownServer(t *testing.T) (owner, remote *server) {
	open := func(options executor.Options) *executor.DB {
		db, err := executor.Open(t.Context(), options)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = db.Close() })
		return db
	}
	db := open(executor.Options{})
	listener := httptest.NewServer(keyqlserver.Handler(db))
	t.Cleanup(listener.Close)
	return &server{T: t, session: db.Session()}, &server{
		T: t, session: open(executor.Options{Endpoint: listener.URL}).Session(),
	}
}

func TestNoInsertOverwritesInAReplacedTable(t *testing.T) {
	const item = `{"id": "1", "sku": "a", "note": "new"}`
	var wide strings.Builder
	for i := range 200 {
		fmt.Fprintf(&wide, "a%d: 1, ", i)
	}
	for _, c := range []struct {
		statements []string
		code       diag.Code
	}{
		{[]string{"INSERT INTO things (id, sku, note) VALUES ('1', 'a', 'new')"}, diag.DuplicateKey},
		{[]string{"INSERT INTO things SELECT * FROM others"}, diag.DuplicateKey},
		{[]string{"IMPORT INTO things FROM " + fileOf(t, item)}, diag.DuplicateKey},
		{[]string{"BEGIN", "INSERT INTO things (id, sku, note) VALUES ('1', 'a', 'new')", "COMMIT"},
			diag.TransactionCancelled},
		{[]string{"INSERT INTO things VALUES {" + wide.String() + "id: '1', sku: 'a'}"}, diag.Remote},
	} {
		owner, remote := ownServer(t)
		owner.must("CREATE TABLE others (id STRING PARTITION KEY)")
		owner.must("IMPORT INTO others FROM " + fileOf(t, item))
		remote.must("CREATE TABLE things (id STRING PARTITION KEY)")
		remote.must("INSERT INTO things VALUES {" + wide.String() + "id: 'wide'}")
		owner.must("DROP TABLE things")
		owner.must("CREATE TABLE things (sku STRING PARTITION KEY, note STRING)")
		owner.must("INSERT INTO things VALUES ('a', 'old')")
		last := len(c.statements) - 1
		for _, statement := range c.statements[:last] {
			remote.must(statement)
		}
		remote.fails(c.statements[last], c.code, "things")
		owner.wantColumn("note", "SELECT * FROM things", "old")
	}
}
