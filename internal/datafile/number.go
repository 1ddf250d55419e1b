package datafile

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/text/lazy"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// marks is a set of decimal marks.
type marks uint8

const (
	decimalPoint marks = 1 << iota
	decimalComma
	eitherMark = decimalPoint | decimalComma
)

// markNamed reads the DECIMAL clause.
func markNamed(clause string) (marks, error) {
	switch clause {
	case "":
		return 0, nil
	case ".":
		return decimalPoint, nil
	case ",":
		return decimalComma, nil
	default:
		return 0, diag.New(diag.Import, "%.20s cannot be a decimal mark", quote.String(clause)).WithHint(decimalHint)
	}
}

const decimalHint = `say which mark is the decimal one: DECIMAL '.' or DECIMAL ','`

// thousands matches a whole number in groups, which are of two digits in India.
var thousands = lazy.Regexp(`^[-+]?[1-9]\d{0,2}((,\d{2,3})*,\d{3}|(\.\d{3})+|([ \x{a0}\x{202f}]\d{3})+)$`)

// plainNumber drops a number's thousands separators, and makes a point of its decimal mark.
func plainNumber(cell string, mark marks) (text string, ok bool) {
	separator := "."
	if mark == decimalComma {
		separator = ","
	}
	whole, fraction, hasFraction := strings.Cut(cell, separator)
	switch {
	case strings.IndexFunc(whole, separatesThousands) < 0:
		if mark != decimalComma {
			return cell, true
		}
	case thousands().MatchString(whole):
		whole = strings.Join(strings.FieldsFunc(whole, separatesThousands), "")
	default:
		return "", false
	}
	if hasFraction {
		return whole + "." + fraction, true
	}
	return whole, true
}

func separatesThousands(r rune) bool {
	return r == ',' || r == '.' || r == ' ' || r == '\u00a0' || r == '\u202f'
}

// markIn returns the decimal mark that a number's own spelling shows: none in 12, and either in 1.234.
func markIn(cell string) marks {
	at := lastMark(cell)
	if at < 0 {
		return 0
	}
	last := decimalPoint
	if cell[at] == ',' {
		last = decimalComma
	}
	whole, fraction := strings.TrimLeft(cell[:at], "+-"), cell[at+1:]
	switch {
	case strings.IndexByte(whole, cell[at]) >= 0: // a mark that repeats separates thousands
		return eitherMark &^ last
	case len(fraction) == 3 && len(whole) <= 3 && allDigits(whole) && allDigits(fraction) && whole[0] != '0':
		return eitherMark
	default:
		return last
	}
}

// lastMark returns the offset of the last point or comma, or -1. It is several times faster than strings.LastIndexAny.
func lastMark(cell string) int {
	at := len(cell) - 1
	for at >= 0 && cell[at] != '.' && cell[at] != ',' {
		at--
	}
	return at
}

func allDigits(text string) bool {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return false
		}
	}
	return text != ""
}

// numberStyle is how a column's numbers are written.
type numberStyle struct {
	mark  marks // decides for a number such as 1.234
	given bool  // whether DECIMAL gave it, so that it decides for all
}

func (s numberStyle) parse(cell string) (value.Value, error) {
	if s.mark != decimalComma {
		if number, err := value.ParseNumber(cell); err == nil {
			return number, nil
		}
	}
	mark := s.mark
	if shown := markIn(cell); !s.given && shown != eitherMark {
		mark = shown
	}
	text, ok := plainNumber(cell, mark)
	if !ok {
		text = cell
	}
	number, err := value.ParseNumber(text)
	switch {
	case err == nil && ok:
		return number, nil
	case s.given:
		err = diag.New(diag.Import, "%.40q is not a number with the decimal mark that DECIMAL gives", cell).
			WithHint("correct the cell, or leave it empty")
	case err == nil || text != cell:
		err = diag.New(diag.Import, "%.40q is not a number", cell)
	}
	bad := diag.From(err, diag.Import)
	return value.Value{}, bad.WithHint("%s", cmp.Or(bad.Hint, numberHint))
}

const numberHint = "write it like -1234.5, with no unit or currency sign, or leave the cell empty"

// resemblesNumber reports whether someone might be surprised that the cell is text.
func resemblesNumber(cell string) bool {
	_, err := value.ParseNumber(strings.Join(strings.FieldsFunc(withoutUnit(cell), separatesThousands), ""))
	return err == nil || slices.Contains([]string{"nan", "na", "n/a", "#n/a", "#div/0!", "inf"}, strings.ToLower(cell))
}

// withoutUnit drops a currency or percent sign.
func withoutUnit(cell string) string {
	return strings.TrimFunc(cell, func(r rune) bool { return r == '%' || r == ' ' || unicode.Is(unicode.Sc, r) })
}
