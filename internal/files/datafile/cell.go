package datafile

import (
	"cmp"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/files/itemjson"
	"github.com/keyql/keyql/internal/files/rowformat"
	"github.com/keyql/keyql/value"
)

// parseCell reads a cell that is not empty. A missing kind means text.
func parseCell(cell string, kind value.Kind, numbers *numberStyle) (value.Value, error) {
	cell = rowformat.Unguard(cell)
	switch kind {
	case value.KindString, value.KindMissing:
		return value.String(cell), nil
	case value.KindBinary: // even "null" is base64
		return itemjson.Convert(value.String(cell), kind)
	}
	cell = strings.TrimSpace(cell)
	switch {
	case cell == "":
		return value.Value{}, nil
	case isNull(cell) || kind == value.KindNull:
		return value.Null(), nil
	case kind == value.KindNumber:
		return numbers.parse(cell)
	case kind == value.KindBool:
		return parseBool(cell)
	}
	if kind.Member() != value.KindMissing {
		cell = bracesToBrackets(cell)
	}
	v, err := itemjson.ParseValue(cell)
	if err != nil {
		return v, diag.From(err, diag.Import).WithHint(`in CSV a %s is written as JSON, such as ["a", "b"] or {"k": 1}`, kind)
	}
	return itemjson.Convert(v, kind)
}

func isNull(cell string) bool { return cell == "null" || cell == "NULL" }

func parseBool(cell string) (value.Value, error) {
	switch strings.ToLower(cell) {
	case "true", "t", "yes", "y", "1":
		return value.Bool(true), nil
	case "false", "f", "no", "n", "0":
		return value.Bool(false), nil
	default:
		return value.Value{}, diag.New(diag.Import, "%.40q is not a BOOLEAN", cell).WithHint("write true or false, yes or no, or 1 or 0")
	}
}

// numberStyle reads the numbers of one file, which may have a decimal comma.
type numberStyle struct {
	commaAllowed bool
	commaGroups  bool   // whether a number has shown that commas mark thousands
	withComma    string // a number that has had one
	withPoint    string // a number whose point could mark thousands
	decimalPoint bool   // whether another has had a point that could not
}

// ambiguityWarnings warns of numbers such as 1.234, if nothing in the file shows that its points are decimal.
func (s *numberStyle) ambiguityWarnings() []string {
	if s.withPoint == "" || s.decimalPoint {
		return nil
	}
	return []string{"the point in " + s.withPoint + " was read as a decimal point; if it marks thousands, remove those points and import again"}
}

const thousandsHint = "write numbers with a decimal point and no thousands separator"

func (s *numberStyle) parse(cell string) (value.Value, error) {
	whole, fraction, hasComma := strings.Cut(cell, ",")
	text := cell
	if hasComma {
		text = whole + "." + fraction
	}
	number, err := value.ParseNumber(text)
	if err != nil || hasComma {
		if plain, ok := s.ungroup(cell); ok {
			return value.ParseNumber(plain)
		}
	}
	switch {
	case err == nil && hasComma && couldMarkThousands(text):
		return value.Value{}, diag.New(diag.Import, "%q could be %s or %s", cell, whole+fraction, text).WithHint(thousandsHint)
	case hasComma && (err != nil || !s.commaAllowed):
		return value.Value{}, diag.New(diag.Import, "%.40q is not a number", cell).WithHint(thousandsHint)
	case err != nil:
		bad := diag.From(err, diag.Import)
		return value.Value{}, bad.WithHint("%s", cmp.Or(bad.Hint, "write it like -1234.5, with no unit or currency sign, or leave the cell empty"))
	case hasComma:
		s.withComma = cell
	case s.commaAllowed && couldMarkThousands(cell):
		s.withPoint = cell
	case s.commaAllowed && strings.Contains(cell, "."):
		s.decimalPoint = true
	}
	if s.withComma != "" && s.withPoint != "" {
		return value.Value{}, diag.New(diag.Import, "%.40q has a decimal comma, so the point in %q could mark thousands", s.withComma, s.withPoint).WithHint(thousandsHint)
	}
	return number, nil
}

func couldMarkThousands(number string) bool {
	whole, fraction, _ := strings.Cut(strings.TrimLeft(number, "+-"), ".")
	return len(fraction) == 3 && len(whole) <= 3 && whole != "0" && whole != ""
}

// resemblesNumber reports whether someone might be surprised that the cell is text.
func resemblesNumber(cell string) bool {
	_, err := value.ParseNumber(strings.NewReplacer(",", "", " ", "", "\u00a0", "").Replace(cell))
	return err == nil
}
