//go:build unix

package process

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
)

// served is keyql serve, once it listens.
type served struct {
	*exec.Cmd
	url    string
	stdout strings.Builder
	stderr *bufio.Reader
}

func startServer(t *testing.T, args ...string) *served {
	t.Helper()
	s := &served{
		Cmd: exec.CommandContext(
			t.Context(),
			"keyql",
			append([]string{"serve", "--port", "0", "--format", "jsonl"}, args...)...),
	}
	s.Stdout = &s.stdout
	stderr, err := s.StderrPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := s.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Wait() })
	s.stderr = bufio.NewReader(stderr)
	line, _ := s.stderr.ReadString('\n')
	if _, err := fmt.Sscanf(line, "listening on %s", &s.url); err != nil ||
		!strings.HasPrefix(s.url, "http://127.0.0.1:") {
		t.Fatalf("got %q", line)
	}
	return s
}

func (s *served) signal(t *testing.T, signal os.Signal) {
	t.Helper()
	if err := s.Process.Signal(signal); err != nil {
		t.Error(err)
	}
}

func succeeds(request *http.Request) bool {
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return false
	}
	defer reply.Body.Close()
	_, err = io.Copy(io.Discard, reply.Body)
	return err == nil && reply.StatusCode == http.StatusOK
}

func putItem(url, table, item string) bool {
	request, _ := http.NewRequest(http.MethodPost, url, strings.NewReader(`{"TableName":"`+table+`","Item":`+item+`}`))
	request.Header.Set("Content-Type", "application/x-amz-json-1.0")
	request.Header.Set("X-Amz-Target", "DynamoDB_20120810.PutItem")
	request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=a, SignedHeaders=b, Signature=c")
	return succeeds(request)
}

func TestAKilledServerKeepsEveryWriteThatItAcknowledged(t *testing.T) {
	for _, when := range []string{"always", "never"} {
		db := newCrashDB(t)
		s := startServer(t, "--db", string(db), "--sync", when)
		var total atomic.Int32
		var writers sync.WaitGroup
		acknowledged := make([]int, 4)
		for w := range acknowledged {
			writers.Go(func() {
				for putItem(s.url, "versions", fmt.Sprintf(`{"kind":{"S":"%d"},"id":{"N":"%d"}}`, w, acknowledged[w])) {
					acknowledged[w]++
					if total.Add(1) == 100 {
						s.signal(t, syscall.SIGKILL)
					}
				}
			})
		}
		writers.Wait()
		if total.Load() < 100 {
			t.Fatalf("only %d writes succeeded", total.Load())
		}
		checkExit(t, s.Cmd, -1)
		for w, want := range acknowledged {
			if got := db.count(t, fmt.Sprintf("WHERE kind = '%d' AND id < %d", w, want)); got != want {
				t.Errorf("--sync %s: %d of %d writes are left", when, got, want)
			}
		}
	}
}

func TestASignalLetsARequestFinishBeforeFinally(t *testing.T) {
	for _, signal := range []os.Signal{syscall.SIGTERM, os.Interrupt} {
		s := startServer(t, "-c", createSongs, "--finally", "SELECT * FROM songs")
		// The server asks for the body once the request is under way.
		ctx := httptrace.WithClientTrace(
			t.Context(),
			&httptrace.ClientTrace{Got100Continue: func() { s.signal(t, signal) }},
		)
		request, _ := http.NewRequestWithContext(
			ctx,
			http.MethodPost,
			s.url+"/keyql",
			strings.NewReader("WAIT '200ms'; INSERT INTO songs (id) VALUES (1)"),
		)
		request.Header.Set("Content-Type", "application/sql")
		request.Header.Set("Expect", "100-continue")
		if !succeeds(request) {
			t.Errorf("%v: the request failed", signal)
		}
		checkExit(t, s.Cmd, 0)
		if got := s.stdout.String(); got != `{"id":1}`+"\n" {
			t.Errorf("%v: --finally printed %q", signal, got)
		}
	}
}

func TestSignalsReachTheCommand(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGINT} {
		s := startServer(t, "--", "sh", "-c", "trap 'exit 7' TERM INT; echo ready >&2; while sleep 0.05; do :; done")
		if line, _ := s.stderr.ReadString('\n'); line != "ready\n" {
			t.Fatalf("got %q", line)
		}
		s.signal(t, signal)
		checkExit(t, s.Cmd, 7)
	}
}

func TestABusyPortIsOneLineAndRunsNothing(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	_, port, _ := net.SplitHostPort(taken.Addr().String())
	cmd := exec.CommandContext(t.Context(), "keyql", "serve", "--port", port, "-c", createSongs)
	output, _ := cmd.CombinedOutput()
	want := "error[io]: cannot listen on 127.0.0.1:" + port + ": the port is in use; choose another with --port\n"
	if string(output) != want || cmd.ProcessState.ExitCode() != 1 {
		t.Errorf("got %v and %q", cmd.ProcessState, output)
	}
}

func TestThePromptSharesTheLiveStoreAndOutlivesCtrlC(t *testing.T) {
	s := launch{
		args:    []string{"serve", "--port", "0", "-i", "--format", "jsonl", "-c", createSongs},
		columns: 120,
	}.start(t)
	url := regexp.MustCompile(`http://\S+`).FindString(s.greeting)
	s.Type("DROP" + ctrlC)
	s.Expect("^C\nkeyql> ")
	s.Type("SHOW TABLES; WAIT '1h';\r")
	s.Expect(`{"table":"songs"`)
	s.Type(ctrlC)
	s.Expect("error[cancelled]")
	s.Expect("keyql> ")
	if !putItem(url, "songs", `{"id":{"N":"7"}}`) {
		t.Fatalf("%s does not answer", url)
	}
	s.check("SELECT * FROM songs;", `{"id":7}`)
	s.Type(ctrlD)
	checkExit(t, s.cmd, 0)
}

func TestTheLogLeavesTheTypedLineWhole(t *testing.T) {
	s := launch{
		args:    []string{"serve", "--port", "0", "--log", "-i", "--format", "jsonl", "-c", createSongs},
		columns: 120,
	}.start(t)
	url := regexp.MustCompile(`http://\S+`).FindString(s.greeting)
	s.Type("SELECT id FROM")
	s.Expect("SELECT id FROM")
	if !putItem(url, "songs", `{"id":{"N":"1"}}`) {
		t.Fatal("the put failed")
	}
	s.Expect("PutItem songs - ok")
	if below := s.Expect("SELECT id FROM"); !strings.HasSuffix(below, "\nkeyql> ") {
		t.Errorf("got %q before the typed text, want a prompt on a new line", below)
	}
	s.check(" songs;", `{"id":1}`)
}
