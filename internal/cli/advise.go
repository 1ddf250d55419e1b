package cli

import "os"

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
	return trial{scriptFlags: c.scriptFlags, scripts: c.Scripts, question: "ADVISE", format: c.Format}.run(os.Stdout)
}
