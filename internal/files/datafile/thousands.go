package datafile

import (
	"regexp"
	"strings"
)

// A number shows by itself what its marks mean if it has both kinds, two commas, or spaces.
var (
	commaThousands = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}((,\d{2,3})*,\d{3}\.\d+|(,\d{2,3})+,\d{3})$`)
	pointThousands = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(\.\d{3})+,\d+$`)
	spaceThousands = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([ \x{a0}\x{202f}]\d{3})+([.,]\d+)?$`)
	oneComma       = regexp.MustCompile(`^[-+]?[1-9]\d{0,2},\d{3}$`)
)

// ungroup removes the thousands separators of a number, if there is no doubt of them.
func (s *numberStyle) ungroup(cell string) (string, bool) {
	switch {
	case commaThousands.MatchString(cell):
		s.commaGroups = true
		s.decimalPoint = true
		return strings.ReplaceAll(cell, ",", ""), true
	case pointThousands.MatchString(cell):
		s.withComma = cell
		return strings.NewReplacer(".", "", ",", ".").Replace(cell), true
	case spaceThousands.MatchString(cell):
		return strings.Replace(strings.Join(strings.Fields(cell), ""), ",", ".", 1), true
	case s.commaGroups && s.withComma == "" && oneComma.MatchString(cell):
		return strings.ReplaceAll(cell, ",", ""), true
	default:
		return cell, false
	}
}

// groupsFollow reports whether a number such as 1,200.50 is a little further down a column.
func (d *csvDecoder) groupsFollow(i int) bool {
	ahead := records{in: &window{text: d.rows.in.text, ended: true}, delimiter: d.delimiter}
	for {
		if _, err := ahead.next(); err != nil {
			return false
		}
		if i < len(ahead.cells) && commaThousands.MatchString(ahead.cells[i]) {
			return true
		}
	}
}
