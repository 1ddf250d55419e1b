package backend

import (
	"iter"

	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// Load is a stream of items for one table.
type Load struct {
	Table    *schema.Table
	Rows     iter.Seq2[Row, error]
	Replace  bool  // whether an item may overwrite another
	PassOver bool  // whether an item whose key is taken is left out, and no error
	MaxBytes int64 // the most that the embedded store may take in, or 0 for any amount

	// A Remote that stops sets these.
	Taken      int             // how many rows it had read
	Unfinished []UnfinishedRow // those of them that it may not have stored, in order
}

// UnfinishedRow is a row whose Status is NotMade or Unknown.
type UnfinishedRow struct {
	Row
	Number int // its place among the rows, from 1
	Status Status
}

// Row is an item, and its line in the file it came from.
type Row struct {
	Item value.Item
	Line int
}

// KeyTaken is the error for a row whose key is taken: by the row on an
// earlier line or, if that is 0, by an item in the table.
func (l *Load) KeyTaken(item value.Item, earlierLine int) error {
	return fault.Cause{Reason: fault.KeyTaken, Owner: l.Table.Owner(nil), Value: l.Table.Key.Of(item), Actual: int64(earlierLine)}.Err()
}
