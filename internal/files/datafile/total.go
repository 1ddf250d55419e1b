package datafile

import (
	"regexp"
	"slices"
	"strings"
)

var (
	totalLabel = regexp.MustCompile(`(?i)^((grand|sub)[ -]?)?(totals?|sum)\b\s*($|[:(]|for\b|of\b|all\b)`)
	totalWord  = regexp.MustCompile(`(?i)^((grand|sub)[ -]?)?totals? `)
)

// closingTotal looks for the total that a report ends with, perhaps above a footer.
type closingTotal struct {
	label     string
	line      int
	rowsAfter int
}

// see takes each row in turn. A label such as "Total sales" counts only in a row with gaps, as it may be a name.
func (c *closingTotal) see(cells []string, width, line int) {
	c.rowsAfter++
	label := cells[slices.IndexFunc(cells, func(cell string) bool { return cell != "" })]
	if !startsLikeTotal(label) {
		return
	}
	hasGaps := len(cells) < width || slices.Contains(cells, "")
	if totalLabel.MatchString(label) || hasGaps && totalWord.MatchString(label) {
		*c = closingTotal{label: label, line: line}
	}
}

// startsLikeTotal spares most rows the patterns.
func startsLikeTotal(label string) bool {
	start := label[:min(len(label), 3)]
	return strings.EqualFold(start, "tot") || strings.EqualFold(start, "gra") || strings.EqualFold(start, "sub") || strings.EqualFold(start, "sum")
}

func (c *closingTotal) warn(doubts *notes) {
	const longestFooter = 2
	if c.line > 0 && c.rowsAfter <= longestFooter {
		doubts.add("line %d starts with %.40q and looks like a total, but was read as an item; if it is one, delete that item and remove the row", c.line, c.label)
	}
}
