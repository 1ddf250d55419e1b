package serve

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/keyql/keyql/diag"
)

func wantRows(t *testing.T, h http.Handler, script, want string) {
	t.Helper()
	if reply := answer(h, sqlRequest(script)); reply.Code != http.StatusOK || reply.Body.String() != want {
		t.Errorf("%s: got %d %q, want %q", script, reply.Code, reply.Body, want)
	}
}

func wantError(t *testing.T, h http.Handler, r *http.Request, code diag.Code) {
	t.Helper()
	reply := answer(h, r)
	var got map[string]string
	err := json.Unmarshal(reply.Body.Bytes(), &got)
	if err != nil || reply.Code != http.StatusBadRequest || got["code"] != string(code) || got["message"] == "" ||
		got["hint"] == "" {
		t.Errorf("got %d %.200s, want %s", reply.Code, reply.Body, code)
	}
}

func TestStatementsAnswerWithJSONLinesAndKeepTheirSettings(t *testing.T) {
	h := newHandler(t, Options{})
	wantRows(
		t,
		h,
		"INSERT INTO songs VALUES {id: 1, n: 1}; SELECT id FROM songs; SELECT n FROM songs",
		"{\"id\":1}\n{\"n\":1}\n",
	)
	wantError(t, h, sqlRequest("SELECT * FROM songs; SELECT id FROM songs WHERE n = 1"), diag.ScanRequired)
	wantRows(t, h, "SET allow_scan = TRUE", "")
	wantRows(t, h, "SELECT id FROM songs WHERE n = 1", "{\"id\":1}\n")
}

func TestStatementsNeedTheirContentType(t *testing.T) {
	r := sqlRequest("DROP TABLE songs")
	r.Header.Set("Content-Type", "text/plain")
	wantError(t, newHandler(t, Options{}), r, diag.Unsupported)
}

func TestATransactionEndsWithItsCall(t *testing.T) {
	h := newHandler(t, Options{})
	wantError(t, h, sqlRequest("BEGIN; INSERT INTO songs VALUES (1)"), diag.TransactionInvalid)
	wantRows(t, h, "INSERT INTO songs VALUES (2)", "")
	wantError(
		t,
		h,
		sqlRequest("BEGIN; INSERT INTO songs VALUES (3); INSERT INTO sogns VALUES (3); COMMIT"),
		diag.TableNotFound,
	)
	wantRows(t, h, "BEGIN; INSERT INTO songs VALUES (4); COMMIT", "")
	wantRows(t, h, "SELECT * FROM songs WHERE id IN (1, 2, 3, 4) ORDER BY id", "{\"id\":2}\n{\"id\":4}\n")
}

func TestConcurrentCallsKeepTheirTransactionsApart(t *testing.T) {
	h := newHandler(t, Options{})
	var calls sync.WaitGroup
	for id := range 50 {
		calls.Go(func() { wantRows(t, h, fmt.Sprintf("BEGIN; INSERT INTO songs VALUES (%d); COMMIT", id), "") })
		calls.Go(
			func() { wantError(t, h, sqlRequest("BEGIN; INSERT INTO songs VALUES (-1)"), diag.TransactionInvalid) },
		)
	}
	calls.Wait()
	wantRows(t, h, "SELECT COUNT(*) FROM songs", "{\"count\":50}\n")
}

func TestNoStatementReachesAFile(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("in.jsonl", []byte(`{"id": 1}`), 0o600); err != nil {
		t.Fatal(err)
	}
	h := newHandler(t, Options{})
	for _, script := range []string{"IMPORT INTO songs FROM 'in.jsonl'", "IMPORT MODEL FROM 'in.jsonl'", "EXPORT songs TO 'out.csv'", "EXPORT DESIGN TO 'out.html'", "-- first\n.read in.jsonl"} {
		wantError(t, h, sqlRequest(script), diag.Unsupported)
	}
	wantRows(t, h, "SELECT * FROM songs", "")
	if files, _ := os.ReadDir("."); len(files) != 1 {
		t.Errorf("the folder holds %v", files)
	}
}

func TestAReplyIsBounded(t *testing.T) {
	const itemSize = 300_000
	h := newHandler(t, Options{})
	wantRows(t, h, "INSERT INTO songs VALUES {id: 1, words: '"+strings.Repeat("x", itemSize)+"'}", "")
	wantError(t, h, sqlRequest(strings.Repeat("SELECT * FROM songs;", maxReply/itemSize+2)), diag.TooComplex)
}
