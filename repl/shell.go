// Package repl is keyql's shell. It runs scripts and the interactive prompt on
// a session, and shows their results and errors.
package repl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"syscall"
	"time"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/term/render"
	"github.com/keyql/keyql/internal/text/fileerror"
)

// Config describes a Shell. Colour, fitted tables and progress bars appear only
// on a stream that is an *os.File open on a terminal.
type Config struct {
	Stdin          io.Reader // read only by Interact
	Stdout, Stderr io.Writer
	Format         string // as for .mode; empty means "table"
	KeepGoing      bool   // whether a script goes on after a failed statement
	Location       string // where the data is, for the prompt; empty for memory
	// Echo, if set, is called before each statement or dot command of a script
	// given to Run, with its text and the comments that lead it.
	Echo func(text string)
	// Ignore, if set, picks the errors of a script that are neither shown nor counted.
	Ignore func(error) bool
	// Failed, if set, is called with each error that is shown.
	Failed func(*diag.Error)
}

// Shell runs statements and dot commands. It prints each error itself, and
// Finish says whether there were any. It is not safe for concurrent use.
type Shell struct {
	config   Config
	session  *executor.Session
	console  *console
	client   client
	format   string
	timer    bool
	nextPage string // the statement that .next runs; empty if no page is left
	depth    int    // how many .read commands are under way
	failed   bool
	quit     bool // nothing more is to be run
}

// New returns a shell that runs statements on the session.
func New(session *executor.Session, config Config) *Shell {
	s := &Shell{config: config, session: session, console: newConsole(config.Stdout, config.Stderr)}
	s.client.console = s.console
	if config.Format == "" {
		config.Format = "table"
	}
	s.setFormat(config.Format)
	return s
}

// Finish closes the session, which rolls back a transaction left open, and
// flushes the output. It reports whether everything succeeded, apart from
// statements typed at the prompt.
func (s *Shell) Finish() (ok bool) {
	if err := s.session.Close(); err != nil {
		s.fail(err)
	}
	err := s.console.flush()
	if err != nil && !errors.Is(err, syscall.EPIPE) { // a reader such as head has seen enough
		s.console.printError(fileerror.Cannot("write", "the output", err))
	}
	return err == nil && !s.failed
}

// Stderr returns Config.Stderr for the use of other goroutines. Whole lines written
// to it appear above the prompt, and leave what is being typed as it is.
func (s *Shell) Stderr() io.Writer { return sideStream{s.console} }

func (s *Shell) setFormat(format string) {
	s.format = format
	s.client.rows = render.New(s.console.out, render.Options{
		Format:   format,
		Color:    s.console.stdout.color,
		Terminal: s.console.stdout.isTerminal(),
		Width:    s.console.stdout.width,
	})
}

// execute runs a statement or a dot command.
func (s *Shell) execute(ctx context.Context, text *source.Text) error {
	if strings.HasPrefix(text.Body(), ".") {
		return s.runCommand(ctx, text)
	}
	if !s.timer {
		return s.runStatement(ctx, text)
	}
	start := time.Now()
	err := s.runStatement(ctx, text)
	if err == nil {
		s.printNotice(fmt.Sprintf("time: %.3f ms", time.Since(start).Seconds()*1000))
	}
	return err
}

func (s *Shell) runStatement(ctx context.Context, text *source.Text) error {
	summary, err := s.session.Run(ctx, text, &s.client)
	s.client.endStatement(text, summary.Path.Table)
	if err != nil {
		return errors.Join(err, s.client.rows.Abort())
	}
	if summary.Paged {
		s.nextPage = summary.NextPage
	}
	err = s.client.rows.End(summary)
	for _, warning := range summary.Warnings {
		s.console.printWarning(warning)
	}
	return err
}

// fail reports an error, unless it comes of a failed write, which Finish reports once.
func (s *Shell) fail(err error) {
	s.failed = true
	if s.console.flush() != nil {
		return
	}
	shown := diag.From(err, diag.IO)
	s.console.printError(shown)
	if s.config.Failed != nil {
		s.config.Failed(shown)
	}
}

// printNotice prints a line of the shell's own, keeping it out of rows meant for a program.
func (s *Shell) printNotice(text string) {
	if s.format == "table" || s.format == "vertical" {
		fmt.Fprintln(s.console.out, text)
	} else {
		fmt.Fprintln(s.console.errors(), text)
	}
}
