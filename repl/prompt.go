package repl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/keyql/keyql/internal/term/lineedit"
	"github.com/keyql/keyql/internal/term/terminal"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/parser"
)

// Interact reads statements at a prompt until .quit, the end of the input or
// the end of ctx. Meanwhile an interrupt signal cancels only the running
// statement. Without a terminal it runs Stdin as a script, going on after errors.
func (s *Shell) Interact(ctx context.Context) {
	if s.quit || ctx.Err() != nil || s.console.flush() != nil {
		return
	}
	screen := &s.console.stdout
	if !screen.isTerminal() {
		screen = &s.console.stderr
	}
	keyboard, ok := s.config.Stdin.(*os.File)
	if !ok || !terminal.Is(keyboard) || !screen.isTerminal() {
		ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
		defer stop()
		s.config.KeepGoing = true
		s.Run(ctx, Script{Text: s.config.Stdin, Name: stdinName})
		return
	}
	if err := s.interact(ctx, keyboard, screen); err != nil {
		s.fail(err)
	}
}

// prompt is the state of an interactive shell.
type prompt struct {
	shell   *Shell
	screen  *stream
	editor  *lineedit.Editor
	history *history
	pending string // the lines so far of an unfinished statement
	open    string // what parser.Pending says of them
}

func (s *Shell) interact(ctx context.Context, keyboard *os.File, screen *stream) error {
	// A Ctrl-C that falls between a statement and the next prompt must not end the process.
	ignoredInterrupts := make(chan os.Signal, 1)
	signal.Notify(ignoredInterrupts, os.Interrupt)
	defer signal.Stop(ignoredInterrupts)

	p := &prompt{shell: s, screen: screen}
	names := newCatalog(ctx, s.session)
	s.client.names = names
	config := lineedit.Config{In: keyboard, Out: screen.terminal}
	config.Complete = func(before, after string) (string, []string) {
		return complete(names, p.pending+before, after)
	}
	if screen.color {
		config.Paint = func(line string) string { return highlight(p.open, line) }
	}
	var err error
	p.editor, err = lineedit.New(config)
	if err != nil {
		return err
	}
	defer p.editor.Close()
	s.console.editor.Store(p.editor)
	defer s.console.editor.Store(nil)
	p.greet()
	p.history = openHistory(p.editor, s.console)

	for !s.quit && s.console.flush() == nil {
		line, err := p.editor.ReadLine(ctx, p.text())
		switch {
		case errors.Is(err, lineedit.ErrInterrupted):
			p.pending = ""
			p.open = ""
		case errors.Is(err, io.EOF):
			if p.pending != "" {
				s.console.printWarning("the unfinished statement was not run")
			}
			return nil
		case err != nil:
			return err
		default:
			p.enter(ctx, line)
		}
	}
	return nil
}

func (p *prompt) greet() {
	where := "Data is kept in memory; start with --db FILE to keep it longer."
	if location := p.shell.config.Location; location != "" {
		where = "Using " + quote.Printable(location) + "."
	}
	fmt.Fprintf(p.screen.writer, "keyql, a SQL shell for DynamoDB tables and indexes.\n%s\n"+
		"Type help to begin, .help for the shell's commands, or .quit to leave.\n", where)
}

// text returns the prompt, such as "keyql> ", "keyql:app.db (tx)> " or "    (> ".
func (p *prompt) text() string {
	label := "keyql"
	if location := p.shell.config.Location; location != "" {
		label += ":" + quote.Printable(location)
	}
	if p.shell.session.InTransaction() {
		label += " (tx)"
	}
	if p.open != "" {
		mark := p.open
		if mark == ";" {
			mark = "..."
		}
		label = fmt.Sprintf("%*s", runewidth.StringWidth(label), mark)
	}
	if p.screen.color {
		return bold + label + ">" + plain + " "
	}
	return label + "> "
}

// enter takes one line, and runs what has been typed once it is complete.
func (p *prompt) enter(ctx context.Context, line string) {
	if (p.open == ";" || p.open == "(") && triesToLeave(line) {
		p.shell.console.printWarning("a statement is unfinished: end it with ; or drop it with Ctrl-C")
		return
	}
	typed := p.pending + line
	script := typed
	if p.pending == "" {
		script = expandShorthand(line)
	}
	p.open = parser.Pending(script)
	if p.open != "" {
		p.pending = typed + "\n"
		return
	}
	p.pending = ""
	p.history.add(typed)
	p.run(ctx, script)
}

func (p *prompt) run(ctx context.Context, script string) {
	s := p.shell
	running, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	failedBefore := s.failed
	s.client.ask = func(question string) bool { return p.confirm(ctx, question) }
	_ = s.runAll(running, parser.NewScanner(strings.NewReader(script), stdinName, "")) // its errors have been shown
	s.client.ask = nil
	s.failed = failedBefore
	if running.Err() != nil {
		p.editor.DropTypeahead()
	}
}

func (p *prompt) confirm(ctx context.Context, question string) bool {
	if p.shell.console.flush() != nil {
		return false
	}
	resume := p.editor.HoldPaste() // the next line of a paste is no answer
	answer, err := p.editor.ReadLine(ctx, quote.Printable(question)+" [y/N] ")
	answer = strings.ToLower(strings.TrimSpace(answer))
	agreed := err == nil && (answer == "y" || answer == "yes")
	if agreed {
		resume()
	}
	return agreed
}

// expandShorthand turns what people try first in any shell into what it means here.
func expandShorthand(line string) string {
	words := strings.Fields(strings.ToLower(trimEnding(line)))
	switch {
	case triesToLeave(line):
		return ".quit"
	case len(words) > 0 && words[0] == "help" && parser.Pending(line) == ";":
		return line + "\n;"
	}
	return line
}

func triesToLeave(line string) bool {
	switch strings.ToLower(trimEnding(line)) {
	case "exit", "quit", ".exit", ".quit", `\q`:
		return true
	}
	return false
}
