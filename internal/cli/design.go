package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/keyql/keyql/internal/text/fileerror"
)

// The exit statuses that only keyql design has.
const (
	unserved   = 3
	undesigned = 4
)

// designCommand is keyql design.
type designCommand struct {
	Scripts []string `arg:"" name:"script" sep:"none" help:"Scripts that define the tables, load items and create the patterns; - is standard input."`
	scriptFlags
}

func (*designCommand) description() string {
	return `Run the scripts in memory, and print the cheapest sound design for their patterns, as a script:

    keyql design app.sql > design.sql

The exit status is 1 if a statement failed, 3 if no design serves some pattern, and 4 if there is no table, or a
table lacks the items or patterns to design it from. What the scripts export is not kept.`
}

func (c *designCommand) run() int {
	var row bytes.Buffer
	t := trial{scriptFlags: c.scriptFlags, scripts: c.Scripts, question: "DESIGN AS SCRIPT", format: "jsonl"}
	status := t.run(&row)
	if row.Len() == 0 {
		return status
	}
	var design struct {
		Script               string
		Unserved, Undesigned int
	}
	if err := json.Unmarshal(row.Bytes(), &design); err != nil {
		return exit(failure, err)
	}
	if design.Script == "" {
		warn("nothing to design: CREATE TABLE for each kind of item, INSERT some, " +
			"and CREATE PATTERN for each use of them")
		return cmp.Or(status, undesigned)
	}
	if _, err := fmt.Println(design.Script); err != nil {
		return exit(failure, fileerror.Cannot("write", "the output", err))
	}
	switch {
	case design.Undesigned > 0:
		return cmp.Or(status, undesigned)
	case design.Unserved > 0:
		return cmp.Or(status, unserved)
	}
	return status
}
