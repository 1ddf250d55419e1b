// Package golden tests scripts: it compares what x.sql prints with x.golden.
package golden

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/term/render"
	"github.com/keyql/keyql/internal/text/quote"
)

// Find returns the scripts named by paths: each file, and every .sql file in or
// below each folder. It is an error for a path to give none.
func Find(paths ...string) ([]string, error) {
	var scripts []string
	for _, path := range paths {
		found, err := findUnder(path)
		if err != nil {
			return nil, diag.New(diag.IO, "%w", err)
		}
		if len(found) == 0 {
			return nil, diag.New(diag.IO, "found no .sql script at %s", path)
		}
		scripts = append(scripts, found...)
	}
	return scripts, nil
}

func findUnder(root string) (scripts []string, err error) {
	info, err := os.Stat(root)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		root += string(filepath.Separator) // so that a link to a folder is followed
	}
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.EqualFold(filepath.Ext(path), ".sql") {
			scripts = append(scripts, path)
		}
		return err
	})
	return scripts, err
}

// Options say how to check scripts.
type Options struct {
	Update bool // whether to rewrite a golden file that differs, instead of failing
}

// Outcome is how a script passed.
type Outcome struct {
	Updated bool          // whether its golden file was written
	Errors  []*diag.Error // those that the file holds
}

// Check runs a script and compares its transcript with its golden file. The error for a difference
// holds a diff. With Update, it writes the file instead. A false ASSERT fails either way, and nothing is written.
func Check(ctx context.Context, script string, options Options) (Outcome, error) {
	text, err := os.ReadFile(script)
	if err != nil {
		return Outcome{}, err
	}
	got, shown, err := record(ctx, string(text), filepath.Base(script), filepath.Dir(script))
	if err != nil {
		return Outcome{}, err
	}
	if err := falseAssertions(shown); err != nil {
		return Outcome{}, err
	}
	updated, err := compare(strings.TrimSuffix(script, filepath.Ext(script))+".golden", got, options)
	return Outcome{Updated: updated, Errors: shown}, err
}

// falseAssertions returns those among the errors as the shell shows them, or nil.
func falseAssertions(shown []*diag.Error) error {
	var text strings.Builder
	for _, err := range shown {
		if errors.Is(err, diag.Assertion) {
			render.Error(&text, err, false)
		}
	}
	if text.Len() == 0 {
		return nil
	}
	return errors.New(text.String() + "a false ASSERT fails its test, and --update does not record it")
}

// compare holds a transcript against the golden file at path.
func compare(path, got string, options Options) (updated bool, err error) {
	want, err := readGolden(path)
	missing := errors.Is(err, fs.ErrNotExist)
	switch {
	case err != nil && !missing:
		return false, err
	case got == want && !missing:
		return false, nil
	case options.Update:
		return true, os.WriteFile(path, []byte(got), 0o666)
	case missing:
		return false, fmt.Errorf("%s does not exist; write it with keyql test --update, then read it", path)
	}
	// The diff's first line only repeats the two names.
	_, changes, _ := strings.Cut(string(diff.Diff(path, []byte(want), "actual output", []byte(got))), "\n")
	return false, errors.New(strings.TrimSuffix(changes, "\n"))
}

func readGolden(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	return normalize(string(data))
}

// Run checks each script, prints how it went and then the totals, and reports
// whether all passed. If ctx ends, the running script fails and no more are run.
func Run(ctx context.Context, out io.Writer, scripts []string, options Options) (ok bool) {
	passed, failed := 0, 0
	for _, script := range scripts {
		name := quote.Printable(script)
		outcome, err := Check(ctx, script, options)
		switch {
		case err != nil:
			failed++
			fmt.Fprintln(out, "FAIL   ", name)
			fmt.Fprintln(out, quote.PrintableLines(err.Error()))
		case outcome.Updated:
			passed++
			fmt.Fprintln(out, "updated", name)
			for _, recorded := range outcome.Errors {
				fmt.Fprintln(out, "        recorded an error:", quote.Printable(recorded.Error()))
			}
		default:
			passed++
			fmt.Fprintln(out, "ok     ", name)
		}
		if err != nil && ctx.Err() != nil {
			break
		}
	}
	fmt.Fprintf(out, "%d passed, %d failed\n", passed, failed)
	return failed == 0
}
