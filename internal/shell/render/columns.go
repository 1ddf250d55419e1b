package render

import (
	"maps"
	"slices"
	"strings"

	"github.com/keyql/keyql/value"
)

// columns sorts the attributes of a row into cells, without allocating.
type columns struct {
	names  []string
	byName []int         // positions in names, in the order that items keep attributes
	cells  []value.Value // the last row's, one for each name
	extra  []value.Attribute
}

// use sets the names and reports whether they changed. They seldom do in a long script.
func (c *columns) use(names []string) bool {
	if slices.Equal(c.names, names) {
		return false
	}
	c.names = append(c.names[:0], names...)
	c.cells = make([]value.Value, len(names))
	c.byName = c.byName[:0]
	for i := range names {
		c.byName = append(c.byName, i)
	}
	slices.SortFunc(c.byName, func(a, b int) int { return strings.Compare(c.names[a], c.names[b]) })
	return true
}

// split puts the row's attributes in cells, and those that have no column in extra.
func (c *columns) split(row value.Item) {
	clear(c.cells)
	c.extra = c.extra[:0]
	pending := c.byName
	for name, v := range row.All() {
		placed := false
		for ; len(pending) > 0; pending = pending[1:] {
			order := strings.Compare(c.names[pending[0]], name)
			if order > 0 {
				break
			}
			if order == 0 {
				c.cells[pending[0]], placed = v, true
			}
		}
		if !placed {
			c.extra = append(c.extra, value.Attribute{Name: name, Value: v})
		}
	}
}

// presentNames returns the attributes that any of the rows has: the declared
// ones in their order, then the others by name.
func presentNames(declared []string, rows ...value.Item) []string {
	present := map[string]bool{}
	for _, row := range rows {
		for name := range row.All() {
			present[name] = true
		}
	}
	var names []string
	for _, name := range declared {
		if present[name] {
			names = append(names, name)
			delete(present, name)
		}
	}
	return append(names, slices.Sorted(maps.Keys(present))...)
}
