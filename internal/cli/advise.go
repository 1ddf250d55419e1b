package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"syscall"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/repl"
)

// adviseCommand is keyql advise.
type adviseCommand struct {
	Scripts []string `arg:"" name:"script" sep:"none" help:"Scripts that define the tables, load items and run the queries; - is standard input."`
	sessionFlags
}

func (*adviseCommand) description() string {
	return "Run the scripts in memory, going on past statements that need a scan, and print what ADVISE finds. " +
		"What they export is not kept."
}

func (c *adviseCommand) run() int {
	scripts, closeScripts, err := openScripts(c.Scripts)
	if err != nil {
		return exit(badUsage, err)
	}
	defer closeScripts()
	ctx, stop := untilSignal(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	db, err := executor.Open(ctx, executor.Options{ScratchExports: true})
	if err != nil {
		return exit(failure, err)
	}
	defer db.Close()
	session := db.Session()
	if err := c.apply(session); err != nil {
		return exit(badUsage, err)
	}

	quiet := repl.New(session, repl.Config{
		Stdout: io.Discard, Stderr: os.Stderr, Format: "jsonl", KeepGoing: c.KeepGoing, Ignore: needsScan,
	})
	quiet.Run(ctx, scripts...)
	ran := quiet.Finish()
	if !ran && !c.KeepGoing {
		return failure
	}
	shell := repl.New(session, repl.Config{Stdout: os.Stdout, Stderr: os.Stderr, Format: c.Format})
	shell.Run(ctx, repl.Script{Text: strings.NewReader("ADVISE"), Name: "<command>"})
	if !shell.Finish() || !ran {
		return failure
	}
	return success
}

func needsScan(err error) bool {
	return errors.Is(err, diag.ScanRequired) || errors.Is(err, diag.LSICrossPartition)
}
