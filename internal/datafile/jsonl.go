package datafile

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/itemjson"
	"github.com/keyql/keyql/value"
)

// maxLineBytes leaves room for a 400 KB item with every character escaped.
const maxLineBytes = 4 << 20

// jsonLines decodes one JSON object a line.
type jsonLines struct {
	lines *bufio.Scanner
	line  int
}

func newJSONLines(text io.Reader) *jsonLines {
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, maxLineBytes)
	return &jsonLines{lines: lines}
}

func (d *jsonLines) next() (value.Item, int, error) {
	// After a failed read the scanner still yields the part of a line that it has.
	for d.lines.Scan() && d.lines.Err() == nil {
		d.line++
		// Files that were joined end to end have a byte-order mark at each seam.
		row := bytes.TrimPrefix(d.lines.Bytes(), []byte("\uFEFF"))
		if len(bytes.TrimSpace(row)) == 0 {
			continue
		}
		item, err := itemjson.Parse(string(row))
		if err != nil {
			bad := diag.From(err, diag.Import)
			return "", d.line, bad.WithHint("%s", cmp.Or(bad.Hint, shapeHint(row)))
		}
		return item, d.line, nil
	}
	if errors.Is(d.lines.Err(), bufio.ErrTooLong) {
		return "", d.line + 1, diag.New(diag.Import, "the line is over the limit of %d MB", maxLineBytes>>20).WithHint(oneObjectHint)
	}
	return "", d.line, cmp.Or(d.lines.Err(), io.EOF)
}

const oneObjectHint = "JSON Lines has one whole object on each line"

// shapeHint explains a bad row that does not even look like one object.
func shapeHint(row []byte) string {
	row = bytes.TrimSpace(row)
	switch {
	case bytes.ContainsRune(row, '\r'):
		return "the lines seem to end in a bare CR; save the file with LF or CRLF line endings"
	case row[0] == '[':
		return "this looks like a JSON array, but " + oneObjectHint
	case row[0] != '{' || row[len(row)-1] != '}':
		return oneObjectHint
	default:
		return ""
	}
}
