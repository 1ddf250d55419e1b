package main

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/internal/cli/golden"
	"github.com/keyql/keyql/repl"
)

var update = flag.Bool("update", false, "rewrite golden files and the manual's transcripts, instead of comparing")

func TestGolden(t *testing.T) {
	scripts, err := golden.Find("testdata", "examples")
	if err != nil {
		t.Fatal(err)
	}
	for _, script := range scripts {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			if _, err := golden.Check(t.Context(), script, golden.Options{Update: *update}); err != nil {
				t.Error(err)
			}
		})
	}
}

// TestGoldenErrorsAreTheOnesMeant keeps an update from accepting the loss of an
// error that a script announces with a comment, as in "...; -- key_type".
func TestGoldenErrorsAreTheOnesMeant(t *testing.T) {
	announced := regexp.MustCompile(`(?m)^.*; +-- ([a-z]+_[a-z_]+|syntax|unsupported|throttled)\n.*`)
	files, _ := filepath.Glob("testdata/*/*.golden")
	for _, file := range files {
		for _, match := range announced.FindAllStringSubmatch(readFile(t, file), -1) {
			if !strings.Contains(match[0], "error["+match[1]+"]") {
				t.Errorf("%s:\n%s", file, match[0])
			}
		}
	}
}

var (
	fencedBlock = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	// typedInput is a line at the prompt, with the lines that continue it.
	typedInput = regexp.MustCompile(`(?m)^keyql( \(tx\))?> .*\n( +(\.\.\.|[('"]|/\*)> .*\n)*`)
	linePrompt = regexp.MustCompile(`(?m)^.*?> `)

	// localLink captures the path and the anchor of a link that is no URL.
	localLink   = regexp.MustCompile(`\]\(([^):#]*)#?([^):]*)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	punctuation = regexp.MustCompile(`[^\w -]`)
)

// TestDocs runs each page's blocks in order, on one fresh store with the manual
// clock, in a folder that holds a copy of examples/. An sql block must succeed.
// A console block that starts at the prompt must show what keyql prints.
func TestDocs(t *testing.T) {
	pages, err := filepath.Glob("docs/*.md")
	if err != nil {
		t.Fatal(err)
	}
	readme, _ := filepath.Glob("README.md")
	for _, page := range append(pages, readme...) {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			text := readFile(t, page)
			switch actual := newReader(t).runBlocks(text); {
			case actual == text:
			case *update:
				if err := os.WriteFile(page, []byte(actual), 0o666); err != nil {
					t.Fatal(err)
				}
			default:
				t.Errorf("%s", diff.Diff(page, []byte(text), "actual output", []byte(actual)))
			}
		})
	}
}

// TestDocsLinks follows every link from a page to a file of the project, or to a heading in one.
func TestDocsLinks(t *testing.T) {
	pages, _ := filepath.Glob("docs/*.md")
	for _, page := range append(pages, "README.md") {
		for _, link := range localLink.FindAllStringSubmatch(prose(t, page), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if link[2] != "" && !hasAnchor(prose(t, target), link[2]) {
				t.Errorf("%s: %s has no heading #%s", page, target, link[2])
			}
		}
	}
}

// prose returns a page without its fenced blocks.
func prose(t *testing.T, page string) string {
	t.Helper()
	return fencedBlock.ReplaceAllString(readFile(t, page), "")
}

func hasAnchor(text, anchor string) bool {
	for _, match := range heading.FindAllStringSubmatch(text, -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(match[1]), "")
		if strings.ReplaceAll(words, " ", "-") == anchor {
			return true
		}
	}
	return false
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// newSession returns a session on a fresh store with the manual clock.
func newSession(t *testing.T) *executor.Session {
	t.Helper()
	db, err := executor.Open(t.Context(), executor.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	session := db.Session()
	if err := session.Set("clock", "manual"); err != nil {
		t.Fatal(err)
	}
	return session
}

// reader tries out what a page shows.
type reader struct {
	t       *testing.T
	session *executor.Session
	dir     string
}

func newReader(t *testing.T) reader {
	t.Helper()
	r := reader{t, newSession(t), t.TempDir()}
	if err := os.CopyFS(filepath.Join(r.dir, "examples"), os.DirFS("examples")); err != nil {
		t.Fatal(err)
	}
	return r
}

// runBlocks runs a page's blocks, and returns the page with the transcripts that they gave.
func (r reader) runBlocks(page string) string {
	return fencedBlock.ReplaceAllStringFunc(page, func(block string) string {
		parts := fencedBlock.FindStringSubmatch(block)
		language := parts[1]
		body := parts[2]
		switch {
		case language == "sql":
			r.mustRun(body)
		case language == "console" && strings.HasPrefix(body, "keyql> "):
			return "```console\n" + r.replay(body) + "```"
		}
		return block
	})
}

func (r reader) script(text string) repl.Script {
	return repl.Script{Text: strings.NewReader(text), Name: "<stdin>", Dir: r.dir}
}

func (r reader) mustRun(script string) {
	var output strings.Builder
	shell := repl.New(r.session, repl.Config{Stdout: &output, Stderr: &output})
	shell.Run(r.t.Context(), r.script(script))
	if !shell.Finish() {
		r.t.Errorf("this block failed:\n%s\n%s", script, &output)
	}
}

// replay types a transcript's input, and returns it with the output that it gave.
func (r reader) replay(transcript string) string {
	var screen strings.Builder
	shell := repl.New(r.session, repl.Config{Stdout: &screen, Stderr: &screen})
	for _, typed := range typedInput.FindAllString(transcript, -1) {
		screen.WriteString(typed)
		shell.Run(r.t.Context(), r.script(linePrompt.ReplaceAllString(typed, "")))
	}
	shell.Finish() // a transcript may show an error
	return strings.TrimRight(screen.String(), "\n") + "\n"
}

func TestEveryCodeIsTestedAndExplained(t *testing.T) {
	var expected strings.Builder
	// The tests of the process expect the codes that take a signal, a second process or a server.
	patterns := []string{"testdata/*/*.golden", "testdata/cli/*.txtar", "internal/testkit/process/*_test.go"}
	for _, pattern := range patterns {
		files, _ := filepath.Glob(pattern)
		for _, file := range files {
			expected.WriteString(strings.ReplaceAll(readFile(t, file), `\`, "")) // a txtar has it in a pattern
		}
	}
	manual := readFile(t, "docs/errors.md")
	codes := regexp.MustCompile(`Code = "(\w+)"`).FindAllStringSubmatch(readFile(t, "diag/code.go"), -1)
	if rows := strings.Count(manual, "\n| `"); rows != len(codes) {
		t.Errorf("docs/errors.md explains %d codes, and there are %d", rows, len(codes))
	}
	for _, match := range codes {
		if !strings.Contains(expected.String(), "error["+match[1]+"]") {
			t.Errorf("no test data expects %s", match[1])
		}
		if !strings.Contains(manual, "\n| `"+match[1]+"` |") {
			t.Errorf("docs/errors.md does not explain %s", match[1])
		}
	}
}
