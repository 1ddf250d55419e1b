package rowformat

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/keyql/keyql/internal/text/lazy"
	"github.com/keyql/keyql/value"
)

// The cells by which IMPORT knows a row that is no item. EXPORT quotes them, so that its items come back.

// SameName reports whether two names differ only in case, spaces and underscores.
func SameName(a, b string) bool {
	if a != "" && b != "" && lettersDiffer(a[len(a)-1], b[len(b)-1]) { // IMPORT asks this of every cell
		return false
	}
	for {
		a, b = skipSpacing(a), skipSpacing(b)
		if a == "" || b == "" {
			return a == b
		}
		first, firstSize := utf8.DecodeRuneInString(a)
		second, secondSize := utf8.DecodeRuneInString(b)
		if unicode.ToLower(first) != unicode.ToLower(second) {
			return false
		}
		a, b = a[firstSize:], b[secondSize:]
	}
}

// lettersDiffer reports whether two bytes are ASCII, are not spacing, and differ in more than case.
func lettersDiffer(a, b byte) bool {
	return a|b < utf8.RuneSelf && a|lowerCaseBit != b|lowerCaseBit && a != ' ' && a != '_' && b != ' ' && b != '_'
}

func skipSpacing(name string) string {
	for name != "" && (name[0] == ' ' || name[0] == '_') {
		name = name[1:]
	}
	return name
}

var totalWords = []string{
	"total", "totals", "subtotal", "sub-total", "sub total", "grand total", "grand totals", "sum",
	"totale", "totaal", "total général", "somme", "suma", "summe", "gesamt", "gesamtergebnis",
	"tổng", "tổng cộng", "итого", "合計", "合计",
}

// totalsByStart spares most cells a comparison with each word.
var totalsByStart = func() (index [256][]string) {
	for _, word := range totalWords {
		index[word[0]|lowerCaseBit] = append(index[word[0]|lowerCaseBit], word)
	}
	return index
}()

const lowerCaseBit = 0x20

// TotalLabel reports whether a cell could label a total, as "Total sales" and "North total" do,
// and whether it says nothing else, like "Total:" or "Sum (3)".
func TotalLabel(cell string) (found, exact bool) {
	if cell == "" {
		return false, false
	}
	for _, word := range totalsByStart[cell[0]|lowerCaseBit] {
		if len(cell) < len(word) || !strings.EqualFold(cell[:len(word)], word) {
			continue
		}
		rest := cell[len(word):]
		if more := strings.TrimLeft(rest, ": "); more == "" || more[0] == '(' {
			return true, true
		}
		found = found || rest[0] == ' ' || rest[0] == ':'
	}
	const suffix = " total"
	at := len(cell) - len(suffix)
	return found || at > 0 && cell[at] == ' ' && strings.EqualFold(cell[at:], suffix), false
}

// rowCount matches the footers of psql, sqlcmd, mysql, SQL*Plus, Db2 and keyql.
var rowCount = lazy.Regexp(`(?i)^(\(?)(\d+|no) (?:row|record|item)(?:s|\(s\))?` +
	`(\)| (?:affected|selected|returned|retrieved|fetched|in set)\b.*| \(\d+ read\).*| · .*)?$`)

// RowCount reads a shell's footer, such as "(3 rows)". It is bare if it has only the count and the noun.
func RowCount(cell string) (count int, bare, ok bool) {
	if strings.HasPrefix(cell, "Empty set (") {
		return 0, false, true
	}
	start := strings.TrimPrefix(cell, "(")
	noun := start
	for noun != "" && isDigit(noun[0]) {
		noun = noun[1:]
	}
	if (noun == start || !strings.HasPrefix(noun, " ")) && !strings.HasPrefix(cell, "no rows ") {
		return 0, false, false
	}
	parts := rowCount().FindStringSubmatch(cell)
	if parts == nil {
		return 0, false, false
	}
	count, _ = strconv.Atoi(parts[2]) // "no" is 0
	return count, parts[1]+parts[3] == "", true
}

// misleads reports whether IMPORT could take text for another type, or its row for a total or a footer.
func misleads(text string) bool {
	isTotal, _ := TotalLabel(text)
	_, _, isFooter := RowCount(text)
	return isTotal || isFooter || CellKind(text) != value.KindString
}

func spellsOneOf(text string, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return SameName(text, name) })
}
