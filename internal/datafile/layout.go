package datafile

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
)

// sampleRows is how many rows are searched for the header, and so bounds a title.
const sampleRows = 30

// layout is how a CSV file is arranged.
type layout struct {
	delimiter byte
	columns   []column
	header    row // as the file spells it; empty if it has none
	line      int // of the header, or of what an error is about

	fromConsole bool // whether the header is as the AWS console writes it

	dataOffset, dataLine int
}

// sample is the first rows of a file that are not blank, if it has this delimiter.
type sample struct {
	delimiter byte
	rows      []sampleRow
	err       error // about the first row that could not be split, if any
	errLine   int
}

type sampleRow struct {
	row
	line          int
	end, nextLine int // where the row after it starts
}

func delimitersToTry(clause, format string) ([]byte, error) {
	switch {
	case clause == `\t` || strings.EqualFold(clause, "tab"):
		return []byte{'\t'}, nil
	case len(clause) == 1 && !strings.ContainsAny(clause, "\"\r\n"):
		return []byte(clause), nil
	case clause != "":
		return nil, diag.New(diag.Import, "%.20s cannot be a delimiter", quote.String(clause)).
			WithHint(`give one ASCII character, such as ';', other than a quote or line break; a tab is '\t'`)
	case format == formatTSV:
		return []byte("\t,;|"), nil
	default:
		return []byte(",;\t|"), nil
	}
}

// findLayout looks for the header, which is the row that names the table's key.
func findLayout(in *window, delimiters []byte, options Options, notes *notes) (layout, error) {
	for {
		var samples []sample
		for _, delimiter := range delimiters {
			samples = append(samples, takeSample(in, delimiter))
		}
		if s, at := findHeader(samples, options.Table.Key.Attributes); at >= 0 && !s.isData(at, options) {
			return s.withHeader(at, options, notes)
		}
		if !in.ended && len(samples[0].rows) < sampleRows {
			if err := in.grow(); err == nil {
				continue
			} else if !errors.Is(err, errRowTooLong) {
				return layout{}, err
			}
		}
		if len(options.Columns) > 0 {
			return withoutHeader(samples, options)
		}
		return noHeader(in, samples, options.Table)
	}
}

func takeSample(in *window, delimiter byte) sample {
	s := sample{delimiter: delimiter}
	r := records{delimiter: delimiter}
	offset := 0
	line := 1
	for tried := 0; offset < len(in.text) && tried < sampleRows; {
		length, breaks, err := r.split(in.text[offset:], in.ended)
		if errors.Is(err, errIncomplete) {
			break
		}
		if err != nil { // a title need not be good CSV
			if s.err == nil {
				s.err = err
				s.errLine = line + breaks
			}
			length = lineLength(in.text[offset:])
			breaks = 1
			tried++
		} else if len(r.cells) > 0 {
			s.rows = append(s.rows, sampleRow{r.clone(), line, offset + length, line + breaks})
			tried++
		}
		offset += length
		line += breaks
	}
	return s
}

func lineLength(text string) int {
	switch end := strings.IndexAny(text, "\r\n"); {
	case end < 0:
		return len(text)
	case strings.HasPrefix(text[end:], "\r\n"):
		return end + 2
	default:
		return end + 1
	}
}

// findHeader returns the first of the widest rows that name every key attribute,
// or -1. A header of several cells settles the delimiter, whatever the data holds.
func findHeader(samples []sample, key []schema.Attribute) (best sample, at int) {
	at = -1
	for _, s := range samples {
		for i, row := range s.rows {
			if at >= 0 && s.delimiter != best.delimiter && len(best.rows[at].cells) > 1 &&
				row.line > best.rows[at].line {
				break
			}
			if at >= 0 && s.delimiter == best.delimiter && row.extends(best.rows[at].row) {
				break
			}
			if (at < 0 || len(row.cells) > len(best.rows[at].cells)) &&
				(len(unnamed(key, row.cells)) == 0 || isTypedHeader(row.cells, key)) {
				best = s
				at = i
			}
		}
	}
	return best, at
}

// extends reports whether a row has all the names of a header above it, which is then no title.
func (r row) extends(header row) bool {
	if len(header.cells) < 2 || len(r.cells) <= len(header.cells) {
		return false
	}
	named := map[string]bool{"": true}
	for _, cell := range r.cells {
		named[fold(cell)] = true
	}
	return !slices.ContainsFunc(header.cells, func(name string) bool { return !named[fold(name)] })
}

// followsFullRow reports whether a row is directly below one that is as wide.
func (s sample) followsFullRow(at int) bool {
	if at == 0 {
		return false
	}
	above, row := s.rows[at-1], s.rows[at]
	return above.nextLine == row.line && len(above.cells) >= len(row.cells) && !slices.Contains(above.cells, "")
}

// isData reports whether a row names the key by chance, in a file that COLUMNS describes.
func (s sample) isData(at int, options Options) bool {
	return s.followsFullRow(at) && len(unnamed(options.Columns, s.rows[at].cells)) > 0 &&
		len(unnamed(options.Table.Key.Attributes, schema.Names(options.Columns))) == 0
}

func (s sample) withHeader(at int, options Options, notes *notes) (l layout, err error) {
	row := s.rows[at]
	l = layout{delimiter: s.delimiter, header: row.row, line: row.line, dataOffset: row.end, dataLine: row.nextLine}
	l.fromConsole = !slices.Contains(row.inQuotes, false) || isTypedHeader(row.cells, options.Table.Key.Attributes)
	const widestTitle = 2 // as in "Exported, 3 May"
	switch {
	case strings.HasPrefix(s.rows[0].cells[0], "```") && at > 0:
		return layout{line: s.rows[0].line}, diag.New(diag.Import, "the table is inside a Markdown code fence").
			WithHint("remove the two ``` lines")
	case s.followsFullRow(at) && len(row.cells) > widestTitle:
		return l, diag.New(diag.Import, "this is the header, but the row above it is too full to be a title").
			WithHint("move the header to the top, or put a blank line between the title and it")
	case at > 0 || s.err != nil && s.errLine < row.line:
		notes.add("skipped the title above line %d", row.line)
	}
	l.columns, err = headerColumns(row.cells, options)
	return l, err
}

// withoutHeader takes the delimiter that gives the most cells in rows no wider than COLUMNS.
func withoutHeader(samples []sample, options Options) (l layout, err error) {
	best := samples[0]
	rival := byte(0)
	bestScore := 0
	for _, s := range samples {
		score := 0
		for _, row := range s.rows {
			if len(row.cells) <= len(options.Columns) {
				score += len(row.cells) - 1
			}
		}
		if score > bestScore {
			best = s
			rival = 0
			bestScore = score
		} else if score == bestScore && score > 0 {
			rival = s.delimiter
		}
	}
	if bestScore == 0 && len(options.Columns) > 1 {
		best = widest(samples) // so that its rows are refused as too long
	}
	if rival != 0 {
		return l, diag.New(diag.Import, "the delimiter could be %q or %q", best.delimiter, rival).
			WithHint("say which, as in DELIMITER %q", rival)
	}
	l = layout{delimiter: best.delimiter, dataLine: 1}
	l.columns, err = listedColumns(options)
	if err != nil || len(best.rows) == 0 {
		return l, err
	}
	if first := best.rows[0]; allTypedHeadings(first.cells) ||
		2*len(unnamed(options.Columns, first.cells)) <= len(options.Columns) {
		return layout{line: first.line}, diag.New(diag.Import, "this looks like a header, but it lacks the key %s",
			quote.Names(unnamed(options.Table.Key.Attributes, first.cells))).
			WithHint("COLUMNS does not rename: correct the header, or remove it")
	}
	return l, nil
}

func widest(samples []sample) sample {
	return slices.MaxFunc(samples, func(a, b sample) int { return len(a.widestRow().cells) - len(b.widestRow().cells) })
}

func (s sample) widestRow() sampleRow {
	if len(s.rows) == 0 {
		return sampleRow{}
	}
	return slices.MaxFunc(s.rows, func(a, b sampleRow) int { return len(a.cells) - len(b.cells) })
}

// noHeader explains why none was found, unless the file has no rows either.
func noHeader(in *window, samples []sample, table *schema.Table) (layout, error) {
	s := widest(samples)
	row := s.widestRow()
	switch {
	case slices.ContainsFunc(samples, func(s sample) bool { return len(s.rows) == 0 && s.err == nil && in.ended }):
		return layout{delimiter: s.delimiter, dataOffset: len(in.text)}, nil
	case contentHint(in.text, "") != "":
		return layout{}, diag.New(diag.Import, "the file is not CSV").WithHint("%s", contentHint(in.text, ""))
	case s.err != nil && (len(s.rows) == 0 || s.errLine < s.rows[0].line):
		return layout{line: s.errLine}, s.err
	case len(s.rows) == 0:
		return layout{}, diag.New(diag.Import, "the first row does not end within the limit of %d MB", maxRowBytes>>20)
	case !utf8.ValidString(strings.Join(row.cells, "")):
		return layout{line: row.line}, notUTF8()
	}
	key := table.Key.Attributes
	lacking := unnamed(key, row.cells)
	if len(lacking) == len(key) && len(s.rows[0].cells) > 1 {
		row = s.rows[0]
	}
	return layout{line: row.line}, diag.New(diag.Import, "no header names %s, which the key of %s needs; "+
		"this row has %.100q", quote.Names(lacking), table.Owner(nil), strings.Join(row.cells, ", ")).
		WithHint("correct the header; if the file has none, name its columns in order: COLUMNS (%s, ...)",
			quote.Names(schema.Names(key)))
}

// contentHint says what a file seems to be, if that is not what its format says.
func contentHint(head, otherwise string) string {
	switch {
	case strings.HasPrefix(head, "PK\x03\x04"):
		return "it is a workbook or a zip archive; save the sheet as CSV, or unpack the archive"
	case strings.Contains(head[:min(len(head), 256)], "\x00"):
		return "it is binary, or UTF-16 without a byte-order mark; save it as UTF-8 text"
	case looksLikeJSON(head):
		return "it looks like JSON; say FORMAT json"
	default:
		return otherwise
	}
}

func notUTF8() error {
	return diag.New(diag.Import, "the text is not valid UTF-8").
		WithHint(`save the file as UTF-8; in Excel, that is "CSV UTF-8"`)
}
