package lineedit

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

// translate returns what readline is sent, with each edit spelled out in braces.
func translate(k *keyReader) string {
	var sent strings.Builder
	buffer := make([]byte, 16)
	for {
		n, err := k.Read(buffer)
		switch {
		case err != nil:
			return sent.String()
		case buffer[0] == editMark:
			change := <-k.edits
			fmt.Fprintf(&sent, "{%s%s}", string(change.insert), strings.Repeat("<del>", change.remove))
		default:
			sent.Write(buffer[:n])
		}
	}
}

func TestKeys(t *testing.T) {
	for name, c := range map[string]struct{ typed, want string }{
		"text":                  {"Việt\t日本\r", "Việt\t日本\r"},
		"Home and End":          {"\x1b[1~\x1b[4~\x1bOH\x1b[F", "\x01\x05\x01\x05"},
		"a word left":           {"\x1b[1;5D", "\x1bb"},
		"Ctrl-Space":            {"a\x00b", "ab"},
		"a typed edit mark":     {"a\x1fb", "ab"},
		"Delete":                {"\x1b[3~", "{<del>}"},
		"an unknown key":        {"a\x1b[15;2~b", "ab"},
		"Esc, then other keys":  {"\x1bx\x1b\x1b[A", "x\x10"},
		"a paste":               {"\x1b[200~a\tb\r\nc\n\nd\x1b[201~\t", "{a\tb}\r{c}\r{}\r{d}\t"},
		"controls in a paste":   {"\x1b[200~a\x03\x1b[31mb\x1b[201~", "{ab}"},
		"a paste that was lost": {"\x1b[200~DROP TABLE t;\r", ""},
	} {
		t.Run(name, func(t *testing.T) {
			// One byte at a time splits every sequence and character across reads.
			keys := newKeyReader(iotest.OneByteReader(strings.NewReader(c.typed)))
			if got := translate(keys); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestDropForgetsTheRestOfAPaste(t *testing.T) {
	keys := newKeyReader(strings.NewReader("a\x1b[200~b\rc\x1b[201~d"))
	if _, err := keys.Read(make([]byte, 16)); err != nil {
		t.Fatal(err)
	}
	keys.drop()
	if got := translate(keys); got != "" {
		t.Errorf("still got %q", got)
	}
}

func TestMenu(t *testing.T) {
	choices, shown := menu([]rune("so"), []string{"ngs", strings.Repeat("x", 17)}, 20)
	if len(choices) != 1 || string(choices[0]) != "ngs" || shown != 2 {
		t.Errorf("with one choice too wide: got %q after %d runes", choices, shown)
	}
	choices, shown = menu([]rune("日本"), []string{"語", "酒"}, 20)
	if len(choices) != 2 || shown != 0 {
		t.Errorf("after wide characters: got %q after %d runes", choices, shown)
	}
}

func TestCursorCorrection(t *testing.T) {
	for after, want := range map[string]string{"Việt": "", "日本語": "\x1b[3D", "Vie\u0323\u0302t": "\x1b[2C"} {
		if got := cursorCorrection([]rune(after)); got != want {
			t.Errorf("before %q: got %q, want %q", after, got, want)
		}
	}
}

func TestHistoryFileIsPrivateAndBounded(t *testing.T) {
	file := HistoryFile(filepath.Join(t.TempDir(), "history"))
	if entries, err := file.Load(); err != nil || len(entries) != 0 {
		t.Fatalf("a missing file gave %q, %v", entries, err)
	}
	var all []string
	for i := range 2 * historyLimit {
		all = append(all, fmt.Sprint(i))
		if err := file.Append(all[i]); err != nil {
			t.Fatal(err)
		}
	}
	newest := all[historyLimit:]
	if entries, err := file.Load(); err != nil || !slices.Equal(entries, newest) {
		t.Fatalf("got %d entries, %v; want the newest %d", len(entries), err, historyLimit)
	}
	if data, err := os.ReadFile(string(file)); err != nil || !slices.Equal(strings.Fields(string(data)), newest) {
		t.Errorf("the file was not cut back: %d bytes, %v", len(data), err)
	}
	info, err := os.Stat(string(file))
	if err != nil {
		t.Fatal(err)
	}
	if runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("mode %v, want 0600", info.Mode())
	}
}

func TestAPanicInAHookIsReported(t *testing.T) {
	out, err := os.Create(filepath.Join(t.TempDir(), "screen"))
	if err != nil {
		t.Fatal(err)
	}
	defer out.Close()
	editor := &Editor{config: Config{
		Out:      out,
		Complete: func(string, string) (string, []string) { panic("no words") },
		Paint:    func(string) string { panic("no paint") },
	}}
	if choices, _ := (hooks{editor}).Do([]rune("SEL"), 3); len(choices) > 0 {
		t.Errorf("got the choices %q", choices)
	}
	if painted := (hooks{editor}).Paint([]rune("SEL"), 3); string(painted) != "SEL" {
		t.Errorf("got %q, want the line as it was typed", string(painted))
	}
	editor.reportPanic()
	if shown, err := os.ReadFile(out.Name()); err != nil ||
		!strings.HasPrefix(string(shown), "keyql: panic in completion: no words\n") {
		t.Errorf("got %q, %v", shown, err)
	}
}
