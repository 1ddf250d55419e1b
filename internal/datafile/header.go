package datafile

import (
	"slices"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/rowformat"
)

// Files that are joined end to end have a header at each seam, perhaps with the columns in another order.

// columnNamed returns the position of the header's cell that a cell spells, or -1.
func (d *csvDecoder) columnNamed(cell string) int {
	if at := slices.Index(d.header.cells, cell); at >= 0 {
		return at
	}
	return slices.IndexFunc(d.header.cells, func(name string) bool { return rowformat.SameName(cell, name) })
}

// takeHeader reports whether the row is another header, whose order of columns then holds for the rows below.
func (d *csvDecoder) takeHeader() (bool, error) {
	if !d.namesKey() || d.quotesMarkItem() {
		return false, nil
	}
	order := make([]int, len(d.rows.cells))
	known, unknown := 0, ""
	for i, cell := range d.rows.cells {
		order[i] = d.columnNamed(cell)
		switch {
		case cell == "" && i < len(d.header.cells) && d.header.cells[i] == "":
			order[i] = i
		case order[i] < 0 && cell == "":
			unknown = "an unnamed column"
		case order[i] < 0 || slices.Contains(order[:i], order[i]):
			unknown = "the column " + cell
		case cell != "":
			known++
		}
	}
	switch {
	case known < min(2, len(d.header.cells)):
		return false, nil
	case unknown != "":
		return false, diag.New(diag.Import, "this looks like a second header, but it adds %.60s", unknown).
			WithHint("save each part as a file, and import their folder; if it is an item, quote only its first cell")
	}
	d.order = order
	return true, nil
}

// namesKey reports whether a row spells the header's names for the key, which spares most rows a closer look.
func (d *csvDecoder) namesKey() bool {
	for _, i := range d.keys {
		spellsKey := func(cell string) bool { return rowformat.SameName(cell, d.header.cells[i]) }
		if d.header.cells == nil || !slices.ContainsFunc(d.rows.cells, spellsKey) {
			return false
		}
	}
	return len(d.keys) > 0
}

// quotesMarkItem reports whether the row is as EXPORT writes an item that spells the header: its first
// name is quoted for no reason. A program that does so in a header quotes the other names too.
func (d *csvDecoder) quotesMarkItem() bool {
	first := slices.IndexFunc(d.rows.cells, func(cell string) bool { return cell != "" && d.columnNamed(cell) >= 0 })
	if len(d.rows.cells) > 1 && !slices.Contains(d.rows.inQuotes, false) {
		return false
	}
	return d.markedText(first) && !d.header.inQuotes[d.columnNamed(d.rows.cells[first])]
}

// reorder puts the row's cells where the first header has their columns.
func (d *csvDecoder) reorder() error {
	if len(d.rows.cells) > len(d.order) {
		return d.tooWide(len(d.order))
	}
	width := len(d.header.cells)
	sorted := row{cells: make([]string, width), inQuotes: make([]bool, width)}
	for i, cell := range d.rows.cells {
		sorted.cells[d.order[i]], sorted.inQuotes[d.order[i]] = cell, d.rows.inQuotes[i]
	}
	d.rows.row = sorted
	return nil
}

// isRule reports whether the row is a line of dashes, such as SQL shells draw under a header.
func (d *csvDecoder) isRule() bool {
	return strings.Contains(d.rows.text, "--") && strings.Trim(d.rows.text, "-+=:|,; \t\r\n") == ""
}
