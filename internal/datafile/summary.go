package datafile

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/rowformat"
	"github.com/keyql/keyql/value"
)

// A summary is a row about the other rows: a total, or a shell's count. Its label alone does not
// tell it from an item, so its figures are checked against the rows above.

// verdict is what a row is taken for.
type verdict int

const (
	anItem verdict = iota
	aTotal
	aFooter
	unclear
)

// maySummarize is a quick test that every total and footer passes.
func (s *survey) maySummarize() bool {
	_, _, isFooter := s.footer()
	at, _ := s.label()
	return isFooter || at >= 0 || s.lacksKey()
}

func (s *survey) lacksKey() bool {
	return slices.ContainsFunc(s.keys, func(i int) bool { return i >= len(s.rows.cells) || s.rows.cells[i] == "" })
}

// label returns the position of the row's label of a total, or -1.
func (s *survey) label() (at int, exact bool) {
	for i, cell := range s.rows.cells {
		if found, exact := rowformat.TotalLabel(cell); found && !s.markedText(i) {
			return i, exact
		}
	}
	return -1, false
}

// footer reads a row such as "(3 rows)". Only keyql's own status line may go on in more cells.
func (s *survey) footer() (count int, bare, ok bool) {
	at := slices.IndexFunc(s.rows.cells, func(cell string) bool { return cell != "" })
	cell := s.rows.cells[at]
	count, bare, ok = rowformat.RowCount(cell)
	if !ok || s.markedText(at) {
		return 0, false, false
	}
	alone := !slices.ContainsFunc(s.rows.cells[at+1:], func(cell string) bool { return cell != "" })
	return count, bare, alone || strings.Contains(cell, " · ")
}

// standsAlone reports whether the row is one line of text, in a file whose rows have delimiters.
func (s *survey) standsAlone() bool {
	return len(s.columns) > 1 && strings.IndexByte(s.rows.text, s.delimiter) < 0
}

// tallies add up the items above a row: those since the last summary, since the last header, and all.
type tallies struct {
	group, part, all tally
	previous         verdict
}

// findSummaries finds the lines to skip, or refuses one that could be an item too.
func (s *survey) findSummaries() (line int, err error) {
	width := len(s.columns)
	above := tallies{group: newTally(width), part: newTally(width), all: newTally(width)}
	skipped := map[int]verdict{}
	var top openingTotal
	headers := 0
	readErr := s.readAhead(func(at int) bool {
		if headers != s.headers {
			headers, above.group, above.part = s.headers, newTally(width), newTally(width)
		}
		switch above.previous = s.judge(&above, at); above.previous {
		case anItem:
			if above.all.rows == 0 {
				top = s.opening(at)
			}
			above.group.add(s.rows.cells)
			above.part.add(s.rows.cells)
			above.all.add(s.rows.cells)
		case unclear:
			line, err = at, s.unclearRow()
		default:
			skipped[at] = above.previous
			above.group = newTally(width)
		}
		return err == nil
	})
	if readErr != nil {
		return 0, readErr
	}
	if top.sums(above.all) {
		skipped[top.line] = aTotal
	}
	s.skip(skipped)
	return line, err
}

func (s *survey) judge(above *tallies, line int) verdict {
	if count, bare, ok := s.footer(); ok {
		switch {
		case count == above.group.rows || count == above.part.rows || count == above.all.rows:
			return aFooter
		case !bare && (s.standsAlone() || strings.Contains(s.rows.text, " · ")):
			return aFooter
		case !bare && above.all.rows > 0 && s.atEnd():
			return unclear
		}
	}
	if above.previous != anItem && s.isRemark(above) {
		return aFooter
	}
	return s.judgeTotal(above, line)
}

// isRemark reports whether a row below a summary is more of the footer, such as "Time: 2 ms".
func (s *survey) isRemark(above *tallies) bool {
	text := strings.TrimSpace(s.rows.text)
	if len(s.columns) == 1 {
		return strings.Contains(text, ": ") && !s.rows.inQuotes[0]
	}
	return s.standsAlone() && above.all.lone == 0 && strings.Contains(text, " ")
}

func (s *survey) judgeTotal(above *tallies, line int) verdict {
	at, exact := s.label()
	keyless := s.lacksKey()
	if at < 0 && !keyless {
		return anItem
	}
	cells := s.rows.cells
	fit := max(above.group.fit(cells), above.part.fit(cells), above.all.fit(cells))
	hasText, hasGaps := s.hasText(at), s.hasGaps(above.all)
	switch {
	case keyless && (exact || !hasText && (at >= 0 || fit > noFit)):
		return aTotal
	case keyless: // refused in its turn
		return anItem
	case hasText || !slices.Contains(s.keys, at):
		if exact && fit >= fullFit && (!hasText || slices.Contains(s.keys, at)) {
			return unclear
		}
		return anItem
	}
	last := above.all.rows > 0 && s.atEnd()
	switch {
	case fit == strongFit, fit > noFit && hasGaps, exact && (fit == fullFit || fit == trivialFit && last):
		return aTotal
	case last && s.standsAlone() && above.all.lone == 0 && strings.Contains(cells[at], ":"): // as in "Total: 3"
		return aTotal
	case fit == fullFit, exact && (fit > noFit || last && hasGaps):
		return unclear
	case last && (exact || hasGaps):
		s.notes.add("%.20q on line %d is an item, since it is no sum", cells[at], line)
	}
	return anItem
}

// hasText reports whether a cell has words, other than the label and the key of a group.
func (s *survey) hasText(label int) bool {
	for i, cell := range s.rows.cells {
		if i == label || slices.Contains(s.keys, label) && slices.Contains(s.keys, i) {
			continue
		}
		_, isFigure := figureIn(cell)
		if !isFigure && rowformat.CellKind(cell) != value.KindNull && strings.Trim(cell, "-–— ") != "" {
			return true
		}
	}
	return false
}

// hasGaps reports whether the row lacks a cell that every row above has.
func (s *survey) hasGaps(above tally) bool {
	for i, filled := range above.filled {
		if filled == above.rows && filled > 0 && (i >= len(s.rows.cells) || s.rows.cells[i] == "") {
			return true
		}
	}
	return false
}

// atEnd reports whether the row is the last with several cells, as a total is.
func (s *survey) atEnd() bool {
	ahead := records{in: &window{text: s.rows.in.text, ended: true}, delimiter: s.delimiter}
	const longestFooter = 2
	for range longestFooter + 1 {
		if _, err := ahead.next(); err != nil {
			return s.rows.in.ended
		}
		if len(ahead.cells) > 1 || len(s.columns) == 1 {
			break
		}
	}
	return false
}

func (s *survey) unclearRow() error {
	at, _ := s.label()
	fix := "put that cell in double quotes"
	if !s.quotesMarkText {
		fix = "move it to the top"
	}
	cell := s.rows.cells[max(at, 0)]
	return diag.New(diag.Import, "the row with %.40q could be an item, or sum up the rows above", cell).
		WithHint("if it is an item, %s; if not, remove it", fix)
}

// openingTotal is a first row that may sum up the rows below it.
type openingTotal struct {
	line  int
	cells []string
}

func (s *survey) opening(line int) openingTotal {
	if at, exact := s.label(); !exact || !slices.Contains(s.keys, at) || s.hasText(at) {
		return openingTotal{}
	}
	return openingTotal{line, slices.Clone(s.rows.cells)}
}

// sums reports whether the row is the total of the others. All has counted it too.
func (o openingTotal) sums(all tally) bool {
	rest := newTally(len(all.sums))
	rest.rows = all.rows - 1
	for i, sum := range all.sums {
		rest.sums[i] = [2]float64{sum[0] / 2, sum[1] / 2}
	}
	return rest.fit(o.cells) >= fullFit
}

// skip has the decoder pass over the lines, and says so.
func (s *survey) skip(lines map[int]verdict) {
	s.summaries = lines
	for _, kind := range []struct {
		verdict verdict
		name    string
	}{{aTotal, "total"}, {aFooter, "footer"}} {
		var found []int
		for line, v := range lines {
			if v == kind.verdict {
				found = append(found, line)
			}
		}
		if len(found) == 1 {
			s.notes.add("skipped the %s on line %d", kind.name, found[0])
		} else if len(found) > 1 {
			s.notes.add("skipped %d %s lines, the first on line %d", len(found), kind.name, slices.Min(found))
		}
	}
}

// tally adds up a run of items.
type tally struct {
	rows   int
	sums   [][2]float64 // by column, if 1.234 has a decimal point and if it has not
	lone   int          // how many rows had one cell
	filled []int        // by column, how many rows had a cell
}

func newTally(width int) tally {
	return tally{sums: make([][2]float64, width), filled: make([]int, width)}
}

func (t *tally) add(cells []string) {
	t.rows++
	if len(cells) == 1 {
		t.lone++
	}
	for i, cell := range cells[:min(len(cells), len(t.sums))] {
		if cell != "" {
			t.filled[i]++
		}
		if figure, ok := figureIn(cell); ok {
			t.sums[i][0] += figure.readings[0]
			t.sums[i][1] += figure.readings[1]
		}
	}
}

// fit is how well a row's figures agree with the rows above.
type fit int

const (
	noFit      fit = iota
	partialFit     // some figures are sums, and others are not
	trivialFit     // they repeat the only row above
	fullFit
	strongFit // a full fit of too many figures or rows to be chance
)

// fit compares each figure with the sum of its column, or with the count if that has none. A mean counts for nothing.
func (t *tally) fit(cells []string) fit {
	sums, others := 0, 0
	for i, cell := range cells[:min(len(cells), len(t.sums))] {
		sum, count := t.sums[i], float64(t.filled[i])
		switch figure, ok := figureIn(cell); {
		case !ok || figure.readings[0] == 0 && sum[0] == 0:
		case figure.equals(sum), sum[0] == 0 && figure.readings[0] == count:
			sums++
		case !figure.equals([2]float64{sum[0] / count, sum[1] / count}):
			others++
		}
	}
	switch {
	case sums == 0 || others > 0 && t.rows == 1:
		return noFit
	case others >= sums:
		return partialFit
	case t.rows == 1:
		return trivialFit
	case sums > 1 || t.rows > 2:
		return strongFit
	default:
		return fullFit
	}
}

// figure is an amount in a cell.
type figure struct {
	readings [2]float64 // with a decimal point and with a decimal comma, where the cell allows both
	rounding float64
}

func figureIn(cell string) (f figure, ok bool) {
	cell = withoutUnit(cell)
	if cell == "" || cell[len(cell)-1] < '0' || cell[len(cell)-1] > '9' {
		return f, false
	}
	for i, mark := range []marks{decimalPoint, decimalComma} {
		number, err := numberStyle{mark: mark}.parse(cell)
		if err != nil {
			return f, false
		}
		f.readings[i], _ = strconv.ParseFloat(number.Text(), 64) // every number is within its range
	}
	if mark := lastMark(cell); mark >= 0 {
		f.rounding = math.Pow10(mark + 1 - len(cell))
	}
	return f, true
}

func (f figure) equals(sums [2]float64) bool {
	const floatError = 1e-11
	near := func(i int) bool { return math.Abs(f.readings[i]-sums[i]) <= f.rounding+floatError*math.Abs(sums[i]) }
	return near(0) || near(1)
}
