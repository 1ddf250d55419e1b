package datafile

import "strconv"

// rowCounter tells whether an unnamed column only numbers the rows, as pandas and R do.
type rowCounter struct {
	first, last, cells int
	gaps               bool // as filtering leaves
	restarts           bool // as joining leaves
	other              bool // whether a cell is no row number
}

func (c *rowCounter) see(cell string) {
	n, err := strconv.Atoi(cell)
	switch {
	case err != nil || !allDigits(cell) || cell[0] == '0' && cell != "0":
		c.other = true
	case c.cells == 0:
		c.first = n
	case n > c.last:
		c.gaps = c.gaps || n > c.last+1
	case n == c.first:
		c.restarts = true
	default:
		c.other = true
	}
	c.last = n
	c.cells++
}

// countsRows is strict but for the first column, where programs put row numbers, since a yes drops the cells.
// Only a later file of several may go on from a number above 1.
func (c *rowCounter) countsRows(firstColumn, laterFile bool) bool {
	switch {
	case c.cells == 0 || c.other:
		return false
	case c.gaps || c.restarts:
		return firstColumn && c.first <= 1
	default:
		return c.first <= 1 || firstColumn && laterFile
	}
}
