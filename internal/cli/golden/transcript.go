package golden

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/repl"
)

// Transcript runs a script on a fresh memory store with the manual clock, and
// returns each statement followed by its output or error. Errors call the
// script by name, and its relative paths start from dir. It changes no file.
func Transcript(ctx context.Context, script, name, dir string) (string, error) {
	text, _, err := record(ctx, script, name, dir)
	return text, err
}

// record is Transcript, and also returns the errors that it shows.
func record(ctx context.Context, script, name, dir string) (text string, shown []*diag.Error, err error) {
	script, err = normalize(script)
	if err != nil {
		return "", nil, err
	}
	db, err := executor.Open(ctx, executor.Options{ScratchExports: true})
	if err != nil {
		return "", nil, err
	}
	session := db.Session()
	if err := cmp.Or(
		session.Set("clock", "manual"), session.Set("now", "2026-01-01T00:00:00Z"), session.Set("seed", "0"),
	); err != nil {
		return "", nil, errors.Join(err, db.Close())
	}
	t := &transcript{unseen: script}
	failed := func(err *diag.Error) { shown = append(shown, err) }
	shell := repl.New(session, repl.Config{Stdout: t, Stderr: t, KeepGoing: true, Echo: t.echo, Failed: failed})
	shell.Run(ctx, repl.Script{Text: strings.NewReader(script), Name: name, Dir: dir})
	shell.Finish()                                         // a failed statement is part of the transcript
	timing := regexp.MustCompile(`(?m)^time: [0-9.]+ ms$`) // a line of .timer is never the same twice
	return timing.ReplaceAllString(t.String(), "time: … ms"), shown, errors.Join(ctx.Err(), db.Close())
}

// normalize undoes what an editor or a checkout may do to a file.
func normalize(text string) (string, error) {
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), text)
	if !strings.Contains(text, "\n") {
		return strings.ReplaceAll(text, "\r", "\n"), err
	}
	return strings.ReplaceAll(text, "\r\n", "\n"), err
}

// transcript interleaves a script with its output.
type transcript struct {
	strings.Builder
	unseen string // the script after the last statement
	shown  int    // how much of that was shown with the statement, as its trailing comment
}

// echo writes a statement with the comments that lead it, and any that follow on its last line.
func (t *transcript) echo(text string) {
	before, after, _ := strings.Cut(t.unseen, text)
	text = text[min(len(text), max(0, t.shown-len(before))):]
	trailer := trailingComments(after)
	t.unseen = after
	t.shown = len(trailer)
	if t.Len() > 0 && !strings.HasSuffix(t.String(), "\n\n") {
		t.WriteByte('\n')
	}
	t.WriteString(strings.TrimSpace(text+trailer) + "\n")
}

// trailingComments returns the start of text, up to the end of the comments that begin on its first line.
func trailingComments(text string) string {
	rest := text
	for {
		next := strings.TrimLeft(rest, " \t")
		if strings.HasPrefix(next, "--") {
			line, _, _ := strings.Cut(next, "\n")
			return text[:len(text)-len(next)+len(line)]
		}
		inside, opened := strings.CutPrefix(next, "/*")
		if !opened || !strings.Contains(inside, "*/") {
			return text[:len(text)-len(rest)]
		}
		_, rest, _ = strings.Cut(inside, "*/")
	}
}
