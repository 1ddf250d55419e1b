package process

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var diffExample = regexp.MustCompile("(?s)```console\n\\$ keyql (diff [^\n]*)\n.*?```\n")

func TestTheManualShowsWhatDiffPrints(t *testing.T) {
	const root = "../../.."
	for _, page := range []string{"README.md", "docs/changes.md"} {
		path := filepath.Join(root, page)
		text, err := os.ReadFile(path)
		if err != nil || !diffExample.Match(text) {
			t.Fatalf("%s has no example: %v", page, err)
		}
		actual := diffExample.ReplaceAllStringFunc(string(text), func(block string) string {
			args := diffExample.FindStringSubmatch(block)[1]
			cmd := exec.CommandContext(t.Context(), "keyql", strings.Fields(args)...)
			cmd.Dir = root
			output, _ := cmd.CombinedOutput() // a change may be unsafe
			return "```console\n$ keyql " + args + "\n" + strings.TrimRight(string(output), "\n") + "\n```\n"
		})
		switch {
		case actual == string(text):
		case *update:
			if err := os.WriteFile(path, []byte(actual), 0o666); err != nil {
				t.Fatal(err)
			}
		default:
			t.Errorf("%s should have:\n%s", page, strings.Join(diffExample.FindAllString(actual, -1), ""))
		}
	}
}
