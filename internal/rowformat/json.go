package rowformat

import (
	"io"
	"slices"

	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/text/jsontext"
	"github.com/keyql/keyql/value"
)

// jsonEncoder writes one plain JSON object a line, alone or as the elements of an array.
type jsonEncoder struct {
	out     io.Writer
	array   bool
	header  []string
	columns Columns // the header without repeats, as an object has each key once
	rows    int
	line    []byte
}

// NewJSON returns an Encoder that writes each statement's rows as one array.
func NewJSON(out io.Writer) Encoder { return &jsonEncoder{out: out, array: true} }

// NewJSONLines returns an Encoder that writes one object a line.
func NewJSONLines(out io.Writer) Encoder { return &jsonEncoder{out: out} }

func (e *jsonEncoder) Begin(header report.Header) error {
	e.rows = 0
	if !slices.Equal(e.header, header.Columns) {
		e.header = slices.Clone(header.Columns)
		e.columns.Use(distinct(e.header))
	}
	return nil
}

func distinct(names []string) []string {
	seen := make(map[string]bool, len(names))
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
}

func (e *jsonEncoder) Row(row value.Item) error {
	switch {
	case !e.array:
		e.line = append(e.appendObject(e.line[:0], row), '\n')
	case e.rows == 0:
		e.line = e.appendObject(append(e.line[:0], "[\n  "...), row)
	default:
		e.line = e.appendObject(append(e.line[:0], ",\n  "...), row)
	}
	e.rows++
	_, err := e.out.Write(e.line)
	return err
}

func (e *jsonEncoder) appendObject(dst []byte, row value.Item) []byte {
	dst = append(dst, '{')
	start := len(dst)
	add := func(name string, v value.Value) {
		if len(dst) > start {
			dst = append(dst, ',')
		}
		dst = value.AppendJSON(append(jsontext.AppendString(dst, name), ':'), v)
	}
	e.columns.Split(row)
	for i, v := range e.columns.Cells {
		if !v.Missing() {
			add(e.columns.Names[i], v)
		}
	}
	for _, attribute := range e.columns.Extra {
		add(attribute.Name, attribute.Value)
	}
	return append(dst, '}')
}

func (e *jsonEncoder) Finish() error {
	if !e.array {
		return nil
	}
	closing := "\n]\n"
	if e.rows == 0 {
		closing = "[]\n"
	}
	_, err := io.WriteString(e.out, closing)
	return err
}

// NewTypedJSON returns an Encoder of DynamoDB JSON as an export to S3 has it.
func NewTypedJSON(out io.Writer) Encoder { return &typedEncoder{out: out} }

type typedEncoder struct {
	out  io.Writer
	line []byte
}

func (*typedEncoder) Begin(report.Header) error { return nil }

func (e *typedEncoder) Row(row value.Item) error {
	e.line = append(e.line[:0], `{"Item":`...)
	e.line = append(value.AppendTypedJSON(e.line, row), "}\n"...)
	_, err := e.out.Write(e.line)
	return err
}

func (*typedEncoder) Finish() error { return nil }
