package rowformat

import (
	"strings"

	"github.com/keyql/keyql/value"
)

// The rules for a CSV cell that writing and reading share.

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

// guard puts an apostrophe before text that a spreadsheet might run.
func guard(text string) string {
	if isFormula(text) {
		return "'" + text
	}
	return text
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

// CellKind returns the kind that a CSV cell spells: NULL, BOOLEAN, NUMBER or else STRING.
// A leading zero or plus, as in a postal code or a phone number, makes it text.
func CellKind(cell string) value.Kind {
	switch cell {
	case "null", "NULL":
		return value.KindNull
	case "true", "false", "True", "False", "TRUE", "FALSE":
		return value.KindBool
	}
	digits := strings.TrimPrefix(cell, "-")
	switch {
	case digits == "" || !isDigit(digits[0]) && digits[0] != '.' || !isDigit(digits[len(digits)-1]):
		return value.KindString
	case len(digits) > 1 && digits[0] == '0' && digits[1] != '.':
		return value.KindString
	}
	if _, err := value.ParseNumber(cell); err != nil {
		return value.KindString
	}
	return value.KindNumber
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }
