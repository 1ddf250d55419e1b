package cli

import (
	"context"
	"os"
	"syscall"

	"github.com/keyql/keyql/internal/cli/golden"
)

// testCommand is keyql test.
type testCommand struct {
	Paths  []string `arg:"" name:"path" sep:"none" help:"Scripts, or folders to search for them."`
	Update bool     `help:"Write the golden files instead of comparing."`
}

func (*testCommand) description() string {
	return "Run each x.sql on a fresh memory store with the manual clock, " +
		"and compare what it prints, errors included, with x.golden."
}

func (c *testCommand) run() int {
	scripts, err := golden.Find(c.Paths...)
	if err != nil {
		return exit(badUsage, err)
	}
	ctx, stop := untilSignal(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if !golden.Run(ctx, os.Stdout, scripts, golden.Options{Update: c.Update}) {
		return failure
	}
	return success
}
