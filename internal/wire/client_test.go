package wire_test

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/internal/wire"
)

const signature = "AWS4-HMAC-SHA256 Credential=key/20260101/us-east-1/dynamodb/aws4_request, SignedHeaders=host, " +
	"Signature=0"

// client has both doors to one store, which is on the manual clock, with a fixed date and seed.
type client struct {
	handler *wire.Handler
	session *executor.Session
}

func newClient(tb testing.TB, statements ...string) *client {
	tb.Helper()
	db, err := executor.Open(tb.Context(), executor.Options{})
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = db.Close() })
	c := &client{handler: &wire.Handler{Database: wire.NewDatabase(db.Engine())}, session: db.Session()}
	c.handler.Panicked = func(report string) { tb.Log(report) }
	if err := cmp.Or(c.session.Set("clock", "manual"), c.session.Set("now", "2026-01-01T00:00:00Z"), c.session.Set("seed", "0")); err != nil {
		tb.Fatal(err)
	}
	for _, statement := range statements {
		if _, err := c.session.Exec(tb.Context(), statement); err != nil {
			tb.Fatal(err)
		}
	}
	return c
}

// signed returns a request as an SDK would send it. An operation of Streams is named as in Streams.GetRecords.
func signed(operation, body string) *http.Request {
	target := "DynamoDB_20120810." + operation
	if name, ok := strings.CutPrefix(operation, "Streams."); ok {
		target = "DynamoDBStreams_20120810." + name
	}
	request := httptest.NewRequest(http.MethodPost, "http://localhost:8000/", strings.NewReader(body))
	request.Header.Set("Content-Type", "application/x-amz-json-1.0")
	request.Header.Set("X-Amz-Target", target)
	request.Header.Set("Authorization", signature)
	return request
}

// send returns nil if the handler drops the connection.
func (c *client) send(request *http.Request) (reply *httptest.ResponseRecorder) {
	defer func() {
		if cause := recover(); cause != nil && cause != http.ErrAbortHandler { //nolint:errorlint // net/http compares it so too
			panic(cause)
		}
	}()
	recorder := httptest.NewRecorder()
	c.handler.ServeHTTP(recorder, request)
	return recorder
}
