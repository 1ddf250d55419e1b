package cli

import (
	"fmt"

	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/storage"
)

// salvageCommand is keyql salvage.
type salvageCommand struct {
	Damaged string `arg:"" help:"The database file to read."`
	New     string `arg:"" help:"The database file to make; it must not exist."`
}

func (*salvageCommand) description() string {
	return "Copy the commits that come before a database file's damage into a new file. " +
		"The damaged one is never changed."
}

func (c *salvageCommand) run() int {
	salvaged, err := storage.Salvage(c.Damaged, c.New)
	if err != nil {
		return exit(failure, err)
	}
	fmt.Printf("copied %d of %d bytes of commits to %s\n",
		salvaged.Copied, salvaged.Copied+salvaged.Left, quote.Printable(c.New))
	switch {
	case salvaged.Damage != nil:
		warn(fmt.Sprintf("%s is %v; nothing from there on was copied", c.Damaged, salvaged.Damage))
	case salvaged.Left > 0:
		warn(fmt.Sprintf("%s ends in an unfinished or damaged write, which was not copied", c.Damaged))
	}
	if salvaged.Partial {
		warn(fmt.Sprintf("the damage is in the file's compacted part, so %s lacks old items as well as recent changes",
			c.New))
	}
	return success
}
