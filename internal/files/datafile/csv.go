package datafile

import (
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/files/rowformat"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// csvDecoder makes an item of each row.
type csvDecoder struct {
	layout
	rows       records
	numbers    numberStyle
	notes      *notes
	ranks      []int // of each column by name, which spares sorting a full row
	attributes []value.Attribute
}

func newCSVDecoder(file *source, l layout, notes *notes, report func(done, total int64) error) (*csvDecoder, error) {
	d := &csvDecoder{layout: l, notes: notes, attributes: make([]value.Attribute, len(l.columns)), ranks: make([]int, len(l.columns))}
	d.numbers.commaAllowed = l.delimiter != ','
	byName := make([]int, len(l.columns))
	for i := range byName {
		byName[i] = i
	}
	slices.SortFunc(byName, func(a, b int) int { return strings.Compare(l.columns[a].Name, l.columns[b].Name) })
	for rank, i := range byName {
		d.ranks[i] = rank
	}
	if err := d.inferKinds(file, report); err != nil {
		return nil, err
	}
	file.lastReading = true
	return d, d.rewind(file)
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
	return nil
}

// nextRow skips copies of the header, which files joined end to end have.
func (d *csvDecoder) nextRow() (line int, err error) {
	for {
		line, err = d.rows.next()
		if err != nil || len(d.header.cells) < 2 || !d.rows.equal(d.header) {
			return line, err
		}
		d.notes.add("skipped a repeated header")
	}
}

func (d *csvDecoder) next() (value.Item, int, error) {
	line, err := d.nextRow()
	if err != nil {
		return "", line, err
	}
	cells := d.rows.cells
	if len(cells) > len(d.columns) {
		return "", line, d.tooWide()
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
		case cell == "":
		case c.Name == "":
			return "", line, diag.New(diag.Import, "column %d holds %.40q, but has no name", i+1, cell).WithHint("name it in the header, or remove it")
		case !validText && !utf8.ValidString(cell):
			err = notUTF8()
		default:
			v, err = parseCell(cell, c.Kind, &d.numbers)
		}
		if err != nil {
			return "", line, inAttribute(c.Name, err)
		}
		d.attributes[slot] = value.Attribute{Name: c.Name, Value: v}
	}
	return value.NewItem(d.attributes[:len(cells)]...), line, nil
}

func (d *csvDecoder) tooWide() error {
	namer := "the header"
	if d.header.cells == nil {
		namer = "COLUMNS"
	}
	return diag.New(diag.Import, "the row has %d cells, but %s names %d", len(d.rows.cells), namer, len(d.columns)).
		WithHint("a cell that holds the delimiter %q must be in double quotes", d.delimiter)
}

// inferKinds gives each undeclared column the one kind that all its cells have, or
// else STRING, so that a later index on it holds every row. It reads ahead until
// every such column has shown text, which may be to the end.
func (d *csvDecoder) inferKinds(file *source, report func(done, total int64) error) error {
	open := make([]bool, len(d.columns))
	undecided := 0
	for i, c := range d.columns {
		open[i] = c.Kind == value.KindMissing && c.Name != ""
		if open[i] {
			undecided++
		}
	}
	if undecided == 0 {
		return nil
	}
	if err := d.rewind(file); err != nil {
		return err
	}
	// Quotes mark text, unless the header shows that this file puts them around everything.
	quotesMarkText := slices.Contains(d.header.inQuotes, false)
	for reported := file.read; undecided > 0; {
		line, err := d.nextRow()
		if err == nil && report != nil && file.read != reported {
			reported = file.read
			err = report(file.read, file.size)
		}
		if _, badRow := errors.AsType[*diag.Error](err); badRow || errors.Is(err, io.EOF) {
			break // the second reading reports a bad row in its turn
		} else if err != nil {
			return err
		}
		for i, cell := range d.rows.cells[:min(len(d.rows.cells), len(open))] {
			if !open[i] || cell == "" {
				continue
			}
			markedText := quotesMarkText && d.rows.inQuotes[i]
			if !d.narrow(&d.columns[i], cell, markedText, line) {
				open[i] = false
				undecided--
			}
		}
	}
	return nil
}

// narrow fits a column's kind to one more cell, and reports whether it can still be other than text.
func (d *csvDecoder) narrow(c *column, cell string, markedText bool, line int) bool {
	switch kind := rowformat.CellKind(cell); {
	case kind != value.KindString && markedText:
		d.notes.add("%.40s is text because of the quotes on line %d", quote.Name(c.Name), line)
	case kind == value.KindNull:
		return true
	case kind != value.KindString && (c.Kind == value.KindMissing || c.Kind == kind):
		c.Kind = kind
		return true
	case c.Kind != value.KindMissing || resemblesNumber(cell):
		d.notes.add("%.40s is text because of %.20q on line %d", quote.Name(c.Name), cell, line)
	}
	c.Kind = value.KindString
	return false
}
