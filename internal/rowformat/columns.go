package rowformat

import (
	"slices"
	"strings"

	"github.com/keyql/keyql/value"
)

// Columns sorts the attributes of a row into cells, without allocating.
type Columns struct {
	Names  []string          // set by Use
	byName []int             // positions in Names, in the order that items keep attributes
	Cells  []value.Value     // the last row's, one for each name
	Extra  []value.Attribute // the last row's attributes that have no column
}

// Use sets the names and reports whether they changed. They seldom do in a long script.
func (c *Columns) Use(names []string) bool {
	if slices.Equal(c.Names, names) {
		return false
	}
	c.Names = append(c.Names[:0], names...)
	c.Cells = make([]value.Value, len(names))
	c.byName = c.byName[:0]
	for i := range names {
		c.byName = append(c.byName, i)
	}
	slices.SortFunc(c.byName, func(a, b int) int { return strings.Compare(c.Names[a], c.Names[b]) })
	return true
}

// Split puts the row's attributes in Cells, and those that have no column in Extra.
func (c *Columns) Split(row value.Item) {
	clear(c.Cells)
	c.Extra = c.Extra[:0]
	pending := c.byName
	for name, v := range row.All() {
		placed := false
		for ; len(pending) > 0; pending = pending[1:] {
			if column := c.Names[pending[0]]; column == name {
				c.Cells[pending[0]] = v
				placed = true
			} else if placed || column > name {
				break
			}
		}
		if !placed {
			c.Extra = append(c.Extra, value.Attribute{Name: name, Value: v})
		}
	}
}
