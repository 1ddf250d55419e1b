package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/keyql/keyql/internal/design/change"
	"github.com/keyql/keyql/internal/model"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// The exit statuses of keyql diff, besides success.
const (
	risky      = 1
	uncompared = 2
)

// diffCommand is keyql diff.
type diffCommand struct {
	Old string `arg:"" help:"What is deployed: a .sql script, a definition file or folder, a database file, or dynamodb://?region=NAME&profile=NAME&endpoint=URL."`
	New string `arg:"" help:"What is to be: a .sql script, a definition file or folder, or a database file."`

	With     []string `sep:"none" placeholder:"SCRIPT" help:"Items, ASSUME and patterns, run on OLD's tables in memory (repeatable)."`
	Vars     []string `name:"var" sep:"none" placeholder:"NAME=VALUE" help:"A parameter or variable, for both sides (repeatable)."`
	VarFiles []string `name:"var-file" sep:"none" placeholder:"FILE" help:"Terraform variables, for both sides (repeatable)."`
	Via      *string  `enum:"api,cloudformation,terraform" placeholder:"TOOL" help:"Who deploys it: api, cloudformation or terraform (default: by the kind of NEW)."`
	Allow    []string `enum:"safe,disrupts,rejected,destroys" placeholder:"RISK" help:"Do not fail for disrupts, rejected or destroys (repeatable)."`
	Steps    bool     `help:"Print, in place of the rows, a script that makes the change in the safest order."`
	Format   string   `enum:"${formats}" default:"table" placeholder:"NAME" help:"How rows are shown: ${formats}."`
}

func (*diffCommand) description() string {
	return `Say what deploying NEW over OLD will destroy, break or cost. Neither is changed, and no file is written.

    keyql diff base/infra infra --with app.sql --format markdown

The exit status is 0 if every change is safe or allowed, 1 if not, and 2 if a side cannot be read.`
}

// Validate is called by kong.
func (c *diffCommand) Validate() error {
	for _, variable := range c.Vars {
		if strings.Index(variable, "=") < 1 {
			return fmt.Errorf("--var needs NAME=VALUE, not %q", variable)
		}
	}
	if isURL(c.New) {
		return errors.New("only OLD can be on DynamoDB")
	}
	return nil
}

func (c *diffCommand) run() int {
	ctx, stop := untilSignal(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	diff, err := c.compare(ctx)
	if errors.Is(err, errShown) {
		return uncompared
	}
	if err == nil {
		err = c.print(diff)
	}
	if err != nil {
		return exit(uncompared, err)
	}
	for _, made := range diff.Changes() {
		if made.Risk != change.Safe && !slices.Contains(c.Allow, made.Risk.String()) {
			return risky
		}
	}
	return success
}

func (c *diffCommand) compare(ctx context.Context) (*change.Diff, error) {
	options := model.Options{Given: c.given(), VarFiles: c.VarFiles, Comparing: true}
	after, err := readSide(ctx, c.New, options, nil)
	if err != nil {
		return nil, err
	}
	defer after.close()
	before, err := readSide(ctx, c.Old, options, after.model)
	if err != nil {
		return nil, err
	}
	defer before.close()

	warnOfSlips(before.model, after.model, options.Given)

	via := change.ToolOf(after.model.Format)
	if c.Via != nil {
		via = change.Tool(*c.Via)
	}
	diff := change.Compare(before.model, after.model, via)
	evidence, err := before.evidence(ctx, diff.Tables(), c.With, after)
	if err != nil {
		return nil, err
	}
	return diff, diff.Weigh(ctx, evidence)
}

// given returns the values of --var. The last of a name wins.
func (c *diffCommand) given() (values []value.Attribute) {
	seen := map[string]bool{}
	for _, variable := range slices.Backward(c.Vars) {
		if name, text, _ := strings.Cut(variable, "="); !seen[name] {
			seen[name] = true
			values = append(values, value.Attribute{Name: name, Value: value.String(text)})
		}
	}
	return values
}

// warnOfSlips tells of signs that what is compared is not what was meant, which would hide a change.
func warnOfSlips(before, after *model.Model, given []value.Attribute) {
	if len(before.Tables)+len(after.Tables) == 0 {
		warn("neither side defines a table; of a folder's subfolders, only modules and nested stacks are read")
	}
	for _, entry := range given {
		if !slices.Contains(before.Used, entry.Name) && !slices.Contains(after.Used, entry.Name) {
			warn("--var gives " + quote.Name(entry.Name) + ", which no table of either side uses")
		}
	}
}

func (c *diffCommand) print(diff *change.Diff) error {
	listing := diff.Listing()
	if c.Steps {
		script, err := diff.Steps()
		if err != nil {
			return err
		}
		if c.Format != "markdown" {
			out := bufio.NewWriter(os.Stdout)
			fmt.Fprint(out, script)
			return flush(out)
		}
		listing = report.NewListing(report.Document, "script")
		listing.Add(report.Text("script", script))
	} else if c.Format == "markdown" {
		fmt.Printf("**%s**\n\n", listing.Message) // it holds no text of the user's
	}
	return showListing(listing, c.Format)
}
