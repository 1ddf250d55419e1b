package datafile

import "regexp"

var totalLabel = regexp.MustCompile(`(?i)^((grand|sub)[ -]?)?(totals?|sum)\b\s*($|[:(]|\d|for\b|of\b|all\b)`)

// closingRows remembers how the last rows began, since a report may end with a total and a footer.
type closingRows struct {
	labels [3]string
	lines  [3]int
	count  int
}

func (c *closingRows) add(cells []string, line int) {
	for _, cell := range cells {
		if cell != "" {
			at := c.count % len(c.labels)
			c.labels[at] = cell
			c.lines[at] = line
			c.count++
			return
		}
	}
}

func (c *closingRows) warn(doubts *notes) {
	for i, label := range c.labels {
		if totalLabel.MatchString(label) {
			doubts.add("line %d starts with %.40q and looks like a total, but was read as an item; if it is one, delete that item and remove the row", c.lines[i], label)
		}
	}
}
