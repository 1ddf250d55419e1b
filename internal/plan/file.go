package plan

import (
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// Import loads a file into a table.
type Import struct {
	Common
	Table                      *schema.Table
	From                       Name
	Format, Delimiter, Decimal string
	Columns                    []schema.Attribute // from COLUMNS; the kind is missing where none was given
	Dates                      map[string]string  // the DATE and EPOCH columns, each with "DMY", "MDY" or ""
	Replace, PassOver          bool
	Skip                       int    // how many items at the start are left out, by AFTER ITEM
	Text                       string // the statement without that clause
}

// ImportModel makes the tables that a file defines.
type ImportModel struct {
	Common
	From     Name
	Given    []value.Attribute // by WITH
	VarFiles []Name            // by its var_file
}

// Export writes rows to a file.
type Export struct {
	Common
	Rows   *Select
	Whole  bool // whether those are all of a table or an index, in any order
	To     Name
	Format string
}

// ExportTraffic writes the patterns of SHOW TRAFFIC as a script.
type ExportTraffic struct {
	Common
	To Name
}

// ExportDesign writes the page for a design review.
type ExportDesign struct {
	Common
	To Name
}
