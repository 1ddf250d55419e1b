package render

import (
	"cmp"
	"strings"

	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// branch is a line of a tree, with the lines or the branches below it.
type branch struct {
	text       string
	extraLines []string
	children   []branch
}

// drawPlan draws a row of EXPLAIN.
func (d *display) drawPlan(_ int, row value.Item) {
	root := strings.TrimSpace(textOf(row, "access") + " " + textOf(row, "table"))
	if index := textOf(row, "index"); index != "" {
		root += " using index " + index
	}
	d.println(d.paint(bold, root))
	var branches []branch
	for _, name := range presentNames(d.header.Columns, row) {
		if b, ok := planBranch(name, row.Get(name)); ok {
			branches = append(branches, b)
		}
	}
	d.drawBranches("", branches)
}

// planBranch describes one column, unless it is in the root or has nothing to say.
func planBranch(name string, v value.Value) (branch, bool) {
	label := quote.Printable(strings.ReplaceAll(name, "_", " "))
	switch {
	case name == "access" || name == "table" || name == "index":
		return branch{}, false
	case v == value.Bool(true):
		return branch{text: label + ": yes"}, true
	case v == value.Bool(false):
		return branch{text: label + ": no"}, name != "fetch"
	case v.Kind() == value.KindList:
		b := branch{text: label}
		for element := range v.Elements() {
			b.children = append(b.children, branch{text: planElement(name, element)})
		}
		return b, len(b.children) > 0
	}
	lines := valueLines(v)
	if len(lines) == 1 {
		return branch{text: label + ": " + lines[0]}, true
	}
	return branch{text: label, extraLines: lines}, len(lines) > 0
}

func planElement(column string, element value.Value) string {
	fields := element.Item()
	switch {
	case fields != "" && column == "rejected":
		return cmp.Or(textOf(fields, "index"), "the table") + ": " + textOf(fields, "reason")
	case fields != "" && column == "units":
		payer := "table " + textOf(fields, "table")
		if index := textOf(fields, "index"); index != "" {
			payer = "index " + index
		}
		read, write := cmp.Or(textOf(fields, "rcu"), "0"), cmp.Or(textOf(fields, "wcu"), "0")
		return payer + ": " + read + " RCU, " + write + " WCU"
	default:
		return cellText(element)
	}
}

func (d *display) drawBranches(indent string, branches []branch) {
	for i, b := range branches {
		fork, below := "├─ ", "│  "
		if i == len(branches)-1 {
			fork, below = "└─ ", "   "
		}
		d.println(d.paint(dim, indent+fork), b.text)
		for _, line := range b.extraLines {
			d.println(d.paint(dim, indent+below), line)
		}
		d.drawBranches(indent+below, b.children)
	}
}
