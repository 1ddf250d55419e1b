//go:build unix

package repl

import (
	"strings"
	"testing"
	"time"

	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/term/lineedit"
	"github.com/keyql/keyql/internal/testkit/ptytest"
)

var halfDone = report.Progress{Task: "importing", Done: 50, Total: 100}

func TestProgressBarIsDrawnThenCleared(t *testing.T) {
	screen := ptytest.New(t, 80)
	shell := New(newSession(t), Config{Stdout: t.Output(), Stderr: screen.Device})
	shell.client.started = time.Now().Add(time.Hour)
	shell.client.Progress(report.Progress{Task: "quick work", Done: 1, Total: 2})
	shell.client.started = time.Now().Add(-time.Hour)
	shell.client.Progress(halfDone)
	shell.client.endStatement(statement("IMPORT"), "")
	shell.console.printWarning("done")

	if before := screen.Expect("importing  50%"); strings.Contains(before, "quick work") {
		t.Errorf("quick work got a bar: %q", before)
	}
	if bar := screen.Expect("warning:"); !strings.HasSuffix(bar, strings.Repeat(" ", 40)) {
		t.Errorf("the bar was not wiped: %q", bar)
	}
}

func TestAWaitWithNothingToCountGetsASpinner(t *testing.T) {
	screen := ptytest.New(t, 80)
	shell := New(newSession(t), Config{Stdout: t.Output(), Stderr: screen.Device})
	shell.client.started = time.Now().Add(-time.Hour)
	shell.client.Progress(report.Progress{Task: "dropping the table"})
	shell.console.printWarning("done")
	if shown := screen.Expect("warning:"); !strings.Contains(shown, "dropping the table") ||
		strings.ContainsAny(shown, "01") {
		t.Errorf("got %q, want the task and no count", shown)
	}
}

func TestNoProgressBarWithoutATerminal(t *testing.T) {
	var output strings.Builder
	shell := New(newSession(t), Config{Stdout: &output, Stderr: &output})
	shell.client.started = time.Now().Add(-time.Hour)
	shell.client.Progress(halfDone)
	shell.Finish()
	if output.Len() > 0 {
		t.Errorf("got %q", output.String())
	}
}

func TestConfirm(t *testing.T) {
	screen := ptytest.New(t, 80)
	shell := New(newSession(t), Config{Stdout: screen.Device, Stderr: screen.Device})
	if !shell.client.Confirm("Drop it?") {
		t.Error("a script was refused")
	}
	editor, err := lineedit.New(lineedit.Config{In: screen.Device, Out: screen.Device})
	if err != nil {
		t.Fatal(err)
	}
	defer editor.Close()
	p := &prompt{shell: shell, editor: editor}
	for keys, want := range map[string]bool{"y\r": true, "YES\r": true, "\r": false, "yesterday\r": false, "y\x03": false} {
		answer := make(chan bool)
		go func() { answer <- p.confirm(t.Context(), "Drop it?") }()
		screen.Expect("Drop it? [y/N] ")
		screen.Type(keys)
		screen.Expect("\n")
		if got := <-answer; got != want {
			t.Errorf("%q: got %v, want %v", keys, got, want)
		}
	}
}
