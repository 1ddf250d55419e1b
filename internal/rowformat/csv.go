package rowformat

import (
	"cmp"
	"encoding/base64"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// CSVOptions say how to write CSV.
type CSVOptions struct {
	Delimiter byte // a comma or a tab; zero for a comma
	Printable bool // whether to escape control characters, for a terminal
	ForImport bool // whether to quote text that IMPORT would take for another type, a header or a total
}

// csvEncoder writes a header line and a line for each row. When the header is
// open it cannot be known before the last row, so the rows wait in a spool.
type csvEncoder struct {
	out     io.Writer
	options CSVOptions

	columns    Columns
	headerLine []byte // for columns
	line       []byte

	open       bool
	held       spool
	undeclared map[string]struct{}
	// draft is the output so far of a short result, which is right unless a later row adds a column.
	draft    []byte
	drafting bool
}

const maxDraftBytes = 64 << 10

// NewCSV returns an Encoder of CSV with a header line.
func NewCSV(out io.Writer, options CSVOptions) Encoder {
	options.Delimiter = cmp.Or(options.Delimiter, ',')
	return &csvEncoder{out: out, options: options}
}

func (e *csvEncoder) Begin(header report.Header) error {
	e.use(header.Columns)
	e.open = header.Open
	if e.open {
		e.draft, e.drafting = append(e.draft[:0], e.headerLine...), true
		return nil
	}
	_, err := e.out.Write(e.headerLine)
	return err
}

func (e *csvEncoder) use(names []string) {
	if !e.columns.Use(names) {
		return
	}
	e.headerLine = e.headerLine[:0]
	for i, name := range names {
		if i > 0 {
			e.headerLine = append(e.headerLine, e.options.Delimiter)
		}
		e.headerLine = e.appendText(e.headerLine, name)
	}
	e.headerLine = append(e.headerLine, '\n')
}

func (e *csvEncoder) Row(row value.Item) error {
	if !e.open {
		return e.writeRow(row)
	}
	e.columns.Split(row)
	for _, attribute := range e.columns.Extra {
		if e.undeclared == nil {
			e.undeclared = map[string]struct{}{}
		}
		if _, known := e.undeclared[attribute.Name]; !known {
			e.undeclared[strings.Clone(attribute.Name)] = struct{}{} // a clone does not keep the row alive
		}
	}
	e.drafting = e.drafting && len(e.undeclared) == 0 && len(e.draft)+len(row) < maxDraftBytes
	if e.drafting {
		e.draft = e.appendLine(e.draft)
	}
	return e.held.add(row)
}

func (e *csvEncoder) Finish() error {
	if !e.open {
		return nil
	}
	defer e.held.reset()
	if e.drafting {
		_, err := e.out.Write(e.draft)
		return err
	}
	if len(e.undeclared) > 0 {
		e.use(slices.Concat(e.columns.Names, slices.Sorted(maps.Keys(e.undeclared))))
		e.undeclared = nil
	}
	if _, err := e.out.Write(e.headerLine); err != nil {
		return err
	}
	return e.held.each(e.writeRow)
}

func (e *csvEncoder) writeRow(row value.Item) error {
	e.columns.Split(row)
	e.line = e.appendLine(e.line[:0])
	_, err := e.out.Write(e.line)
	return err
}

// appendLine appends the row that was split last.
func (e *csvEncoder) appendLine(dst []byte) []byte {
	start := len(dst)
	marked := !e.options.ForImport
	for i, v := range e.columns.Cells {
		if i > 0 {
			dst = append(dst, e.options.Delimiter)
		}
		// Quotes on the first name alone tell IMPORT that the row is no header.
		if !marked && v.Kind() == value.KindString && spellsOneOf(v.Text(), e.columns.Names) {
			dst, marked = appendQuoted(dst, e.harmless(v.Text())), true
			continue
		}
		dst = e.appendCell(dst, v)
	}
	if len(dst) == start {
		dst = append(dst, `""`...) // readers skip a blank line
	}
	return append(dst, '\n')
}

func (e *csvEncoder) appendCell(dst []byte, v value.Value) []byte {
	switch v.Kind() {
	case value.KindMissing:
		return dst
	case value.KindString:
		text := v.Text()
		if e.options.ForImport && misleads(text) {
			return appendQuoted(dst, e.harmless(text))
		}
		return e.appendText(dst, text)
	case value.KindNumber, value.KindBool, value.KindNull:
		return value.AppendJSON(dst, v)
	case value.KindBinary:
		return e.appendText(dst, base64.StdEncoding.EncodeToString([]byte(v.Text())))
	default:
		return e.appendText(dst, string(value.AppendJSON(nil, v)))
	}
}

// appendText adds quotes only if CSV needs them.
func (e *csvEncoder) appendText(dst []byte, text string) []byte {
	text = e.harmless(text)
	if needsQuotes(text) {
		return appendQuoted(dst, text)
	}
	return append(dst, text...)
}

// harmless returns text that neither a spreadsheet nor a terminal would act on.
func (e *csvEncoder) harmless(text string) string {
	text = guard(text)
	if e.options.Printable {
		return quote.Printable(text)
	}
	return text
}

func appendQuoted(dst []byte, text string) []byte {
	dst = append(dst, '"')
	for i := range len(text) {
		if text[i] == '"' {
			dst = append(dst, '"')
		}
		dst = append(dst, text[i])
	}
	return append(dst, '"')
}
