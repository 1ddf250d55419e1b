package cli

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/hazard"
	"github.com/keyql/keyql/internal/serve"
	"github.com/keyql/keyql/internal/term/terminal"
	"github.com/keyql/keyql/internal/wire/hunt"
	"github.com/keyql/keyql/repl"
)

// suite makes the runs of a hunt.
type suite struct {
	*huntCommand
	seed uint64 // of the first run, and so of all
}

// run is a hunt.Suite.
func (s *suite) run(ctx context.Context, trial hunt.Trial) (*hunt.Outcome, error) {
	s.showProgress(fmt.Sprintf("run %d: %s", trial.Number, trial.Purpose))
	db, err := executor.Open(ctx, executor.Options{ScratchExports: true})
	if err != nil {
		return nil, err
	}
	defer db.Close()
	session, engine := db.Session(), db.Engine()
	handler := serve.NewHandler(db, serve.Options{Session: session, Isolate: s.Isolate})
	defer handler.Close()
	if trial.Number > 1 {
		engine.Random.Reseed(s.seed)
	}
	if err := s.apply(session); err != nil {
		return nil, err
	}
	s.seed = engine.Random.Seed()
	if err := s.runScripts(ctx, session, trial.Number == 1); err != nil {
		return nil, err
	}
	if engine.Simulation().Faults != backend.DefaultSimulation.Faults {
		return nil, diag.New(diag.InvalidSetting, "keyql hunt sets the faults itself").
			WithHint("choose among them with --only, or set them under keyql serve")
	}
	engine.Hazards.Listen()
	engine.Hazards.Mark(trial.Marks)
	engine.Simulator().Configure(func(simulation *backend.Simulation) { simulation.Faults = trial.Faults })

	server, err := serve.Listen("127.0.0.1", s.Port)
	if err != nil {
		return nil, err
	}
	server.ShutdownTimeout = 0 // its clients are gone by then
	defer server.Stop()
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	server.Start(handler, fail)

	overdue := func(elapsed time.Duration) bool {
		struck := 0
		for _, log := range hazardsOf(db, handler) {
			struck += log.Struck()
		}
		return trial.Patience > 0 && elapsed > trial.Patience+trial.Extension(struck)
	}
	outcome, err := s.program.runUnattended(ctx, environment(ctx, server.URL(), ""), overdue)
	if err != nil {
		return nil, err
	}
	all := hazard.Merge(hazardsOf(db, handler)...)
	outcome.Shapes, outcome.Complete = all.Shapes()
	outcome.Findings = all.Findings()
	return outcome, nil
}

// hazardsOf returns the logs of a database, and of the copies that its server has made.
func hazardsOf(db *executor.DB, handler *serve.Handler) []*hazard.Log {
	logs := []*hazard.Log{&db.Engine().Hazards}
	for _, database := range handler.Isolated() {
		if database.DB != db {
			logs = append(logs, &database.DB.Engine().Hazards)
		}
	}
	return logs
}

// runScripts shows their warnings only the first time.
func (s *suite) runScripts(ctx context.Context, session *executor.Session, first bool) error {
	scripts, closeScripts, err := openScripts(s.Scripts)
	if err != nil {
		return err
	}
	defer closeScripts()
	var remarks bytes.Buffer
	shell := repl.New(session, repl.Config{Stdout: io.Discard, Stderr: &remarks, Format: "jsonl"})
	shell.Run(ctx, append(scripts, s.Commands.scripts("<command>")...)...)
	ok := shell.Finish()
	if remarks.Len() > 0 && (first || !ok) {
		s.showProgress("")
		_, _ = remarks.WriteTo(os.Stderr) // there is nowhere else to say so
	}
	if !ok {
		return errShown
	}
	return nil
}

// showProgress replaces the last line of a terminal.
func (*suite) showProgress(text string) {
	if terminal.Is(os.Stderr) {
		fmt.Fprint(os.Stderr, "\r\x1b[K"+text)
	}
}

// runUnattended runs the program with no input, and keeps the end of its output. It stops the program once that is
// overdue, and leaves none of its children running.
func (p program) runUnattended(
	ctx context.Context, environment []string, overdue func(elapsed time.Duration) bool,
) (*hunt.Outcome, error) {
	var output tail
	process := exec.Command(p[0], p[1:]...)
	process.Env, process.Stdout, process.Stderr = environment, &output, &output
	process.WaitDelay = 200 * time.Millisecond // a child that outlives it may hold the pipe open
	startApart(process)
	started := time.Now()
	if err := process.Start(); err != nil {
		return nil, diag.New(diag.IO, "cannot run %s: %w", p[0], err)
	}
	defer killAll(process.Process)

	ended := make(chan struct{})
	go func() {
		_ = process.Wait() // ProcessState tells how it ended
		close(ended)
	}()
	ticks := time.NewTicker(100 * time.Millisecond)
	defer ticks.Stop()
	outcome := &hunt.Outcome{}
	for {
		select {
		case <-ticks.C:
			if outcome.Hung = outcome.Hung || overdue(time.Since(started)); outcome.Hung || ctx.Err() != nil {
				killAll(process.Process)
			}
		case <-ended:
			outcome.Passed = process.ProcessState != nil && process.ProcessState.Success() && !outcome.Hung
			outcome.Took, outcome.Output = time.Since(started), string(output)
			return outcome, context.Cause(ctx)
		}
	}
}

// tail keeps the last bytes that are written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	const kept = 8 << 10
	*t = append(*t, p...)
	*t = slices.Delete(*t, 0, max(0, len(*t)-kept))
	return len(p), nil
}
