package serve

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/internal/wire"
)

const createSongs = "CREATE TABLE songs (id NUMBER PARTITION KEY);"

func newHandler(t *testing.T, options Options) *Handler {
	t.Helper()
	db, err := executor.Open(t.Context(), executor.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	if _, err := db.Session().Exec(t.Context(), createSongs); err != nil {
		t.Fatal(err)
	}
	return NewHandler(db, options)
}

func answer(h http.Handler, r *http.Request) *httptest.ResponseRecorder {
	reply := httptest.NewRecorder()
	h.ServeHTTP(reply, r)
	return reply
}

func sqlRequest(script string) *http.Request {
	r := httptest.NewRequest(http.MethodPost, "/keyql", strings.NewReader(script))
	r.Header.Set("Content-Type", "application/sql")
	return r
}

func getItemRequest(body io.Reader) *http.Request {
	r := httptest.NewRequest(http.MethodPost, "/", body)
	r.Header.Set("Content-Type", "application/x-amz-json-1.0")
	r.Header.Set("X-Amz-Target", "DynamoDB_20120810.GetItem")
	r.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=a, SignedHeaders=b, Signature=c")
	return r
}

func TestHosts(t *testing.T) {
	h := newHandler(t, Options{Host: "devbox"})
	status := func(local, host string) int {
		r := sqlRequest("SHOW TABLES")
		r.Host = host
		return answer(
			h,
			r.WithContext(
				context.WithValue(t.Context(), http.LocalAddrContextKey, &net.TCPAddr{IP: net.ParseIP(local)}),
			),
		).Code
	}
	for host, want := range map[string]int{
		"localhost": 200, "LOCALHOST.:80": 200, "db.localhost:1": 200, "127.0.0.1:8000": 200, "[::1]:8000": 200, "devbox:8000": 200,
		"example.com": 403, "localhost.example.com": 403, "127.0.0.1.example.com:8000": 403, "notlocalhost": 403, "192.0.2.1": 403,
	} {
		if v4, v6 := status("127.0.0.1", host), status("::1", host); v4 != want || v6 != want {
			t.Errorf("%s: got %d and %d, want %d", host, v4, v6, want)
		}
	}
	if got := status("192.0.2.1", "dynamodb:8000"); got != 200 {
		t.Errorf("off loopback: got %d", got)
	}
}

func TestWebPages(t *testing.T) {
	const page = "https://app.example"
	origin, err := ParseOrigin("https://App.example:443/index.html")
	if err != nil {
		t.Fatal(err)
	}
	closed, open := newHandler(t, Options{}), newHandler(t, Options{Origins: []string{origin}})
	for _, c := range []struct {
		handler              http.Handler
		method, header, text string
		status               int
		allowed              string
	}{
		{closed, "POST", "Sec-Fetch-Mode", "cors", 200, ""}, // as Node's fetch sends
		{closed, "POST", "Origin", page, 403, ""},
		{closed, "OPTIONS", "Origin", page, 403, ""},
		{closed, "POST", "Sec-Fetch-Site", "cross-site", 403, ""},
		{open, "POST", "Origin", "null", 403, ""},
		{open, "POST", "Origin", page + ".net", 403, ""},
		{open, "POST", "Origin", page, 200, page},
		{open, "OPTIONS", "Origin", page, 200, page},
	} {
		r := sqlRequest("SHOW TABLES")
		r.Method = c.method
		r.Header.Set(c.header, c.text)
		reply := answer(c.handler, r)
		if allowed := reply.Header().Get("Access-Control-Allow-Origin"); reply.Code != c.status ||
			allowed != c.allowed {
			t.Errorf("%s with %s: %s: got %d, allowing %q", c.method, c.header, c.text, reply.Code, allowed)
		}
	}
}

func TestTheLogHasOnePrintableLineForARequest(t *testing.T) {
	var log strings.Builder
	h := newHandler(t, Options{Log: true, Stderr: &log})
	answer(h, getItemRequest(strings.NewReader(`{"TableName":"songs","Key":{"id":{"N":"1"}}}`)))
	h.logCall(wire.Entry{Operation: "Query", Table: "a\x1b[2J\n b", Outcome: "ok"})
	if want := `^GetItem songs - ok 0.5 RCU 0 WCU \S+s\nQuery [!-~]+ - ok 0 RCU 0 WCU 0s\n$`; !regexp.MustCompile(want).
		MatchString(log.String()) {
		t.Errorf("got %q", log.String())
	}
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func TestAPanicFailsOneRequest(t *testing.T) {
	var stderr strings.Builder
	h := newHandler(t, Options{Stderr: &stderr})
	reply := answer(h, getItemRequest(readerFunc(func([]byte) (int, error) { panic("out of tea") })))
	if reply.Code != http.StatusInternalServerError || !strings.Contains(stderr.String(), "out of tea\ngoroutine") {
		t.Errorf("got %d and %q", reply.Code, &stderr)
	}
	wantRows(t, h, "SELECT * FROM songs", "")
}

func TestLargeBodiesTakeTurnsAndSmallOnesPass(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const clients = 10
		h := newHandler(t, Options{})
		admitted, goOn, done := make(chan struct{}, clients), make(chan struct{}), make(chan int)
		for range clients {
			start := `{"TableName":"songs","Key":{"id":{"N":"1"}}}` + strings.Repeat(" ", 4*smallBody)
			body := io.MultiReader(strings.NewReader(start), readerFunc(func([]byte) (int, error) {
				admitted <- struct{}{}
				<-goOn
				return 0, io.EOF
			}))
			go func() { done <- answer(h, getItemRequest(body)).Code }()
		}
		synctest.Wait()
		if got, want := len(admitted), bodyMemoryLimit/wire.MaxBody; got != want {
			t.Errorf("%d bodies of unknown length are being read, want %d", got, want)
		}
		wantRows(t, h, "SELECT * FROM songs", "")
		close(goOn)
		for range clients {
			if status := <-done; status != http.StatusOK {
				t.Errorf("got %d", status)
			}
		}
	})
}

func TestABodyOverTheLimitIsRefused(t *testing.T) {
	r := sqlRequest("SHOW TABLES")
	r.ContentLength = wire.MaxBody + 1
	if got := answer(newHandler(t, Options{}), r).Code; got != http.StatusRequestEntityTooLarge {
		t.Errorf("got %d", got)
	}
}
