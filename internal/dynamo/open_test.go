package dynamo_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/dynamo"
	"github.com/keyql/keyql/internal/itemjson"
	"github.com/keyql/keyql/internal/schema"
)

func TestWrongCredentials(t *testing.T) {
	s := newServer(t)
	s.answer("ListTables", refuse("UnrecognizedClientException", "The security token is invalid."))
	_, err := dynamo.Open(t.Context(), dynamo.Options{Endpoint: s.url})
	wantError(t, err, diag.Remote, "UnrecognizedClientException: The security token is invalid.")
	s.wantRequests("ListTables", 1)

	_, err = dynamo.Open(t.Context(), dynamo.Options{Endpoint: s.url, Profile: "nobody"})
	wantError(t, err, diag.Remote, "no profile nobody")
}

func TestARightToOneTableIsEnough(t *testing.T) {
	s := newServer(t)
	s.answer("ListTables", refuse("AccessDeniedException", "not allowed"))
	remote, err := dynamo.Open(t.Context(), dynamo.Options{Endpoint: s.url})
	if err != nil {
		t.Fatal(err)
	}
	if want := strings.TrimPrefix(s.url, "http://"); remote.Location() != want {
		t.Errorf("the location is %s, want %s", remote.Location(), want)
	}
}

func TestWrongEndpoint(t *testing.T) {
	defer func(was time.Duration) { *dynamo.OpenTimeout = was }(*dynamo.OpenTimeout)
	released := make(chan struct{})
	for words, handler := range map[string]http.HandlerFunc{
		"HTTP status 404": http.NotFound,
		"cannot read the answer": func(w http.ResponseWriter, _ *http.Request) {
			_, _ = w.Write([]byte("<html>Welcome</html>"))
		},
		"connection refused": nil,
		"within":             func(http.ResponseWriter, *http.Request) { <-released },
	} {
		other := httptest.NewServer(handler)
		if handler == nil {
			other.Close()
		}
		*dynamo.OpenTimeout = time.Minute
		if words == "within" {
			*dynamo.OpenTimeout = 20 * time.Millisecond
		}
		_, err := dynamo.Open(t.Context(), dynamo.Options{Endpoint: other.URL})
		wantError(t, err, diag.Remote, words)
		t.Cleanup(other.Close)
	}
	close(released)
}

// The executor refuses changes too, so this goes to the back end itself. The server fails the test at any write.
func TestReadOnlySendsNoWrite(t *testing.T) {
	s, ctx, usage := newServer(t), t.Context(), &capacity.Usage{}
	s.answer("Scan", `{}`)
	remote, err := dynamo.Open(ctx, dynamo.Options{Endpoint: s.url, ReadOnly: true})
	if err != nil {
		t.Fatal(err)
	}
	table, err := remote.Describe(ctx, "songs")
	if err != nil {
		t.Fatal(err)
	}
	item, err := itemjson.ParseTypedItem(song(1))
	if err != nil {
		t.Fatal(err)
	}
	errs := []error{
		remote.CreateTable(ctx, table), remote.DropTable(ctx, "songs"), remote.DropIndex(ctx, "songs", "by_singer"),
		remote.SetThroughput(ctx, "songs", "", schema.Throughput{Read: 1, Write: 1}),
	}
	_, err = remote.CreateIndex(ctx, "songs", schema.Index{Name: "again", Key: table.Key}, usage)
	errs = append(errs, err)
	for _, mode := range []backend.Mode{backend.SkipFailures, backend.Transaction} {
		for _, verb := range []backend.Verb{backend.Put, backend.Update, backend.Delete} {
			_, err := remote.Write(ctx, &backend.Batch{
				Writes: []backend.Write{{Verb: verb, Table: table, Item: item}}, Mode: mode,
			}, usage)
			errs = append(errs, err)
		}
	}
	for _, replace := range []bool{false, true} {
		rows := func(yield func(backend.Row, error) bool) { yield(backend.Row{Item: item}, nil) }
		_, err := remote.Load(ctx, &backend.Load{Table: table, Rows: rows, Replace: replace}, usage)
		errs = append(errs, err)
	}
	for _, err := range errs {
		wantError(t, err, diag.ReadOnly, "read-only")
	}
}
