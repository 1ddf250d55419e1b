//go:build unix

package process

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// piped is keyql between two pipes, with one song stored and its row read.
type piped struct {
	*exec.Cmd
	stdin  io.WriteCloser
	stdout io.ReadCloser
	stderr strings.Builder
}

func startPiped(t *testing.T, args ...string) *piped {
	t.Helper()
	p := &piped{Cmd: exec.CommandContext(t.Context(), "keyql", append(args, "--format", "jsonl")...)}
	p.Stderr = &p.stderr
	var err error
	p.stdin, err = p.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	p.stdout, err = p.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := p.Start(); err != nil {
		t.Fatal(err)
	}
	p.send(t, createSongs+"INSERT INTO songs (id) VALUES (1); SELECT * FROM songs;")
	// The answer must come while the input is still open.
	if row, err := bufio.NewReader(p.stdout).ReadString('\n'); row != `{"id":1}`+"\n" {
		t.Fatalf("got %q, %v", row, err)
	}
	return p
}

func (p *piped) send(t *testing.T, text string) {
	t.Helper()
	if _, err := io.WriteString(p.stdin, text); err != nil {
		t.Fatal(err)
	}
}

func TestASignalEndsAScriptThatWaitsForInput(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		db := filepath.Join(t.TempDir(), "music.db")
		p := startPiped(t, "--db", db, "--sync", "never", "--keep-going")
		p.send(t, "DROP TABLE songs")
		if err := p.Process.Signal(signal); err != nil {
			t.Fatal(err)
		}
		checkExit(t, p.Cmd, 1)
		if got := p.stderr.String(); got != "error[cancelled]: interrupted\n" {
			t.Errorf("%v: got %q", signal, got)
		}
		output, err := exec.Command("keyql", "--db", db, "--format", "csv", "-c", "SELECT id FROM songs").
			CombinedOutput()
		if err != nil || string(output) != "id\n1\n" {
			t.Errorf("reopened after %v: got %q, %v", signal, output, err)
		}
	}
}

func TestAClosedPipeEndsTheRunQuietly(t *testing.T) {
	p := startPiped(t)
	p.stdout.Close()
	p.send(t, "SELECT * FROM songs;")
	checkExit(t, p.Cmd, 1)
	if got := p.stderr.String(); got != "" {
		t.Errorf("got %q", got)
	}
}
