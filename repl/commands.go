package repl

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/help"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/term/render"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/internal/text/suggest"
)

// A command is one of the shell's own: a line that starts with a dot.
type command struct {
	name      string
	parameter string // as help shows it; empty if it takes no argument
	purpose   string
	run       func(*Shell, context.Context, call) error
	choices   choices // may be nil
}

// choices lists what a command's argument may be, given what has been typed of it.
type choices func(names *catalog, typed string) []string

// commands drives dispatch, help, completion and suggestions.
func commands() []command {
	formats := strings.Join(render.Formats, ", ")
	return []command{
		{".help", "[TOPIC]", "list these commands, or explain a topic", (*Shell).help, helpTopics},
		{".tables", "", "list the tables", (*Shell).listTables, nil},
		{".indexes", "[TABLE]", "list the indexes", (*Shell).listIndexes, anyTable},
		{".schema", "[TABLE]", "show the statements that make the tables", (*Shell).showSchema, anyTable},
		{".next", "", "show the next page of the last SELECT with PAGE", (*Shell).showNextPage, nil},
		{".read", "FILE", "run a script", (*Shell).read, filePaths},
		{".mode", "[FORMAT]", "the format: " + formats, (*Shell).mode, oneOf(render.Formats...)},
		{".timer", "on|off", "show how long each statement takes", (*Shell).setTimer, oneOf("on", "off")},
		{".quit", "", "leave keyql", (*Shell).leave, nil},
		{".exit", "", "the same as .quit", (*Shell).leave, nil},
	}
}

func oneOf(words ...string) choices {
	return func(*catalog, string) []string { return words }
}

func anyTable(names *catalog, _ string) []string { return names.tableNames() }

func commandNames() []string {
	var names []string
	for _, c := range commands() {
		names = append(names, c.name)
	}
	return names
}

func findCommand(name string) (command, bool) {
	for _, c := range commands() {
		if strings.EqualFold(c.name, name) {
			return c, true
		}
	}
	return command{}, false
}

func (c command) synopsis() string { return strings.TrimSpace(c.name + " " + c.parameter) }

// A call is one use of a command.
type call struct {
	command
	argument string
	text     *source.Text
}

func (c call) usage() error {
	return diag.New(diag.Syntax, "expected %s", c.synopsis())
}

// locate points err at the command's line.
func (c call) locate(err error) error {
	located := *diag.From(err, diag.IO)
	located.Position = c.text.Position(c.text.Start, len(strings.TrimRightFunc(c.text.Text, unicode.IsSpace)))
	return &located
}

func (s *Shell) runCommand(ctx context.Context, text *source.Text) error {
	name, argument := splitCommand(text.Body())
	found, ok := findCommand(name)
	c := call{found, argument, text}
	var err error
	switch {
	case !ok:
		err = unknown("command", name, commandNames())
	case c.parameter == "" && argument != "":
		err = diag.New(diag.Syntax, "%s takes no argument", c.name)
	default:
		err = c.run(s, ctx, c)
	}
	if err == nil || errors.Is(err, errStop) {
		return err
	}
	return c.locate(err)
}

// splitCommand parts a command's name from its argument, which may be in quotes.
// Out of habit, people end the line with a semicolon or a comment.
func splitCommand(line string) (name, argument string) {
	if end := strings.IndexFunc(line, unicode.IsSpace); end >= 0 {
		argument = strings.TrimSpace(line[end:])
		line = line[:end]
	}
	name = strings.TrimSuffix(line, ";")
	if t := firstToken(argument); t.isQuoted() && !t.open && trimEnding(argument[len(t.text):]) == "" {
		if unquoted, err := grammar.Unquote(t.text); err == nil {
			return name, unquoted
		}
	}
	return name, trimEnding(argument)
}

func trimEnding(text string) string {
	text, _, _ = strings.Cut(" "+strings.ReplaceAll(text, "\t", " "), " --")
	return strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(text), ";"))
}

func unknown(what, word string, known []string) error {
	err := diag.New(diag.Syntax, "there is no %s %.60s", what, word)
	if closest, ok := suggest.Closest(word, known); ok {
		return err.WithHint("did you mean %s?", closest)
	}
	return err.WithHint("the %ss are %s", what, strings.Join(known, ", "))
}

// statement returns a statement that the shell makes up.
func statement(text string) *source.Text {
	return &source.Text{Text: text, File: "<shell>", Line: 1, Column: 1}
}

func (s *Shell) help(_ context.Context, c call) error {
	if c.argument != "" {
		return s.helpOn(c.argument)
	}
	for _, c := range commands() {
		s.printNotice(fmt.Sprintf("%-17s %s", c.synopsis(), c.purpose))
	}
	s.printNotice("\nHELP; introduces the language. At the prompt, Tab completes, Up recalls,\n" +
		"Ctrl-R searches the history, Ctrl-C cancels and Ctrl-D leaves.")
	return nil
}

func (s *Shell) helpOn(topic string) error {
	if c, ok := findCommand("." + strings.TrimPrefix(topic, ".")); ok && (topic[0] == '.' || !hasTopic(topic)) {
		s.printNotice(c.synopsis() + ": " + c.purpose)
		return nil
	}
	text, err := help.Topic(topic)
	if err == nil {
		s.printNotice(text)
	}
	return err
}

func hasTopic(name string) bool {
	_, err := help.Topic(name)
	return err == nil
}

func helpTopics(*catalog, string) []string { return help.Topics() }

func (s *Shell) listTables(ctx context.Context, _ call) error {
	return s.runStatement(ctx, statement("SHOW TABLES"))
}

func (s *Shell) listIndexes(ctx context.Context, c call) error {
	if c.argument == "" {
		return s.runStatement(ctx, statement("SHOW INDEXES"))
	}
	return s.runStatement(ctx, statement("SHOW INDEXES ON "+quote.Name(c.argument)))
}

// showSchema prints the definitions bare in every format, so that its output is a script.
func (s *Shell) showSchema(ctx context.Context, c call) error {
	tables := []string{c.argument}
	if c.argument == "" {
		rows, err := query(ctx, s.session, "SHOW TABLES")
		if err != nil {
			return err
		}
		tables = rows.column("table")
	}
	for _, table := range tables {
		rows, err := query(ctx, s.session, "SHOW CREATE TABLE "+quote.Name(table))
		if err != nil {
			return err
		}
		for _, definition := range rows.column("definition") {
			fmt.Fprintln(s.console.out, definition)
		}
	}
	return nil
}

func (s *Shell) showNextPage(ctx context.Context, _ call) error {
	if s.nextPage == "" {
		return diag.New(diag.Syntax, "there is no next page").
			WithHint(".next goes on from a SELECT with PAGE n whose status line ends in AFTER")
	}
	return s.execute(ctx, statement(s.nextPage))
}

func (s *Shell) mode(_ context.Context, c call) error {
	switch format := strings.ToLower(c.argument); {
	case format == "":
		s.printNotice(s.format)
	case slices.Contains(render.Formats, format):
		s.setFormat(format)
	default:
		return unknown("format", c.argument, render.Formats)
	}
	return nil
}

func (s *Shell) setTimer(_ context.Context, c call) error {
	state := strings.ToLower(c.argument)
	if state != "on" && state != "off" {
		return c.usage()
	}
	s.timer = state == "on"
	return nil
}

func (s *Shell) leave(context.Context, call) error {
	s.quit = true
	return errStop
}
