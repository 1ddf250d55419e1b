package schema

import (
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/value"
)

// Filed is an item as an index holds it. It is zero for an item that the index leaves out.
type Filed struct {
	Item value.Item // the whole item
	Key  string     // its key in the index, in any one encoding
	Size int        // of its entry
}

// IndexUnits returns the write units that an index takes for a change of one item. An entry
// that moves to another key is written twice, and vacate is then the cost of removing the old one.
func (d *Definition) IndexUnits(ix *Index, before, after Filed) (vacate, write float64) {
	switch {
	case before.Key == "" && after.Key == "":
		return 0, 0
	case before.Key != after.Key && before.Key != "" && after.Key != "":
		return capacity.WriteUnits(before.Size), capacity.WriteUnits(after.Size)
	case before.Key != after.Key || d.Entry(ix, before.Item) != d.Entry(ix, after.Item):
		return 0, capacity.WriteUnits(max(before.Size, after.Size))
	}
	return 0, 0
}
