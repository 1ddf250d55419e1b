package datafile

import (
	"cmp"
	"errors"
	"io"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/rowformat"
	"github.com/keyql/keyql/value"
)

// survey reads a CSV file before any item is made of it, to learn which rows are items and how to read their cells.
type survey struct {
	*csvDecoder
	file    *source
	path    string
	options Options
	mark    marks // of the DECIMAL clause

	facts []columnFacts
}

// columnFacts is what a survey gathers about one column.
type columnFacts struct {
	inferred *columnEvidence // nil for a column that is declared or unnamed
	marks    markEvidence
	counter  rowCounter
}

// run returns an error with the line that it is about, or 0.
func (s *survey) run() (line int, err error) {
	if s.mark, err = markNamed(s.options.Decimal); err != nil {
		return 0, err
	}
	// Most files have nothing like a total, and are spared the adding up.
	if suspect, err := s.gather(true); err != nil || !suspect {
		return 0, err
	}
	if line, err := s.findSummaries(); err != nil {
		return line, err
	}
	_, err = s.gather(false)
	return 0, err
}

// gather looks at every cell. If wary, it stops at a row that may be a total or a footer, and says so.
func (s *survey) gather(wary bool) (suspect bool, err error) {
	s.facts = make([]columnFacts, len(s.columns))
	for i, c := range s.columns {
		if c.Kind == value.KindMissing && c.Name != "" {
			s.facts[i].inferred = s.options.evidence.of(c.Name)
		}
	}
	err = s.readAhead(func(line int) bool {
		if suspect = wary && s.maySummarize(); suspect {
			return false
		}
		for i, cell := range s.rows.cells[:min(len(s.rows.cells), len(s.columns))] {
			if cell != "" && !s.learnsNothing(i, cell) {
				s.see(i, cellRef{s.path, line, cell})
			}
		}
		if wary {
			s.skipOrdinaryRows()
		}
		return true
	})
	return suspect, err
}

// readAhead visits the rows from the first, for as long as visit returns true.
func (s *survey) readAhead(visit func(line int) bool) error {
	if err := s.rewind(s.file); err != nil {
		return err
	}
	for reported := s.file.read; ; {
		line, err := s.nextRow()
		if report := s.options.ReadingAhead; err == nil && report != nil && s.file.read != reported {
			reported = s.file.read
			err = report(s.file.read, s.file.size)
		}
		if err == nil && visit(line) {
			continue
		}
		if _, badRow := errors.AsType[*diag.Error](err); badRow || errors.Is(err, io.EOF) {
			return nil // the last reading reports a bad row in its turn
		}
		return err
	}
}

// learnsNothing reports whether a cell is sure to change no decision about its column, as most cells are.
func (s *survey) learnsNothing(i int, cell string) bool {
	c, inferred := &s.columns[i], s.facts[i].inferred
	switch {
	case c.Name == "" || s.dates[i] != nil:
		return false
	case inferred != nil:
		return inferred.kind == value.KindString
	default:
		return c.Kind != value.KindNumber || lastMark(cell) < 0
	}
}

func (s *survey) see(i int, at cellRef) {
	switch facts := &s.facts[i]; {
	case s.columns[i].Name == "":
		facts.counter.see(at.cell)
	case s.dates[i] != nil:
		s.dates[i].examine(at.cell, at.line)
	case s.columns[i].Kind == value.KindNumber:
		at.cell = strings.TrimSpace(rowformat.Unguard(at.cell))
		facts.marks.see(at)
	default:
		facts.marks.see(at)
		markedText := s.markedText(i) && strings.IndexByte(at.cell, s.delimiter) < 0
		digits := s.inPlainDigits(at.cell)
		kind := rowformat.CellKind(digits)
		if kind == value.KindNumber {
			facts.inferred.seeNumber(at, digits)
		}
		if kind == value.KindString {
			kind = s.documentKind(s.columns[i], at.cell)
		}
		facts.inferred.see(at, kind, markedText)
	}
}

// documentKind returns the kind of a list, map or set that the console wrote, or else STRING.
func (s *survey) documentKind(c column, cell string) value.Kind {
	document := consoleValue(cell)
	switch {
	case document.Missing():
	case s.fromConsole:
		return document.Kind()
	case len(cell) > len("{}"):
		s.warnOfTypedJSON(c)
	}
	return value.KindString
}

// inPlainDigits respells a number such as 1.200,50, where DECIMAL or the semicolons make that likelier than a list.
func (s *survey) inPlainDigits(cell string) string {
	mark := s.mark
	if mark == 0 && s.delimiter == ';' && strings.Count(cell, ",") == 1 {
		mark = markIn(cell)
	}
	switch mark {
	case 0:
		return cell
	case eitherMark:
		mark = decimalComma
	}
	if text, ok := plainNumber(cell, mark); ok {
		return text
	}
	return ""
}

// conclude tells the decoder how to read each column, or refuses a number that is ambiguous.
func (s *survey) conclude() (line int, err error) {
	s.onlyItems = !s.passedOver
	var ofFile marks
	for _, facts := range s.facts {
		if facts.inferred == nil || facts.inferred.kind == value.KindNumber {
			ofFile |= facts.marks.shown
		} else {
			ofFile |= facts.marks.shown & decimalComma // "12,5" as text casts doubt on 1.234, but "1.5" settles nothing
		}
	}
	for i, facts := range s.facts {
		c := &s.columns[i]
		if facts.inferred != nil {
			c.Kind = facts.inferred.kind
			facts.inferred.explain(c.Name, s.path, s.notes)
		}
		if s.readings[i].skipped = facts.counter.countsRows(i == 0, s.options.afterFirstFile); s.readings[i].skipped {
			s.notes.add("skipped the row numbers in column %d", i+1)
		}
		mark, doubtful := facts.marks.decide(ofFile, s.delimiter)
		if s.mark == 0 && doubtful.line > 0 && c.Kind == value.KindNumber {
			return doubtful.line, inAttribute(c.Name, ambiguousNumber(doubtful.cell))
		}
		s.readings[i].numbers = numberStyle{mark: cmp.Or(s.mark, mark), given: s.mark != 0}
	}
	return 0, nil
}
