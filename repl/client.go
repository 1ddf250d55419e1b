package repl

import (
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/term/render"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// progressDelay is how long work may take before it gets a progress bar.
const progressDelay = 200 * time.Millisecond

// client is the executor's view of the shell while a statement runs.
type client struct {
	console *console
	rows    *render.Writer
	names   *catalog                   // set at the prompt, to learn names from results
	ask     func(question string) bool // set while a statement typed at the prompt runs

	hasRows bool
	task    string
	started time.Time // when progress was first reported
	bar     *progressbar.ProgressBar
}

func (c *client) Begin(header report.Header) error {
	if c.names != nil {
		c.names.noteHeader(header)
	}
	return c.rows.Begin(header)
}

func (c *client) Row(row value.Item) error {
	if !c.hasRows {
		c.hasRows = true
		c.clearBar()
	}
	if c.names != nil {
		c.names.noteRow(row)
	}
	return c.rows.Row(row)
}

func (c *client) Confirm(question string) bool {
	c.clearBar()
	return c.ask == nil || c.ask(question)
}

func (c *client) Progress(progress report.Progress) {
	wouldCoverRows := c.hasRows && c.console.stdout.isTerminal()
	if !c.console.stderr.isTerminal() || wouldCoverRows {
		return
	}
	if c.started.IsZero() {
		c.started = time.Now()
	}
	if time.Since(c.started) < progressDelay {
		return
	}
	if c.bar == nil || progress.Task != c.task {
		c.startBar(progress)
	}
	// A bar that cannot be drawn must not fail the work.
	if progress.Done == 0 && progress.Total == 0 {
		_ = c.bar.Add(1) // it is drawn only when its count changes, though this one is not shown
	} else {
		_ = c.bar.Set64(progress.Done)
	}
}

func (c *client) startBar(progress report.Progress) {
	c.clearBar()
	options := []progressbar.Option{
		progressbar.OptionSetWriter(c.console.errors()),
		progressbar.OptionSetDescription(quote.Printable(progress.Task)),
		progressbar.OptionSetWidth(20),
		progressbar.OptionSetPredictTime(false), // it would count the work done before the bar as instant
		progressbar.OptionSetElapsedTime(false),
		progressbar.OptionThrottle(100 * time.Millisecond),
		progressbar.OptionSetSpinnerChangeInterval(0), // no goroutine of its own
		progressbar.OptionClearOnFinish(),
	}
	total := progress.Total
	if total == 0 {
		total = -1 // a spinner, in place of a percentage
	}
	if total < 0 && progress.Done > 0 {
		options = append(options, progressbar.OptionShowCount(), progressbar.OptionShowBytes(progress.Bytes))
	}
	c.task = progress.Task
	c.bar = progressbar.NewOptions64(total, options...)
}

func (c *client) clearBar() {
	if c.bar != nil {
		_ = c.bar.Clear()
		c.bar = nil
	}
}

// endStatement is called when a statement has run, before its outcome is shown.
// The table is the one that it read, if any.
func (c *client) endStatement(text *source.Text, table string) {
	c.clearBar()
	c.hasRows = false
	c.started = time.Time{}
	if c.names != nil {
		c.names.noteStatement(text.Body(), table)
	}
}
