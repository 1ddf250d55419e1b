//go:build unix

// Package ptytest gives tests a terminal to type on and read from.
package ptytest

import (
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
)

// waitLimit bounds a wait, so that a failing test says what it was waiting for.
const waitLimit = time.Minute

var styleOrMove = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]|\r`)

// Terminal is a pseudo-terminal.
type Terminal struct {
	// Device is the program's end.
	Device *os.File

	t      *testing.T
	user   *os.File
	chunks chan string
	raw    string // everything written so far
	seen   int    // how much of its plain text has been matched
}

// New returns a terminal of the given width, which is closed when the test ends.
func New(t *testing.T, columns uint16) *Terminal {
	t.Helper()
	user, device, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		device.Close()
		user.Close()
	})
	if err := pty.Setsize(user, &pty.Winsize{Rows: 24, Cols: columns}); err != nil {
		t.Fatal(err)
	}
	term := &Terminal{Device: device, t: t, user: user, chunks: make(chan string, 1<<12)}
	go term.read()
	return term
}

func (term *Terminal) read() {
	defer close(term.chunks)
	buffer := make([]byte, 64<<10)
	for {
		n, err := term.user.Read(buffer)
		if err != nil {
			return
		}
		term.chunks <- string(buffer[:n])
	}
}

// Type sends keys to the program.
func (term *Terminal) Type(keys string) {
	term.t.Helper()
	if _, err := term.user.WriteString(keys); err != nil {
		term.t.Fatal(err)
	}
}

// Expect waits for text to be written after what was last expected, and returns
// what came between. Escape sequences and carriage returns are left out.
func (term *Terminal) Expect(text string) (skipped string) {
	term.t.Helper()
	deadline := time.After(waitLimit)
	for open := true; ; {
		unseen := styleOrMove.ReplaceAllString(term.raw, "")[term.seen:]
		if before, _, found := strings.Cut(unseen, text); found {
			term.seen += len(before) + len(text)
			return before
		}
		if !open {
			term.t.Fatalf("waited for %q, but got:\n%s", text, unseen)
		}
		var chunk string
		select {
		case chunk, open = <-term.chunks:
			term.raw += chunk
		case <-deadline:
			open = false
		}
	}
}

// Raw returns all the output that Expect has read, escape sequences included.
func (term *Terminal) Raw() string { return term.raw }
