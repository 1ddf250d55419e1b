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

// trial runs scripts in memory without showing their rows, and then asks one question of what they have built.
type trial struct {
	scriptFlags
	scripts  []string
	question string
	format   string // of the answer
}

// run writes the answer to out, and returns the exit status.
func (t trial) run(out io.Writer) int {
	scripts, closeScripts, err := openScripts(t.scripts)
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
	if err := t.apply(session); err != nil {
		return exit(badUsage, err)
	}

	quiet := repl.New(session, repl.Config{
		Stdout: io.Discard, Stderr: os.Stderr, Format: "jsonl", KeepGoing: t.KeepGoing, Ignore: needsScan,
	})
	quiet.Run(ctx, scripts...)
	ran := quiet.Finish()
	if !ran && (!t.KeepGoing || ctx.Err() != nil) {
		return failure
	}
	shell := repl.New(session, repl.Config{Stdout: out, Stderr: os.Stderr, Format: t.format})
	shell.Run(ctx, repl.Script{Text: strings.NewReader(t.question), Name: "<command>"})
	if !shell.Finish() || !ran {
		return failure
	}
	return success
}

func needsScan(err error) bool {
	return errors.Is(err, diag.ScanRequired) || errors.Is(err, diag.LSICrossPartition)
}
