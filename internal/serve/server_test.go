package serve

import (
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"
)

type withoutStart struct{ http.Handler }

func (withoutStart) KeepStart() error { return nil }

// startServer has little timeout, and less grace.
func startServer(t *testing.T, handler http.Handler) *Server {
	t.Helper()
	s, err := Listen("127.0.0.1", 0)
	if err != nil {
		t.Fatal(err)
	}
	s.ClientTimeout, s.ShutdownTimeout = 300*time.Millisecond, time.Millisecond
	s.Start(withoutStart{handler}, func(err error) { t.Error(err) })
	t.Cleanup(s.Stop)
	return s
}

func send(t *testing.T, s *Server, text string) net.Conn {
	t.Helper()
	client, err := net.Dial("tcp", s.URL().Host)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { client.Close() })
	if _, err := io.WriteString(client, text); err != nil {
		t.Fatal(err)
	}
	return client
}

const sqlHeaders = "POST /keyql HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nContent-Type: application/sql\r\n"

func TestOnlyAStalledClientRunsOutOfTime(t *testing.T) {
	s := startServer(t, newHandler(t, Options{}))
	for want, client := range map[string]net.Conn{
		"":             send(t, s, sqlHeaders),
		"HTTP/1.1 408": send(t, s, sqlHeaders+"Content-Length: 100\r\n\r\nDROP TABLE songs;"),
		"HTTP/1.1 200": send(t, s, sqlHeaders+"Content-Length: 33\r\n\r\nWAIT '700ms'; SELECT * FROM songs"),
	} {
		if got, err := io.ReadAll(client); err != nil || !strings.HasPrefix(string(got), want) {
			t.Errorf("got %q, %v; want %s", got, err, want)
		}
	}
}

func TestAClientThatDoesNotReadRunsOutOfTime(t *testing.T) {
	failed := make(chan error)
	s := startServer(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		var err error
		for part := make([]byte, 1<<20); err == nil; {
			_, err = w.Write(part)
		}
		failed <- err
	}))
	send(t, s, sqlHeaders+"\r\n")
	if err := <-failed; !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestStopCancelsWhatOutlastsItsGrace(t *testing.T) {
	h, arrived := newHandler(t, Options{}), make(chan struct{})
	s := startServer(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		close(arrived)
		h.ServeHTTP(w, r)
	}))
	client := send(t, s, sqlHeaders+"Content-Length: 9\r\n\r\nWAIT '1h'")
	<-arrived
	s.Stop()
	if got, _ := io.ReadAll(client); !strings.Contains(string(got), `"code":"cancelled"`) {
		t.Errorf("got %q", got)
	}
}
