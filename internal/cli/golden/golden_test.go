package golden

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTranscript(t *testing.T) {
	// .mode answers with one fixed word, which keeps these cases about layout.
	for name, c := range map[string]struct{ script, want string }{
		"leading comments":  {"-- one\n\n-- two\n.mode\n\n\n/* three */ .mode", "-- one\n\n-- two\n.mode\ntable\n\n/* three */ .mode\ntable\n"},
		"trailing comments": {"BEGIN; -- mine\n-- yours\nROLLBACK; /* a\nb */ -- last", "BEGIN; -- mine\n<begun>\n-- yours\nROLLBACK; /* a\nb */ -- last\n<undone>"},
		"one line":          {"BEGIN; /* mine */ ROLLBACK; -- yours\n", "BEGIN; /* mine */\n<begun>\nROLLBACK; -- yours\n<undone>"},
		"empty statements":  {"BEGIN; /* mine */ ;;\nROLLBACK", "BEGIN; /* mine */\n<begun>\nROLLBACK\n<undone>"},
		"BOM and CRLF":      {"\ufeff-- one\r\n.mode\r\n.mode\r\n", "-- one\n.mode\ntable\n\n.mode\ntable\n"},
		"the timer":         {".timer on\nBEGIN; ROLLBACK", ".timer on\n\nBEGIN;\ntransaction begun\ntime: … ms\n\nROLLBACK\nrolled back 0 writes\ntime: … ms\n"},
		"quit":              {".quit\n.mode\n", ".quit\n"},
		"an error": {
			".timer\n.mode",
			".timer\nx.sql:1:1: error[syntax]: expected .timer on|off\n    1 | .timer\n      | ^^^^^^\n\n.mode\ntable\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := Transcript(t.Context(), c.script, "x.sql", "")
			want := strings.NewReplacer("<begun>", "transaction begun\n", "<undone>", "rolled back 0 writes\n").
				Replace(c.want)
			if err != nil || got != want {
				t.Errorf("got %v and:\n%s\nwant:\n%s", err, got, want)
			}
		})
	}
}

func TestAnInterruptedUpdateWritesNothing(t *testing.T) {
	dir := t.TempDir()
	script := filepath.Join(dir, "x.sql")
	if err := os.WriteFile(script, []byte("SHOW TABLES;"), 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if Run(ctx, t.Output(), []string{script}, Options{Update: true}) {
		t.Error("the run passed")
	}
	if _, err := os.Stat(filepath.Join(dir, "x.golden")); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("looking for the golden file gave %v", err)
	}
}
