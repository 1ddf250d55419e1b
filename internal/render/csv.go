package render

import (
	"cmp"
	"encoding/base64"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/itemjson"
	"github.com/keyql/keyql/internal/quote"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/value"
)

// csvEncoder writes a header line and a line for each row. When the header is
// open it cannot be known before the last row, so the rows wait in a spool.
type csvEncoder struct {
	out       io.Writer
	terminal  bool
	delimiter byte // zero for a comma

	columns    columns
	headerLine []byte // for columns
	line       []byte

	open       bool
	held       spool
	undeclared map[string]struct{}
}

// NewDelimited returns a Writer of CSV whose delimiter is a comma, a semicolon or a tab.
func NewDelimited(out io.Writer, delimiter byte) *Writer {
	return &Writer{out: out, encoder: &csvEncoder{out: out, delimiter: delimiter}}
}

func (e *csvEncoder) Begin(header report.Header) error {
	e.use(header.Columns)
	if e.open = header.Open; e.open {
		return nil
	}
	_, err := e.out.Write(e.headerLine)
	return err
}

func (e *csvEncoder) use(names []string) {
	if !e.columns.use(names) {
		return
	}
	e.headerLine = e.headerLine[:0]
	for i, name := range names {
		if i > 0 {
			e.headerLine = append(e.headerLine, cmp.Or(e.delimiter, ','))
		}
		e.headerLine = e.appendText(e.headerLine, name)
	}
	e.headerLine = append(e.headerLine, '\n')
}

func (e *csvEncoder) Row(row value.Item) error {
	if !e.open {
		return e.writeRow(row)
	}
	e.columns.split(row)
	for _, attribute := range e.columns.extra {
		if e.undeclared == nil {
			e.undeclared = map[string]struct{}{}
		}
		if _, known := e.undeclared[attribute.Name]; !known {
			e.undeclared[strings.Clone(attribute.Name)] = struct{}{} // a clone does not keep the row alive
		}
	}
	return e.held.add(row)
}

func (e *csvEncoder) finish() error {
	if !e.open {
		return nil
	}
	defer e.held.reset()
	if len(e.undeclared) > 0 {
		e.use(slices.Concat(e.columns.names, slices.Sorted(maps.Keys(e.undeclared))))
		e.undeclared = nil
	}
	if _, err := e.out.Write(e.headerLine); err != nil {
		return err
	}
	return e.held.each(e.writeRow)
}

func (e *csvEncoder) writeRow(row value.Item) error {
	e.columns.split(row)
	line := e.line[:0]
	for i, v := range e.columns.cells {
		if i > 0 {
			line = append(line, cmp.Or(e.delimiter, ','))
		}
		line = e.appendCell(line, v)
	}
	if len(line) == 0 {
		line = append(line, `""`...) // readers skip a blank line
	}
	line = append(line, '\n')
	e.line = line
	_, err := e.out.Write(line)
	return err
}

func (e *csvEncoder) appendCell(dst []byte, v value.Value) []byte {
	switch v.Kind() {
	case value.KindMissing:
		return dst
	case value.KindString:
		return e.appendText(dst, v.Text())
	case value.KindNumber, value.KindBool, value.KindNull:
		return itemjson.AppendJSON(dst, v)
	case value.KindBinary:
		return e.appendText(dst, base64.StdEncoding.EncodeToString([]byte(v.Text())))
	default:
		return e.appendText(dst, string(itemjson.AppendJSON(nil, v)))
	}
}

func (e *csvEncoder) appendText(dst []byte, text string) []byte {
	if isFormula(text) {
		text = "'" + text
	}
	if e.terminal {
		text = quote.Printable(text)
	}
	if !needsQuotes(text) {
		return append(dst, text...)
	}
	dst = append(dst, '"')
	for i := range len(text) {
		if text[i] == '"' {
			dst = append(dst, '"')
		}
		dst = append(dst, text[i])
	}
	return append(dst, '"')
}

// isFormula reports whether a spreadsheet might run text. It looks past leading
// apostrophes, so that a reader can tell the one that was added from the text's own.
func isFormula(text string) bool {
	for _, r := range text {
		switch r {
		case '\'', ' ':
		case '=', '+', '-', '@', '\t', '\r', '\n', '＝', '＋', '－', '＠':
			return true
		default:
			return false
		}
	}
	return false
}

// Unguard returns the text that a CSV cell was written for: it removes the
// apostrophe that keeps a spreadsheet from running it.
func Unguard(cell string) string {
	if cell != "" && cell[0] == '\'' && isFormula(cell) {
		return cell[1:]
	}
	return cell
}

// special has the semicolon and the tab because some spreadsheets split at them.
var special = [256]bool{',': true, '"': true, '\n': true, '\r': true, ';': true, '\t': true}

func needsQuotes(text string) bool {
	for i := range len(text) {
		if special[text[i]] {
			return true
		}
	}
	return text == "" || text[0] == ' ' || text[len(text)-1] == ' ' || strings.HasPrefix(text, "\uFEFF")
}
