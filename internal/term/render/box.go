package render

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/rowformat"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

const (
	minColumnWidth = 8 // text is not squeezed below this
	maxCellLines   = 8 // the rest of a wrapped cell is cut
	barWidth       = 20
	// maxBoxWidth applies when the screen sets no limit. Every row is padded to
	// the widest, so one huge value would otherwise multiply the output.
	maxBoxWidth = 4096
)

// boxColumn is one column of a block, as text.
type boxColumn struct {
	title    string
	cells    []string
	numeric  bool // whether it has nothing but numbers
	bars     bool
	width    int
	minWidth int // the narrowest that it may become
}

// drawBox draws the block as a table, unless it cannot be made to fit.
func (d *display) drawBox() bool {
	names := d.names(d.block...)
	screen := d.width()
	room := screen
	if screen == 0 {
		room = maxBoxWidth
	}
	if len(names) == 0 || len(names)*len("|x") > room {
		return false
	}
	box := boxColumns(names, d.block)
	if d.header.Layout == report.Bars {
		box = append(box, d.barColumn())
	}
	for _, padding := range []string{" ", ""} { // a tight table still reads better than none
		inside := room - len(box)*len("|"+padding+padding) - len("|")
		if totalWidth(box, math.MaxInt) <= inside || screen > 0 && shrink(box, inside) {
			d.println(d.renderBox(box, padding))
			return true
		}
	}
	return false
}

func boxColumns(names []string, rows []value.Item) []boxColumn {
	box := make([]boxColumn, len(names))
	for i, name := range names {
		box[i] = boxColumn{title: quote.Printable(name), numeric: true}
	}
	var c rowformat.Columns
	c.Use(names)
	for _, row := range rows {
		c.Split(row)
		for i, v := range c.Cells {
			column := &box[i]
			cell := cellText(v)
			column.cells = append(column.cells, cell)
			column.width = max(column.width, widthOf(cell))
			column.numeric = column.numeric && (v.Missing() || v.Kind() == value.KindNumber)
		}
	}
	for i := range box {
		column := &box[i]
		column.numeric = column.numeric && column.width > 0
		column.minWidth = minColumnWidth
		if column.numeric { // a number in two pieces reads as two numbers
			column.minWidth = max(column.minWidth, column.width)
		}
		column.width = max(column.width, widthOf(column.title))
	}
	return box
}

// barColumn scales each row's "bytes" to those of the statement's first row.
// It has no cells: bars are drawn once the width is settled.
func (d *display) barColumn() boxColumn {
	if d.drawn == 0 {
		d.largest = numberOf(d.block[0], "bytes")
	}
	return boxColumn{bars: true, width: barWidth, minWidth: minColumnWidth}
}

func numberOf(row value.Item, name string) float64 {
	n, _ := strconv.ParseFloat(row.Get(name).Text(), 64) // what is no number counts as 0
	return n
}

// bar draws a share of a width in eighths of a character. Any share above 0 shows.
func bar(part, whole float64, width int) string {
	if part <= 0 || whole <= 0 {
		return ""
	}
	eighths := max(1, int(math.Round(min(part/whole, 1)*float64(width*8))))
	return strings.Repeat("█", eighths/8) + [8]string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
}

// cappedWidth returns the column's width if the widest columns are held to limit.
func (c *boxColumn) cappedWidth(limit int) int { return min(c.width, max(c.minWidth, limit)) }

func totalWidth(box []boxColumn, limit int) int {
	total := 0
	for i := range box {
		total += box[i].cappedWidth(limit)
	}
	return total
}

// shrink narrows the widest columns until all fit the room, and reports whether they can.
func shrink(box []boxColumn, room int) bool {
	if totalWidth(box, 0) > room {
		return false
	}
	limit := room
	for totalWidth(box, limit) > room {
		limit--
	}
	for i := range box {
		box[i].width = box[i].cappedWidth(limit)
	}
	return true
}

func (d *display) renderBox(box []boxColumn, padding string) string {
	writer := table.NewWriter()
	writer.SetStyle(table.StyleLight)
	writer.Style().Format.Header = text.FormatDefault
	writer.Style().Box.PaddingLeft = padding
	writer.Style().Box.PaddingRight = padding
	titles := make(table.Row, len(box))
	var configs []table.ColumnConfig
	for i, column := range box {
		lines := slices.Collect(wrap(column.title, column.width))
		for j := range lines {
			lines[j] = d.paint(bold, lines[j])
		}
		titles[i] = strings.Join(lines, "\n")
		if column.numeric {
			right := table.ColumnConfig{Number: i + 1, Align: text.AlignRight, AlignHeader: text.AlignRight}
			configs = append(configs, right)
		}
	}
	writer.AppendHeader(titles)
	writer.SetColumnConfigs(configs)
	for r, row := range d.block {
		cells := make(table.Row, len(box))
		for i, column := range box {
			if column.bars {
				cells[i] = d.paint(cyan, bar(numberOf(row, "bytes"), d.largest, column.width))
			} else {
				cells[i] = fitCell(column.cells[r], column.width)
			}
		}
		writer.AppendRow(cells)
	}
	return writer.Render()
}

// fitCell wraps a cell to a width, and ends it with an ellipsis if it runs too long.
func fitCell(cell string, width int) string {
	var lines []string
	for line := range wrap(cell, width) {
		if len(lines) == maxCellLines {
			last, _ := cutAtWidth(lines[maxCellLines-1], width-1)
			lines[maxCellLines-1] = last + "…"
			break
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}
