package datafile

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/rowformat"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// csvDecoder makes an item of each row.
type csvDecoder struct {
	layout
	rows       records
	notes      *notes
	ranks      []int // of each column by name, which spares sorting a full row
	attributes []value.Attribute

	keys           []int           // the columns of the table's key
	readings       []reading       // by column
	dates          []*dateColumn   // by column; nil for one of another type
	summaries      map[int]verdict // the totals and footers, by line
	namesRepeat    bool
	quotesMarkText bool  // false if the header shows that this file puts them around everything
	doubts         notes // the warnings

	headers int   // how many have followed the first
	order   []int // after one, the column of each cell

	passedOver bool // whether a row has been no item
	onlyItems  bool // whether the survey met no such row, which spares the last reading the checks
}

// reading is how a column's cells are read.
type reading struct {
	numbers numberStyle
	skipped bool // whether it holds row numbers
	watched bool // whether it is a key that may hold dates
}

// newCSVDecoder returns a decoder that a survey must complete.
func newCSVDecoder(l layout, notes *notes, options Options) (*csvDecoder, error) {
	d := &csvDecoder{
		layout: l, notes: notes, attributes: make([]value.Attribute, len(l.columns)),
		ranks: make([]int, len(l.columns)),
	}
	d.quotesMarkText = slices.Contains(l.header.inQuotes, false)
	byName := make([]int, len(l.columns))
	for i := range byName {
		byName[i] = i
	}
	slices.SortFunc(byName, func(a, b int) int { return strings.Compare(l.columns[a].Name, l.columns[b].Name) })
	for rank, i := range byName {
		d.ranks[i] = rank
	}
	d.dates = make([]*dateColumn, len(l.columns))
	err := d.findDates(options)
	keys := options.Table.KeyAttributes()
	for i, c := range d.columns {
		watched := d.dates[i] == nil && schema.KindOf(keys, c.Name) == value.KindString
		d.readings = append(d.readings, reading{watched: watched})
		if options.Table.Key.Has(c.Name) {
			d.keys = append(d.keys, i)
		}
	}
	d.namesRepeat = len(setOf(schema.Names(d.columns))) < len(d.columns)
	return d, err
}

// rewind moves to the first row of data.
func (d *csvDecoder) rewind(file *source) error {
	in, err := file.window()
	for err == nil && len(in.text) < d.dataOffset && !in.ended {
		err = in.grow()
	}
	if err != nil {
		return err
	}
	in.text = in.text[min(d.dataOffset, len(in.text)):]
	in.line = d.dataLine
	d.rows = records{in: in, delimiter: d.delimiter}
	d.headers, d.order = 0, nil
	return nil
}

// nextRow reads the next row that is an item, with its cells in the order of the first header.
func (d *csvDecoder) nextRow() (line int, err error) {
	for {
		if line, err = d.rows.next(); err != nil || d.onlyItems {
			return line, err
		}
		switch isHeader, err := d.takeHeader(); {
		case err != nil:
			d.passedOver = true
			return line, err
		case isHeader:
			d.headers++
			d.notes.add("skipped a repeated header")
		case d.isRule():
			d.notes.add("skipped a line of dashes")
		case d.summaries[line] != anItem:
		case d.order != nil:
			return line, d.reorder()
		default:
			return line, nil
		}
		d.passedOver = true
	}
}

// markedText reports whether a cell of the row has quotes that say it is text.
func (d *csvDecoder) markedText(i int) bool { return d.quotesMarkText && d.rows.inQuotes[i] }

func (d *csvDecoder) next() (value.Item, int, error) {
	line, err := d.nextRow()
	if err != nil {
		return "", line, err
	}
	cells := d.rows.cells
	if len(cells) > len(d.columns) {
		return "", line, d.tooWide(len(d.columns))
	}
	validText := utf8.ValidString(d.rows.text)
	for i, cell := range cells {
		c := d.columns[i]
		slot := i
		if len(cells) == len(d.columns) {
			slot = d.ranks[i]
		}
		var v value.Value
		switch {
		case cell == "" || d.readings[i].skipped:
		case c.Name == "":
			return "", line, diag.New(diag.Import, "column %d holds %.40q, but has no name", i+1, cell).
				WithHint("name it in the header, or remove it")
		case !validText && !utf8.ValidString(cell):
			err = notUTF8()
		case d.dates[i] != nil:
			v, err = d.dates[i].parse(cell)
		case c.Kind == value.KindList || c.Kind == value.KindMap:
			v, err = d.document(c, cell)
		default:
			v, err = parseCell(cell, c.Kind, d.readings[i].numbers)
			if d.readings[i].watched {
				d.readings[i].watched = d.watchKey(c, cell, line)
			}
		}
		if err != nil {
			return "", line, inAttribute(c.Name, err)
		}
		d.attributes[slot] = value.Attribute{Name: c.Name, Value: v}
	}
	attributes := d.attributes[:len(cells)]
	if d.namesRepeat {
		attributes = slices.DeleteFunc(attributes, func(a value.Attribute) bool { return a.Value.Missing() })
	}
	return value.NewItem(attributes...), line, nil
}

func (d *csvDecoder) warnings() []string { return d.doubts }

func (d *csvDecoder) tooWide(width int) error {
	namer := "the header"
	if d.header.cells == nil {
		namer = "COLUMNS"
	}
	return diag.New(diag.Import, "the row has %d cells, but %s names %d", len(d.rows.cells), namer, width).
		WithHint("a cell that holds the delimiter %q must be in double quotes", d.delimiter)
}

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

const ruleCharacters = "-+=:|,; \t\r\n"

// isRule reports whether the row is a line of dashes, such as SQL shells draw under a header.
func (d *csvDecoder) isRule() bool {
	return strings.Contains(d.rows.text, "--") && strings.Trim(d.rows.text, ruleCharacters) == ""
}
