package render

import (
	"cmp"
	"encoding/base64"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/files/itemjson"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// csvEncoder writes a header line and a line for each row. When the header is
// open it cannot be known before the last row, so the rows wait in a spool.
type csvEncoder struct {
	out       io.Writer
	terminal  bool
	delimiter byte // zero for a comma
	forImport bool // whether to quote text that IMPORT would take for another type, or for a header

	columns    columns
	headerLine []byte // for columns
	line       []byte

	open       bool
	held       spool
	undeclared map[string]struct{}
}

// NewCSVFile returns a Writer of CSV that IMPORT can read back. The delimiter is a comma or a tab.
func NewCSVFile(out io.Writer, delimiter byte) *Writer {
	return &Writer{out: out, encoder: &csvEncoder{out: out, delimiter: delimiter, forImport: true}}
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
		e.headerLine = e.appendText(e.headerLine, name, false)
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
		line = e.appendCell(line, v, e.columns.names[i])
	}
	if len(line) == 0 {
		line = append(line, `""`...) // readers skip a blank line
	}
	line = append(line, '\n')
	e.line = line
	_, err := e.out.Write(line)
	return err
}

func (e *csvEncoder) appendCell(dst []byte, v value.Value, column string) []byte {
	switch v.Kind() {
	case value.KindMissing:
		return dst
	case value.KindString:
		text := v.Text()
		return e.appendText(dst, text, e.forImport && (text == column || CellKind(text) != value.KindString))
	case value.KindNumber, value.KindBool, value.KindNull:
		return itemjson.AppendJSON(dst, v)
	case value.KindBinary:
		return e.appendText(dst, base64.StdEncoding.EncodeToString([]byte(v.Text())), false)
	default:
		return e.appendText(dst, string(itemjson.AppendJSON(nil, v)), false)
	}
}

func (e *csvEncoder) appendText(dst []byte, text string, inQuotes bool) []byte {
	if isFormula(text) {
		text = "'" + text
	}
	if e.terminal {
		text = quote.Printable(text)
	}
	if !inQuotes && !needsQuotes(text) {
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
