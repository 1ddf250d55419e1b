package source_test

import (
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/source"
)

func TestPositionWithAnyLineEnd(t *testing.T) {
	want := diag.Position{Line: 3, Column: 6, Before: "FROM ", Culprit: "songs", After: " s"}
	for _, end := range []string{"\n", "\r\n", "\r"} {
		lines := []string{"-- all", "SELECT *", "FROM songs s", "LIMIT 1"}
		text := source.Text{Text: strings.Join(lines, end), Line: 1, Column: 1}
		start := strings.Index(text.Text, "songs")
		if got := text.Position(start, start+len("songs")); got != want {
			t.Errorf("lines that end in %q: got %+v, want %+v", end, got, want)
		}
	}
}
