package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/internal/term/render"
	"github.com/keyql/keyql/internal/term/terminal"
	"github.com/keyql/keyql/repl"
)

// runCommand is keyql itself: scripts, then commands, then perhaps the prompt.
type runCommand struct {
	shellFlags
	awsFlags
	Version kong.VersionFlag `help:"Print the version."`
}

// shellFlags say what to run, and on which store. They belong to keyql and to keyql serve.
type shellFlags struct {
	Scripts []string `arg:"" optional:"" name:"script" sep:"none" help:"Scripts to run in order; - is standard input."`

	DB          filePath   `name:"db" placeholder:"FILE" help:"A database file, made if missing (default: memory)."`
	Sync        string     `enum:"always,second,never" default:"always" placeholder:"WHEN" help:"When the file is flushed to disk: always (default), second or never."`
	Commands    statements `name:"command" short:"c" placeholder:"TEXT" help:"Statements to run after the scripts (repeatable)."`
	Interactive bool       `short:"i" help:"Enter the prompt afterwards."`
	ReadOnly    bool       `help:"Refuse every change."`
	sessionFlags
}

// filePath names a database file. An empty one, as from a variable that is not set, must not quietly mean memory.
type filePath string

// Decode is called by kong.
func (p *filePath) Decode(ctx *kong.DecodeContext) error {
	var text string
	if err := ctx.Scan.PopValueInto("file", &text); err != nil {
		return err
	}
	switch text {
	case "":
		return errors.New("the file's name is empty; for no file, give :memory: or leave the flag out")
	case ":memory:":
		text = ""
	}
	*p = filePath(text)
	return nil
}

// statements is the texts of a repeated flag. Unlike a plain slice, it takes one that starts with a comment's dashes.
type statements []string

// Decode is called by kong.
func (s *statements) Decode(ctx *kong.DecodeContext) error {
	text, err := ctx.Scan.PopValue("statement")
	if err == nil && text.IsEOL() {
		return errors.New("expected statements")
	}
	*s = append(*s, text.String())
	return err
}

func (s statements) scripts(name string) []repl.Script {
	scripts := make([]repl.Script, len(s))
	for i, text := range s {
		scripts[i] = repl.Script{Text: strings.NewReader(text), Name: name}
	}
	return scripts
}

func (*runCommand) description() string {
	return "A SQL shell for DynamoDB tables and indexes. " +
		`With no script or command it reads standard input: at a prompt on a terminal, or else as a script.

To see what it does, run keyql tour; add -i to stay at the prompt afterwards.

Other commands, each with its own --help:

    keyql serve [-- COMMAND...]     answer DynamoDB's protocol, for an AWS SDK
    keyql test [--update] PATH...   compare scripts with their golden files
    keyql design SCRIPT...          choose the keys and indexes for patterns
    keyql advise SCRIPT...          find the indexes that scripts need
    keyql diff OLD NEW              say what a change will destroy, break or cost
    keyql hunt -- COMMAND...        find a test suite's DynamoDB bugs
    keyql salvage FILE NEW          copy what can be read of a damaged file`
}

// Validate is called by kong.
func (c *runCommand) Validate() error {
	return cmp.Or(c.sessionFlags.Validate(), c.check(string(c.DB)))
}

func (c *runCommand) run() int {
	if len(c.Scripts) == 0 && len(c.Commands) == 0 && !c.Interactive {
		c.Interactive = terminal.Is(os.Stdin)
		if !c.Interactive {
			c.Scripts = []string{"-"}
		}
	}
	scripts, closeScripts, err := openScripts(c.Scripts)
	if err != nil {
		return exit(badUsage, err)
	}
	defer closeScripts()
	scripts = append(scripts, c.Commands.scripts("<command>")...)

	ctx, stop := untilSignal(context.Background(), syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	remote := executor.Options{
		AWS: c.AWS, Profile: c.Profile, Region: c.Region, Endpoint: string(c.Endpoint), MFACode: askMFACode,
	}
	return c.withDB(ctx, remote, func(db *executor.DB) int { return c.runSession(ctx, db, scripts) })
}

// withDB adds the flags to the options, and keeps that database open while use runs. It returns the exit status.
func (f *shellFlags) withDB(ctx context.Context, options executor.Options, use func(*executor.DB) int) int {
	options.Path, options.Sync, options.ReadOnly, options.Warn = string(f.DB), f.Sync, f.ReadOnly, warn
	resume := holdCollector()
	db, err := executor.Open(ctx, options)
	resume()
	if err != nil {
		return exit(failure, err)
	}
	status := use(db)
	if err := db.Close(); err != nil {
		return exit(failure, err)
	}
	return status
}

func (f *shellFlags) shellConfig(db *executor.DB) repl.Config {
	config := repl.Config{
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
		Format: f.Format, KeepGoing: f.KeepGoing, Location: db.Location(),
	}
	if f.DB != "" {
		config.Location = filepath.Base(string(f.DB))
	}
	return config
}

func (c *runCommand) runSession(ctx context.Context, db *executor.DB, scripts []repl.Script) int {
	session := db.Session()
	if err := c.apply(session); err != nil {
		return exit(badUsage, err)
	}
	config := c.shellConfig(db)
	config.Echo = tourEcho(scripts)
	shell := repl.New(session, config)

	scriptCtx, stop := untilSignal(ctx, os.Interrupt)
	defer stop()
	shell.Run(scriptCtx, scripts...)
	if c.Interactive {
		shell.Interact(ctx)
	}
	if !shell.Finish() {
		return failure
	}
	return success
}

func warn(text string) { render.Warning(os.Stderr, text, terminal.Color(os.Stderr)) }
