package datafile

import (
	"strings"

	"github.com/keyql/keyql/internal/rowformat"
	"github.com/keyql/keyql/value"
)

// An ordinary row is one from which a survey would learn nothing: an item on one line, with no quotes or
// padding, that has text in every column of text and a whole number in every column of numbers. Most rows
// are ordinary, and passing over them without cutting out their cells keeps the first reading cheap.

// skipOrdinaryRows moves to the next row that needs a closer look, or to the last in the window.
func (s *survey) skipOrdinaryRows() {
	if s.order != nil {
		return
	}
	in := s.rows.in
	text, lines := in.text, 0
	for end := s.ordinaryRow(text); end > 0; end = s.ordinaryRow(text) {
		s.rows.crlf = text[end-2] == '\r'
		text = text[end:]
		lines++
	}
	in.text, in.line = text, in.line+lines
}

// ordinaryRow returns the length of the first row of text, or 0 if it may not be ordinary.
func (s *survey) ordinaryRow(text string) (end int) {
	if text == "" || mayStartRule[text[0]] || strings.HasPrefix(text, byteOrderMark) {
		return 0
	}
	for i := range s.columns {
		if i > 0 {
			if text[end] != s.delimiter {
				return 0
			}
			end++
		}
		length := s.ordinaryCell(i, text[end:])
		if end += length; length == 0 || end == len(text) {
			return 0
		}
	}
	if strings.HasPrefix(text[end:], "\r\n") {
		end++
	}
	if text[end] != '\n' {
		return 0
	}
	return end + 1
}

// ordinaryCell returns how much of the start of text is an ordinary cell of a column.
func (s *survey) ordinaryCell(i int, text string) (length int) {
	kind, delimiter := s.columns[i].Kind, s.delimiter
	if inferred := s.facts[i].inferred; inferred != nil {
		kind = inferred.kind
	}
	switch {
	case s.dates[i] != nil || s.columns[i].Name == "":
		return 0
	case kind == value.KindNumber:
		const mostDigits = 18 // far fewer than a number may have
		for length < len(text) && text[length]-'0' <= 9 && text[length] != delimiter {
			length++
		}
		if length > mostDigits || length > 1 && text[0] == '0' || s.spellsKey(text[:length]) {
			return 0
		}
	case kind == value.KindString:
		for length < len(text) && text[length] != delimiter && !endsPlainCell[text[length]] {
			length++
		}
		cell := text[:length]
		if cell == "" || isPadding(cell[0]) || isPadding(cell[length-1]) || s.spellsKey(cell) {
			return 0
		}
		if isTotal, _ := rowformat.TotalLabel(cell); isTotal || i == 0 && isFooter(cell) {
			return 0
		}
	}
	return length
}

// spellsKey reports whether a cell is the header's name for a key attribute, which every later header has.
func (s *survey) spellsKey(cell string) bool {
	return len(s.keys) > 0 && s.header.cells != nil && rowformat.SameName(cell, s.header.cells[s.keys[0]])
}

func isFooter(cell string) bool {
	_, _, ok := rowformat.RowCount(cell)
	return ok
}

var mayStartRule, endsPlainCell = byteSet(ruleCharacters), byteSet("\"\r\n")

func byteSet(bytes string) (set [256]bool) {
	for i := range len(bytes) {
		set[bytes[i]] = true
	}
	return set
}
