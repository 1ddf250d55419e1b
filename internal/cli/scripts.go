package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/examples"
	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/term/render"
	"github.com/keyql/keyql/internal/term/terminal"
	"github.com/keyql/keyql/internal/text/fileerror"
	"github.com/keyql/keyql/repl"
)

// sessionFlags belong to every command that runs the user's scripts and shows rows.
type sessionFlags struct {
	Format string `enum:"${formats}" default:"table" placeholder:"NAME" help:"How rows are shown: ${formats}."`
	scriptFlags
}

// scriptFlags say how the user's scripts run.
type scriptFlags struct {
	KeepGoing bool `help:"Go on after a failed statement (the exit status is still 1)."`
	settingFlags
}

// settingFlags change settings.
type settingFlags struct {
	Settings []string `name:"set" sep:"none" placeholder:"NAME=VALUE" help:"As SET, before anything runs (repeatable)."`
}

// Validate is called by kong.
func (f *settingFlags) Validate() error {
	for _, setting := range f.Settings {
		if !strings.Contains(setting, "=") {
			return fmt.Errorf("--set needs NAME=VALUE, not %q", setting)
		}
	}
	return nil
}

func (f *settingFlags) apply(session *executor.Session) error {
	for _, setting := range f.Settings {
		name, text, _ := strings.Cut(setting, "=")
		if err := session.Set(strings.TrimSpace(name), strings.TrimSpace(text)); err != nil {
			return err
		}
	}
	return nil
}

// openScripts opens them all before any runs, so that a mistyped name changes nothing.
func openScripts(paths []string) (scripts []repl.Script, closeAll func(), err error) {
	var files []io.Closer
	closeAll = func() {
		for _, file := range files {
			file.Close()
		}
	}
	for _, path := range paths {
		if path == "-" {
			scripts = append(scripts, repl.Script{Text: os.Stdin, Name: "<stdin>"})
			continue
		}
		if meansTour(path) {
			scripts = append(scripts, repl.Script{Text: strings.NewReader(examples.Tour), Name: tourName})
			continue
		}
		file, err := repl.OpenScript(path)
		if err != nil {
			closeAll()
			return nil, nil, explainMissing(path, err)
		}
		files = append(files, file)
		scripts = append(scripts, repl.Script{Text: file, Name: path, Dir: filepath.Dir(path)})
	}
	return scripts, closeAll, nil
}

const tourName = "<tour>"

// tourEcho returns what shows the tour's comments and statements between their
// results. It is nil for other scripts, and where a program reads the output.
func tourEcho(scripts []repl.Script) func(text string) {
	if len(scripts) != 1 || scripts[0].Name != tourName || !terminal.Is(os.Stdout) {
		return nil
	}
	return func(text string) { fmt.Println(strings.TrimPrefix(text, "\n")) }
}

// meansTour reports whether path names the built-in tour. The user's own file of that name comes first.
func meansTour(path string) bool {
	if path != "tour" {
		return false
	}
	info, err := os.Stat(path)
	if err != nil {
		return errors.Is(err, fs.ErrNotExist)
	}
	return info.IsDir()
}

// explainMissing adds a hint for those who call keyql as they would sqlite3.
func explainMissing(path string, err error) error {
	switch {
	case !errors.Is(err, fs.ErrNotExist):
		return err
	case path == "help" || path == "version":
		return diag.From(err, diag.IO).WithHint("write keyql --%s", path)
	case subcommands()[path] != nil:
		return diag.From(err, diag.IO).WithHint("%s goes first, before any flag", path)
	case slices.Contains([]string{".db", ".keyql"}, filepath.Ext(path)):
		return diag.From(err, diag.IO).WithHint("to make a database file, use keyql --db %s", path)
	case strings.ContainsAny(path, " ;") && filepath.Ext(path) != ".sql":
		return diag.From(err, diag.IO).WithHint("to run statements, put -c before them")
	case isProgram(path):
		return diag.From(err, diag.IO).WithHint("for keyql serve to run a program, put -- before it")
	}
	return err
}

func isProgram(name string) bool {
	_, err := exec.LookPath(name)
	return err == nil
}

// showListing writes rows that no statement has given.
func showListing(listing *report.Listing, format string) error {
	out := bufio.NewWriter(os.Stdout)
	w := render.New(out, render.Options{
		Format: format, Color: terminal.Color(os.Stdout), Terminal: terminal.Is(os.Stdout),
		Width: func() int { return terminal.Width(os.Stdout) },
	})
	err := w.Begin(listing.Header)
	for _, row := range listing.Rows {
		err = cmp.Or(err, w.Row(row))
	}
	return cmp.Or(err, w.End(report.Summary{Message: listing.Message}), flush(out))
}

func flush(out *bufio.Writer) error {
	if err := out.Flush(); err != nil {
		return fileerror.Cannot("write", "the output", err)
	}
	return nil
}
