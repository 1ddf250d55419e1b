package contract

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
)

// Rows are read and checked by two goroutines, which must not change which fault is named.
func TestAnImportNamesItsEarliestFault(t *testing.T) {
	t.Chdir(t.TempDir())
	const keyless, malformed = `{"album": "a"}`, `{"album": `
	for _, c := range []struct {
		faults map[int]string
		line   int
		code   diag.Code
	}{
		{map[int]string{700: keyless, 701: malformed}, 700, diag.KeyMissing},
		{map[int]string{512: keyless, 513: keyless, 20_000: malformed}, 512, diag.KeyMissing},
		{map[int]string{700: malformed + "}", 701: keyless}, 700, diag.Import},
		{map[int]string{20_000: keyless}, 20_000, diag.KeyMissing},
	} {
		var file strings.Builder
		for line := 1; line <= 20_000; line++ {
			row, faulty := c.faults[line]
			if !faulty {
				row = fmt.Sprintf(`{"album": "b", "track": %d}`, line)
			}
			file.WriteString(row + "\n")
		}
		if err := os.WriteFile("songs.jsonl", []byte(file.String()), 0o600); err != nil {
			t.Fatal(err)
		}
		s := open(t, songs...)
		got := s.refuses("IMPORT INTO songs FROM 'songs.jsonl'", c.code).Message
		if want := fmt.Sprintf("songs.jsonl:%d:", c.line); !strings.HasPrefix(got, want) {
			t.Errorf("got %q, want it to start with %s", got, want)
		}
		s.shows("SHOW TABLES", "items", "1")
	}
}
