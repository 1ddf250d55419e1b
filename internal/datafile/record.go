package datafile

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/keyql/keyql/diag"
	script "github.com/keyql/keyql/internal/source"
)

// maxColumns is also the most that Excel has.
const maxColumns = 16384

// row is the cells of one record, without its trailing empty ones.
type row struct {
	cells    []string
	inQuotes []bool // for each cell
}

func (r row) clone() row { return row{slices.Clone(r.cells), slices.Clone(r.inQuotes)} }

// records cuts CSV text into rows of cells. It is not encoding/csv, which has no
// limit on a row, does not end one at CR, and hides whether a cell was quoted.
type records struct {
	row       // the last one
	in        *window
	delimiter byte
	text      string // of the last row
	crlf      bool   // whether lines end in CRLF
}

var errIncomplete = errors.New("the row goes on past the window")

// next reads the next row that is not blank, and returns its line, or that of the error.
func (r *records) next() (line int, err error) {
	for in := r.in; ; {
		if in.text == "" && in.ended {
			return in.line, io.EOF
		}
		var err error
		end, breaks := r.splitPlain(in.text), 1
		if end == 0 {
			end, breaks, err = r.split(in.text, in.ended)
		}
		switch {
		case err == nil:
			line = in.line
			r.text = in.text[:end]
			in.text = in.text[end:]
			in.line = line + breaks
			if len(r.cells) > 0 {
				return line, nil
			}
		case !errors.Is(err, errIncomplete):
			return in.line + breaks, err
		default:
			if err := in.grow(); errors.Is(err, errRowTooLong) {
				return in.line, diag.New(diag.Import, "the row is over the limit of %d MB", maxRowBytes>>20).
					WithHint("an item holds at most 400 KB; is a closing quote missing?")
			} else if err != nil {
				return in.line, err
			}
		}
	}
}

// splitPlain is a faster split for the usual row: one whole line, with no quotes and no padding.
// It returns the row's length, or 0 if the row is of another kind.
func (r *records) splitPlain(text string) (end int) {
	const longest = 4096 // or a file whose lines end in CR would be searched to its end for each row
	end = strings.IndexByte(text[:min(len(text), longest)], '\n') + 1
	if end == 0 || strings.HasPrefix(text, byteOrderMark) {
		return 0
	}
	line, crlf := strings.CutSuffix(text[:end-1], "\r")
	if strings.IndexByte(line, '"') >= 0 || strings.IndexByte(line, '\r') >= 0 {
		return 0
	}
	cells := r.cells[:0]
	for more := true; more; {
		cell := line
		at := strings.IndexByte(line, r.delimiter)
		if more = at >= 0; more {
			cell, line = line[:at], line[at+1:]
		}
		if cell != "" && (isPadding(cell[0]) || isPadding(cell[len(cell)-1])) {
			return 0
		}
		cells = append(cells, cell)
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	r.cells, r.crlf = cells, crlf
	r.inQuotes = append(r.inQuotes[:0], make([]bool, len(cells))...)
	return end
}

// split puts the first row of text in cells, and returns its length and how many line breaks it has.
func (r *records) split(text string, ended bool) (end, breaks int, err error) {
	r.cells = r.cells[:0]
	r.inQuotes = r.inQuotes[:0]
	filled := 0
	delimiter := r.delimiter
	at := len(text) - len(strings.TrimPrefix(text, byteOrderMark)) // files joined end to end have one at each seam
	for ; ; at++ {
		var cell string
		at = r.skipPadding(text, at)
		inQuotes := at < len(text) && text[at] == '"'
		if inQuotes {
			start := at
			cell, at, err = r.quoted(text, at, ended)
			if err != nil {
				return 0, breaks, err
			}
			breaks += script.CountBreaks(text[start:at])
		} else {
			start := at
			for at < len(text) && text[at] != delimiter && text[at] != '\n' && text[at] != '\r' {
				at++
			}
			for cell = text[start:at]; cell != "" && isPadding(cell[len(cell)-1]); {
				cell = cell[:len(cell)-1]
			}
		}
		if len(r.cells) == maxColumns {
			return 0, breaks, diag.New(diag.Import, "a row has at most %d cells", maxColumns)
		}
		r.cells = append(r.cells, cell)
		r.inQuotes = append(r.inQuotes, inQuotes)
		if cell != "" {
			filled = len(r.cells)
		}
		if at == len(text) || text[at] != delimiter {
			break
		}
	}
	if at+1 >= len(text) && !ended { // a final CR may be half of a CRLF
		return 0, 0, errIncomplete
	}
	r.cells = r.cells[:filled]
	r.inQuotes = r.inQuotes[:filled]
	if at < len(text) {
		r.crlf = strings.HasPrefix(text[at:], "\r\n")
		if r.crlf {
			at++
		}
		at++
	}
	if r.crlf && breaks > 0 {
		for i, cell := range r.cells {
			r.cells[i] = strings.ReplaceAll(cell, "\r\n", "\n")
		}
	}
	return at, breaks + 1, nil
}

// quoted reads the cell whose opening quote is at start.
func (r *records) quoted(text string, start int, ended bool) (cell string, end int, err error) {
	for end = start + 1; ; end++ {
		next := strings.IndexByte(text[end:], '"')
		switch {
		case next < 0 && ended:
			return "", 0, diag.New(diag.Import, "the quote that opens cell %d is never closed", len(r.cells)+1)
		case next < 0:
			return "", 0, errIncomplete
		}
		end += next + 1
		if end == len(text) || text[end] != '"' {
			break
		}
	}
	cell = strings.ReplaceAll(text[start+1:end-1], `""`, `"`)
	end = r.skipPadding(text, end)
	if end < len(text) && text[end] != r.delimiter && text[end] != '\n' && text[end] != '\r' {
		return "", 0, diag.New(diag.Import, "cell %d goes on after its closing quote", len(r.cells)+1).
			WithHint(`put the whole cell in quotes, and write a quote inside it twice: "a ""b"" c"`)
	}
	return cell, end, nil
}

func (r *records) skipPadding(text string, at int) int {
	for at < len(text) && isPadding(text[at]) && text[at] != r.delimiter {
		at++
	}
	return at
}

func isPadding(c byte) bool { return c == ' ' || c == '\t' }
