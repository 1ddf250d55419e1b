package cli

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/term/terminal"
)

// Exit statuses that stand for a program's, as in a shell.
const (
	notRunnable = 126
	notFound    = 127
	signalled   = 128 // plus the signal's number
)

// program is the COMMAND of keyql serve, with its arguments.
type program []string

// programArgs is part of each command that runs a program.
type programArgs struct {
	program program // nil without --
}

// takeProgram keeps what follows --, and returns the arguments that are keyql's own.
func (c *programArgs) takeProgram(args []string) []string {
	dashes := slices.Index(args, "--")
	if dashes < 0 {
		return args
	}
	c.program = args[dashes+1:]
	return args[:dashes]
}

func (p program) find() error {
	if p == nil {
		return nil
	}
	_, err := exec.LookPath(p[0])
	return err
}

// run passes signals on to the program until it ends, and returns its exit status. It starts nothing if ctx has ended.
func (p program) run(ctx context.Context, environment []string) int {
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer signal.Stop(signals)
	if ctx.Err() != nil {
		return exit(failure, diag.New(diag.Cancelled, "interrupted"))
	}
	// A program would inherit an ignored SIGPIPE. To catch it serves keyql as well.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	process := exec.Command(p[0], p[1:]...)
	process.Env = environment
	process.Stdin, process.Stdout, process.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := process.Start(); err != nil {
		return cannotRun(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- process.Wait() }()
	for {
		select {
		case received := <-signals:
			// A terminal sends Ctrl-C to the program itself, and a second one would cut its clean-up short.
			if received != os.Interrupt || !terminal.Is(os.Stdin) {
				_ = process.Process.Signal(received) // it may have just ended
			}
		case err := <-ended:
			if process.ProcessState == nil {
				return exit(failure, err)
			}
			return statusOf(process.ProcessState)
		}
	}
}

func statusOf(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return signalled + int(status.Signal())
	}
	return state.ExitCode()
}

func cannotRun(err error) int {
	status := notRunnable
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		status = notFound
	}
	if failed, ok := errors.AsType[*exec.Error](err); ok {
		err = diag.New(diag.IO, "cannot run %s: %w", failed.Name, failed.Err)
	}
	return exit(status, err)
}
