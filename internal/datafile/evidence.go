package datafile

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// cellRef is a cell that a message may cite. Its line is 0 if there is none.
type cellRef struct {
	path string
	line int
	cell string
}

// clone returns a copy that does not keep the window alive.
func (s cellRef) clone() cellRef {
	s.cell = strings.Clone(s.cell)
	return s
}

// evidence is what the CSV files of one import show about their undeclared columns, by name.
type evidence map[string]*columnEvidence

func (e evidence) of(name string) *columnEvidence {
	if e[name] == nil {
		e[name] = &columnEvidence{}
	}
	return e[name]
}

// check refuses a column of numbers that has both 1.1 and 1.10, which may be versions that a NUMBER would merge.
func (e evidence) check() error {
	for _, name := range slices.Sorted(maps.Keys(e)) {
		first, second := e[name].twins[0], e[name].twins[1]
		if e[name].kind != value.KindNumber || second.line == 0 {
			continue
		}
		elsewhere := ""
		if first.path != second.path {
			elsewhere = " of " + filepath.Base(first.path)
		}
		doubt := diag.New(diag.Import, "%.40q and %.40q on line %d%s are one number, but may be two labels",
			second.cell, first.cell, first.line, elsewhere).
			WithHint("say which: COLUMNS (%s NUMBER) or COLUMNS (%[1]s STRING)", quote.Name(name))
		return inFile(second.path, second.line, inAttribute(name, doubt))
	}
	return nil
}

// columnEvidence finds the one kind that all of a column's cells have, or else STRING, so that a later
// index on it holds every row. Seeing a cell again changes nothing.
type columnEvidence struct {
	kind   value.Kind
	odd    cellRef // the cell that made it text, if that may surprise
	quoted bool    // whether only that cell's quotes did

	decimals map[string]cellRef // by their spelling without trailing zeros
	twins    [2]cellRef         // two spellings of one decimal

	shortest, paddedLength int     // the lengths of the shortest fraction, and of that of padded
	padded                 cellRef // of the decimals that end in a zero, the one with the longest fraction
}

// see takes a cell that spells a value of the kind, and whose quotes may mark it as text.
func (c *columnEvidence) see(at cellRef, kind value.Kind, markedText bool) {
	switch {
	case kind != value.KindString && markedText:
		c.kind, c.odd, c.quoted = value.KindString, at.clone(), true
	case kind == value.KindNull:
	case kind != value.KindString && (c.kind == value.KindMissing || c.kind == kind):
		c.kind = kind
	case c.kind != value.KindMissing || resemblesNumber(at.cell):
		c.kind, c.odd = value.KindString, at.clone()
	default:
		c.kind = value.KindString
	}
}

// seeNumber takes a cell that is a number, and its spelling in plain digits.
func (c *columnEvidence) seeNumber(at cellRef, digits string) {
	const mostLabels = 4096 // a column with more different decimals than this measures something
	mark := lastMark(digits)
	fraction, short := digits[mark+1:], strings.TrimRight(digits, "0")
	if mark < 0 || len(short) == mark+1 || !allDigits(fraction) { // even as versions, 3 and 3.0 are the same
		return
	}
	c.shortest = min(cmp.Or(c.shortest, len(fraction)), len(fraction))
	if short != digits && len(fraction) > c.paddedLength {
		c.padded, c.paddedLength = at.clone(), len(fraction)
	}
	if c.twins[0].line > 0 || len(c.decimals) == mostLabels {
		return
	}
	if earlier, seen := c.decimals[short]; !seen {
		if c.decimals == nil {
			c.decimals = map[string]cellRef{}
		}
		c.decimals[strings.Clone(short)] = at.clone()
	} else if len(earlier.cell)-lastMark(earlier.cell) != len(digits)-mark {
		c.twins = [2]cellRef{earlier, at.clone()}
	}
}

// explain notes what a cell of the file at path decided about the column.
func (c *columnEvidence) explain(name, path string, notes *notes) {
	switch name = quote.Name(name); {
	case c.odd.path == path && c.quoted:
		notes.add("%.40s is text because of the quotes on line %d", name, c.odd.line)
	case c.odd.path == path:
		notes.add("%.40s is text because of %.20q on line %d", name, c.odd.cell, c.odd.line)
	case c.kind == value.KindNumber && c.padded.path == path && c.shortest < c.paddedLength:
		notes.add("%.40s is a number, so %.20q on line %d is %.20s",
			name, c.padded.cell, c.padded.line, strings.TrimRight(c.padded.cell, "0"))
	}
}

// markEvidence is what one file shows about the decimal mark of a column.
type markEvidence struct {
	shown        marks
	point, comma cellRef // the first numbers such as 1.234 and 1,234
}

func (m *markEvidence) see(at cellRef) {
	switch mark := markIn(at.cell); {
	case mark == eitherMark && strings.Contains(at.cell, ","):
		if m.comma.line == 0 {
			m.comma = at.clone()
		}
	case mark == eitherMark:
		if m.point.line == 0 {
			m.point = at.clone()
		}
	case mark&^m.shown != 0:
		if _, err := (numberStyle{}).parse(at.cell); err == nil {
			m.shown |= mark
		}
	}
}

// decide returns the column's decimal mark, or else a number that could be read in two ways. The
// column's own numbers count for more than the file's. Semicolons suggest a country with a decimal comma.
func (m *markEvidence) decide(ofFile marks, delimiter byte) (mark marks, doubtful cellRef) {
	switch shown := cmp.Or(m.shown, ofFile); {
	case shown == decimalPoint:
		return decimalPoint, cellRef{}
	case shown == decimalComma:
		return decimalComma, m.point
	case shown == 0 && delimiter != ';':
		return decimalPoint, m.comma
	default:
		return decimalPoint, cmp.Or(m.point, m.comma)
	}
}

func ambiguousNumber(cell string) error {
	at := lastMark(cell)
	whole, fraction := cell[:at], cell[at+1:]
	return diag.New(diag.Import, "%q could be %s%s or %[2]s.%[3]s", cell, whole, fraction).WithHint(decimalHint)
}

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
