package help_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/cli/golden"
	"github.com/keyql/keyql/internal/help"
	"github.com/keyql/keyql/internal/plan/calc"
)

func topic(t *testing.T, name string) string {
	t.Helper()
	text, err := help.Topic(name)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func examples(text string) string {
	var script strings.Builder
	for line := range strings.SplitSeq(text, "\n") {
		if indent := len(line) - len(strings.TrimLeft(line, " ")); indent >= 4 && indent <= 8 {
			script.WriteString(line + "\n")
		}
	}
	return script.String()
}

func TestExamplesRun(t *testing.T) {
	dir := t.TempDir()
	item := `{"album_id": "a9", "song_name": "Wind"}`
	if err := os.WriteFile(filepath.Join(dir, "songs.jsonl"), []byte(item), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, name := range help.Topics() {
		t.Run(name, func(t *testing.T) {
			script := examples(topic(t, name))
			if script == "" {
				t.Fatal("the topic has no example")
			}
			output, err := golden.Transcript(t.Context(), examples(topic(t, ""))+script, "help.sql", dir)
			if err != nil {
				t.Fatal(err)
			}
			for _, fault := range []string{"error[", "warning:", "\n0 rows", "\n0 items"} {
				if strings.Contains(output, fault) {
					t.Errorf("found %q in:\n%s", fault, output)
				}
			}
		})
	}
}

func TestTopicsFitATerminal(t *testing.T) {
	for _, name := range append(help.Topics(), "") {
		for line := range strings.SplitSeq(topic(t, name), "\n") {
			if len(line) > 80 {
				t.Errorf("topic %q has a line of %d columns: %s", name, len(line), line)
			}
		}
	}
}

func TestOtherNamesForATopic(t *testing.T) {
	for name, want := range map[string]string{
		"CREATE  Table": "create table", "LSI": "indexes", "create global index": "create index",
		"show create table": "show", "drop index": "drop", "begin": "transactions",
		"split_part": "functions", "SUM": "functions", "group by": "aggregates", "upsert": "update", "generate_series": "insert",
		"show cost": "cost", "set": "settings", "gsi_lag": "consistency", "lsi_drop": "indexes", "scan_required": "explain",
	} {
		if topic(t, name) != topic(t, want) {
			t.Errorf("HELP %s is not HELP %s", name, want)
		}
	}
}

func TestEveryFunctionIsListed(t *testing.T) {
	for _, name := range calc.Names() {
		if !strings.Contains(topic(t, "functions"), name+"(") {
			t.Errorf("HELP functions lacks %s", name)
		}
	}
}

func TestUnknownTopic(t *testing.T) {
	for name, hint := range map[string]string{"indxes": "did you mean HELP indexes?", "../overview": "the topics are advise,"} {
		_, err := help.Topic(name)
		if !errors.Is(err, diag.Syntax) || !strings.HasPrefix(diag.From(err, diag.IO).Hint, hint) {
			t.Errorf("HELP %s: got %#v, want a syntax error with the hint %q", name, err, hint)
		}
	}
}
