package render

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/rowformat"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// A block of rows is drawn when it reaches either bound.
const (
	blockRows  = 1000
	blockBytes = 1 << 20
)

// display writes the formats for people, table, vertical and markdown, a block of rows at a time.
type display struct {
	out     io.Writer
	options Options
	page    bytes.Buffer

	// Of the current statement.
	header  report.Header
	block   []value.Item
	bytes   int
	drawn   int     // rows before the block
	largest float64 // what a full bar stands for
}

func (d *display) Begin(header report.Header) error {
	d.header = header
	d.drawn = 0
	return nil
}

func (d *display) Row(row value.Item) error {
	d.block = append(d.block, row)
	d.bytes += len(row)
	if len(d.block) < blockRows && d.bytes < blockBytes {
		return nil
	}
	return d.drawBlock()
}

func (d *display) Finish() error { return d.drawBlock() }

func (d *display) drawBlock() error {
	if len(d.block) == 0 {
		return nil
	}
	switch layout := d.header.Layout; {
	case d.options.Format == "markdown":
		d.drawMarkdown()
	case layout == report.Document:
		d.drawEach(d.drawDocument)
	case d.options.Format == "vertical":
		d.drawEach(d.drawRecord)
	case layout == report.Tree:
		d.drawEach(d.drawPlan)
	case layout == report.Findings:
		d.drawEach(d.drawFinding)
	case layout == report.Hazards:
		d.drawEach(d.drawHazard)
	case layout == report.Designs:
		d.drawEach(d.drawDesign)
	case layout == report.Changes:
		d.drawEach(d.drawChange)
	default:
		if !d.drawBox() {
			d.drawEach(d.drawRecord)
		}
	}
	d.drawn += len(d.block)
	d.block = nil
	d.bytes = 0
	_, err := d.page.WriteTo(d.out)
	d.page.Reset()
	return err
}

func (d *display) drawEach(draw func(number int, row value.Item)) {
	for i, row := range d.block {
		draw(d.drawn+i+1, row)
	}
}

// names returns the columns to show for the rows.
func (d *display) names(rows ...value.Item) []string {
	if d.header.Open {
		return presentNames(d.header.Columns, rows...)
	}
	return d.header.Columns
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

// width returns the columns of the screen, or 0 if there is no limit.
func (d *display) width() int {
	if d.options.Width == nil {
		return 0
	}
	return max(0, d.options.Width())
}

func (d *display) println(parts ...string) {
	for _, part := range parts {
		d.page.WriteString(part)
	}
	d.page.WriteByte('\n')
}

func (d *display) paint(s style, text string) string { return s.paint(text, d.options.Color) }

// drawRecord gives each attribute a line. It cuts nothing short, so it is the way to see a long value.
func (d *display) drawRecord(number int, row value.Item) {
	const maxLabelWidth = 40 // one long name must not push every value off the screen
	var c rowformat.Columns
	c.Use(d.names(row))
	c.Split(row)
	labelWidth := 0
	for _, name := range c.Names {
		labelWidth = min(max(labelWidth, widthOf(quote.Printable(name))), maxLabelWidth)
	}
	d.println(d.paint(dim, fmt.Sprintf("── row %d ──", number)))
	for i, name := range c.Names {
		label := quote.Printable(name)
		text := cellText(c.Cells[i])
		if text != "" {
			text = " " + text
		}
		d.println(d.paint(bold, label), strings.Repeat(" ", max(0, labelWidth-widthOf(label))), " │", text)
	}
}

// drawDocument draws the first column. Any others are for programs.
func (d *display) drawDocument(_ int, row value.Item) {
	for _, line := range valueLines(row.Get(d.names(row)[0])) {
		d.println(line)
	}
}

// drawFinding wraps the prose but never the fix, which is there to be pasted.
func (d *display) drawFinding(number int, row value.Item) {
	if number > 1 {
		d.println()
	}
	title := d.paint(yellow, cellText(row.Get("code")))
	if table := textOf(row, "table"); table != "" {
		title += " on " + table
	}
	if index := textOf(row, "index"); index != "" {
		title += ", index " + index
	}
	if net := textOf(row, "net_month"); net != "" && net != "0" {
		title += " · net " + net + " dollars a month"
	}
	d.println(title)
	d.drawProse(row.Get("finding"), plain)
	d.drawSQL(row.Get("fix"))
}

func (d *display) drawDesign(number int, row value.Item) {
	if number > 1 {
		d.println()
	}
	title := d.paint(yellow, textOf(row, "table"))
	if month := textOf(row, "month"); month != "" {
		title += " · " + month + " dollars a month, against " + textOf(row, "was_month") +
			" · headroom " + textOf(row, "headroom")
	}
	d.println(title)
	d.drawSQL(row.Get("definition"))
	d.drawProse(row.Get("reasons"), plain)
	if unserved := row.Get("unserved"); !unserved.Missing() {
		d.println(proseIndent, "Unserved:")
		d.drawProse(unserved, yellow)
	}
	if fix := row.Get("fix"); !fix.Missing() {
		d.println(proseIndent, "To get there:")
		d.drawSQL(fix)
	}
}

func (d *display) drawChange(number int, row value.Item) {
	if number > 1 {
		d.println()
	}
	risk, title := textOf(row, "risk"), textOf(row, "table")
	if risk != "safe" {
		risk = d.paint(red, risk)
	}
	if index := textOf(row, "index"); index != "" {
		title += ", index " + index
	}
	d.println(risk, " · ", title, ": ", textOf(row, "change"))
	d.drawProse(row.Get("why"), plain)
	if instead := row.Get("instead"); !instead.Missing() {
		d.drawProse(value.String("Instead: "+instead.Text()), cyan)
	}
	once, month := cmp.Or(textOf(row, "once"), "0"), cmp.Or(textOf(row, "month"), "0")
	if once != "0" || month != "0" {
		d.println(proseIndent, "Dollars: ", once, " once, and ", month, " a month.")
	}
}

func (d *display) drawHazard(number int, row value.Item) {
	if number > 1 {
		d.println()
	}
	title := d.paint(yellow, textOf(row, "code")) + " in " + textOf(row, "operation") + " on " + textOf(row, "table")
	if index := textOf(row, "index"); index != "" {
		title += ", index " + index
	}
	d.println(title)
	d.drawSQL(row.Get("statement"))
	d.drawProse(row.Get("finding"), plain)
	d.drawProse(row.Get("fix"), bold)
	if replay := row.Get("replay"); !replay.Missing() {
		d.println(proseIndent, "To see it again:")
		d.drawSQL(replay)
	}
}

const proseIndent = "  "

func (d *display) drawProse(text value.Value, s style) {
	width := 100
	if screen := d.width(); screen > 0 {
		width = min(width, screen)
	}
	for _, paragraph := range valueLines(text) {
		for line := range wrap(paragraph, width-len(proseIndent)) {
			d.println(proseIndent, d.paint(s, line))
		}
	}
}

func (d *display) drawSQL(text value.Value) {
	for _, line := range valueLines(text) {
		d.println(proseIndent, proseIndent, d.paint(cyan, line))
	}
}
