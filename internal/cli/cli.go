// Package cli is keyql's command line.
package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/keyql/keyql/internal/term/render"
	"github.com/keyql/keyql/internal/term/terminal"
	"github.com/keyql/keyql/internal/text/quote"
)

// Exit statuses.
const (
	success  = 0
	failure  = 1 // of a statement or a test
	badUsage = 2
)

// A command is a struct of flags that can be run.
type command interface {
	description() string
	run() (status int)
}

// Main runs keyql with the arguments that follow its name, and returns the exit status.
func Main(args []string) int {
	// A write to a closed pipe must return an error, so that the database is closed in good order.
	signal.Ignore(syscall.SIGPIPE)
	tuneCollector()

	name := "keyql"
	cmd := command(&runCommand{})
	if named := subcommands(); len(args) > 0 && named[args[0]] != nil {
		name = "keyql " + args[0]
		cmd = named[args[0]]
		args = args[1:]
	}
	if runner, ok := cmd.(interface{ takeProgram([]string) []string }); ok {
		args = runner.takeProgram(args)
	}
	flags := kong.Must(cmd,
		kong.Name(name),
		kong.Description(cmd.description()),
		kong.WithHyphenPrefixedParameters(true), // the text of -c may start with a comment
		kong.Vars{"version": "keyql " + version(), "formats": strings.Join(render.Formats, ", ")},
	)
	if _, err := flags.Parse(args); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %s\nhint: %s\n", name, quote.Printable(err.Error()), flagsHint(name, args))
		return badUsage
	}
	return cmd.run()
}

func subcommands() map[string]command {
	return map[string]command{
		"serve":   &serveCommand{},
		"test":    &testCommand{},
		"advise":  &adviseCommand{},
		"hunt":    &huntCommand{},
		"design":  &designCommand{},
		"diff":    &diffCommand{},
		"salvage": &salvageCommand{},
	}
}

// flagsHint is for arguments that the command called name has refused.
func flagsHint(name string, args []string) string {
	named := subcommands()
	if at := slices.IndexFunc(args, func(arg string) bool { return named[arg] != nil }); at > 0 && name == "keyql" {
		return args[at] + " goes first, before any flag"
	}
	return name + " --help lists the flags"
}

// release is the version that scripts/release has the linker set.
var release string

func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// untilSignal returns a context that ends at one of the signals. A second one
// has its usual effect, in case the process is stuck.
func untilSignal(parent context.Context, signals ...os.Signal) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(parent, signals...)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

// exit prints err and returns the status.
func exit(status int, err error) int {
	render.Error(os.Stderr, err, terminal.Color(os.Stderr))
	return status
}
