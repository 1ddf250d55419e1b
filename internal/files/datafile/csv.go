package datafile

import (
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/files/rowformat"
	"github.com/keyql/keyql/internal/schema"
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

	dates       []*dateColumn // by column; nil for one of another type
	watched     []bool        // by column, whether it is a key that may hold dates
	namesRepeat bool
	closing     closingTotal
	doubts      notes // the warnings
}

func newCSVDecoder(file *source, l layout, notes *notes, options Options) (*csvDecoder, error) {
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
	d.dates = make([]*dateColumn, len(l.columns))
	if err := d.examineDates(file, options); err != nil {
		return nil, err
	}
	if err := d.inferKinds(file, options.ReadingAhead); err != nil {
		return nil, err
	}
	keys := options.Table.KeyAttributes()
	for i, c := range d.columns {
		d.watched = append(d.watched, d.dates[i] == nil && schema.KindOf(keys, c.Name) == value.KindString)
	}
	d.namesRepeat = len(setOf(schema.Names(d.columns))) < len(d.columns)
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
	if errors.Is(err, io.EOF) {
		d.closing.warn(&d.doubts)
	}
	if err != nil {
		return "", line, err
	}
	cells := d.rows.cells
	d.closing.see(cells, len(d.columns), line)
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
		case d.dates[i] != nil:
			v, err = d.dates[i].parse(cell)
		case c.Kind == value.KindList || c.Kind == value.KindMap:
			v, err = d.document(c, cell)
		default:
			v, err = parseCell(cell, c.Kind, &d.numbers)
			if err != nil && oneComma.MatchString(cell) && d.groupsFollow(i) {
				d.numbers.commaGroups = true
				v, err = parseCell(cell, c.Kind, &d.numbers)
			}
			if d.watched[i] {
				d.watched[i] = d.watchKey(c, cell, line)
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

func (d *csvDecoder) warnings() []string {
	if d.delimiter == ';' { // the mark of a country with a decimal comma
		return slices.Concat(d.numbers.ambiguityWarnings(), d.doubts)
	}
	return d.doubts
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
	// Quotes mark text, unless the header shows that this file puts them around everything.
	quotesMarkText := slices.Contains(d.header.inQuotes, false)
	return d.readAhead(file, report, func(line int) bool {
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
		return undecided > 0
	})
}

// readAhead visits the rows from the first, for as long as visit returns true.
func (d *csvDecoder) readAhead(file *source, report func(done, total int64) error, visit func(line int) bool) error {
	if err := d.rewind(file); err != nil {
		return err
	}
	for reported := file.read; ; {
		line, err := d.nextRow()
		if err == nil && report != nil && file.read != reported {
			reported = file.read
			err = report(file.read, file.size)
		}
		if _, badRow := errors.AsType[*diag.Error](err); badRow || errors.Is(err, io.EOF) {
			return nil // the last reading reports a bad row in its turn
		}
		if err != nil || !visit(line) {
			return err
		}
	}
}

// narrow fits a column's kind to one more cell, and reports whether it can still be other than text.
func (d *csvDecoder) narrow(c *column, cell string, markedText bool, line int) bool {
	kind := rowformat.CellKind(cell)
	if kind == value.KindString {
		if document := consoleValue(cell); !document.Missing() && d.fromConsole {
			kind = document.Kind()
		} else if !document.Missing() && len(cell) > len("{}") {
			d.warnOfTypedJSON(*c)
		}
	}
	switch {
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
