package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/hazard"
	"github.com/keyql/keyql/internal/serve"
	"github.com/keyql/keyql/internal/text/fileerror"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/internal/wire/hunt"
)

// huntCommand is keyql hunt.
type huntCommand struct {
	Scripts  []string   `arg:"" optional:"" name:"script" sep:"none" help:"Scripts that make the tables of each run."`
	Only     []string   `placeholder:"CODE" help:"Look for this kind of bug alone (repeatable)."`
	Port     uint16     `placeholder:"N" help:"The port, if the suite has one written in (default: a free one)."`
	Isolate  bool       `help:"Give each access key ID its own copy of the tables."`
	Commands statements `name:"command" short:"c" placeholder:"TEXT" help:"Statements to run after the scripts."`
	Format   string     `enum:"${formats}" default:"table" placeholder:"NAME" help:"How rows are shown: ${formats}."`
	settingFlags
	programArgs
}

func (*huntCommand) description() string {
	return `Run a test suite under each thing that DynamoDB may do and seldom does, and name the requests it gets wrong:

    keyql hunt schema.sql -- npm test

The suite runs many times, each on fresh tables, as under keyql serve. The exit status is 1 with findings, and 2 if
the suite fails on a plain server, at once or now and then.`
}

// Validate is called by kong.
func (c *huntCommand) Validate() error {
	if len(c.program) == 0 {
		return errors.New("expected -- and the command that runs the tests")
	}
	if slices.Contains(c.Scripts, "-") {
		return errors.New("the scripts are run many times, so none can be standard input")
	}
	for _, code := range c.Only {
		if !slices.Contains(hazard.Codes, hazard.Code(strings.ToLower(code))) {
			return fmt.Errorf("--only takes one of %v, not %q", hazard.Codes, code)
		}
	}
	return c.settingFlags.Validate()
}

func (c *huntCommand) codes() []hazard.Code {
	return slices.DeleteFunc(slices.Clone(hazard.Codes), func(code hazard.Code) bool {
		asked := func(only string) bool { return strings.EqualFold(only, string(code)) }
		return c.Only != nil && !slices.ContainsFunc(c.Only, asked)
	})
}

func (c *huntCommand) run() int {
	if err := c.program.find(); err != nil {
		cannotRun(err)
		return badUsage
	}
	ctx, stop := untilSignal(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	serve.RaiseMaxProcs()
	s := &suite{huntCommand: c}
	result, err := hunt.Run(ctx, s.run, c.codes())
	s.showProgress("")
	switch {
	case errors.Is(err, errShown):
		return badUsage
	case ctx.Err() != nil:
		return exit(badUsage, diag.New(diag.Cancelled, "interrupted"))
	case err != nil:
		return exit(badUsage, err)
	}

	for _, warning := range result.Warnings {
		warn(warning)
	}
	if result.Broken == nil || result.Findings != nil {
		if err := c.show(result, s.seed); err != nil {
			return exit(badUsage, fileerror.Cannot("write", "the output", err))
		}
	}
	switch {
	case result.Broken != nil:
		showEnd("The suite's output ended:", result.Broken)
		return exit(badUsage, brokenSuite(result.Runs))
	case len(result.Findings) > 0:
		return failure
	}
	return success
}

func brokenSuite(run int) error {
	if run == 1 {
		return diag.New(diag.Unsupported, "the suite fails on a plain server, so a fault would show nothing").
			WithHint("make it pass under keyql serve first")
	}
	return diag.New(diag.Unsupported, "the suite is flaky: with no fault, it passed run 1 and failed run %d", run).
		WithHint("mend or leave out the test that fails, since a failure under a fault says nothing until then")
}

func (c *huntCommand) show(result *hunt.Result, seed uint64) error {
	findings := make([]hazard.Finding, len(result.Findings))
	for i, f := range result.Findings {
		findings[i] = f.Finding
		findings[i].Replay = c.replay(f, seed)
		if f.Failed != nil {
			showEnd(
				fmt.Sprintf("With %s in %s on %s, the suite's output ended:", f.Code, f.Operation, f.Table),
				f.Failed,
			)
		}
	}
	listing := hazard.List(findings)
	listing.Message += " in " + quote.Count(result.Runs, "run")
	return showListing(listing, c.Format)
}

// showEnd writes the last lines of a run's output on standard error.
func showEnd(title string, outcome *hunt.Outcome) {
	const most = 15
	lines := strings.Split(strings.TrimSpace(strings.ReplaceAll(outcome.Output, "\r\n", "\n")), "\n")
	if outcome.Hung {
		lines = append(lines, fmt.Sprintf("(it hung, and was stopped after %s)", outcome.Took.Round(time.Second)))
	}
	fmt.Fprintln(os.Stderr, quote.Printable(title))
	for _, line := range lines[max(0, len(lines)-most):] {
		fmt.Fprintln(os.Stderr, "  |", quote.Printable(strings.ReplaceAll(line, "\t", "    ")))
	}
	fmt.Fprintln(os.Stderr)
}

// replay returns a command line under which a finding shows again.
func (c *huntCommand) replay(f hunt.Finding, seed uint64) string {
	words := []string{"keyql", "serve", "--port", fmt.Sprint(c.Port)}
	if c.Isolate {
		words = append(words, "--isolate")
	}
	settings, seeded := c.Settings, fmt.Sprint("seed=", seed)
	if !slices.Contains(settings, seeded) {
		settings = slices.Concat([]string{seeded}, settings)
	}
	for _, setting := range settings {
		words = append(words, "--set", setting)
	}
	words = append(words, c.Scripts...)
	for _, text := range c.Commands {
		words = append(words, "-c", text)
	}
	var sets []string
	if f.Faults.Kinds != 0 {
		sets = append(sets, "SET fault = "+f.Faults.Kinds.String(), "SET fault_pace = "+string(f.Faults.Pace))
	}
	if f.Faults.Shapes != "" {
		sets = append(sets, "SET fault_shapes = "+quote.String(f.Faults.Shapes))
	}
	if f.Faults.Table != "" {
		sets = append(sets, "SET fault_table = "+quote.String(f.Faults.Table))
	}
	if sets != nil { // they follow the scripts, as in the hunt, so that what those have written is not stale
		words = append(words, "-c", strings.Join(sets, "; "))
	}
	if f.Failed == nil {
		words = append(words, "--finally", "SHOW HAZARDS")
	}
	return quote.Command(slices.Concat(words, []string{"--"}, c.program)...)
}
