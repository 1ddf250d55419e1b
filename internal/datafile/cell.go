package datafile

import (
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/itemjson"
	"github.com/keyql/keyql/internal/render"
	"github.com/keyql/keyql/value"
)

// parseCell reads a cell that is not empty. A missing kind means text.
func parseCell(cell string, kind value.Kind, delimiter byte) (value.Value, error) {
	cell = render.Unguard(cell)
	switch kind {
	case value.KindString, value.KindMissing:
		return value.String(cell), nil
	case value.KindBinary: // even "null" is base64
		return itemjson.Convert(value.String(cell), kind)
	}
	switch cell = strings.TrimSpace(cell); {
	case cell == "":
		return value.Value{}, nil
	case isNull(cell):
		return value.Null(), nil
	case kind == value.KindNumber:
		return parseNumber(cell, delimiter)
	case kind == value.KindBool:
		return parseBool(cell)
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

// parseNumber also takes a decimal comma, if the delimiter is another character
// and the comma cannot be one that marks thousands.
func parseNumber(cell string, delimiter byte) (value.Value, error) {
	number, err := value.ParseNumber(cell)
	if err == nil {
		return number, nil
	}
	whole, fraction, hasComma := strings.Cut(cell, ",")
	if number, err := value.ParseNumber(whole + "." + fraction); hasComma && err == nil {
		if digits := strings.TrimLeft(whole, "+-"); len(fraction) == 3 && len(digits) <= 3 && digits != "0" {
			return value.Value{}, diag.New(diag.Import, "%q could be %s or %s.%s", cell, whole+fraction, whole, fraction).
				WithHint("write numbers with a decimal point and no thousands separator")
		}
		if delimiter != ',' {
			return number, nil
		}
	}
	if bad := diag.From(err, diag.Import); bad.Hint == "" {
		return value.Value{}, bad.WithHint("write it like -1234.5, with no unit or thousands separator, or leave the cell empty")
	}
	return value.Value{}, err
}

// resemblesNumber reports whether someone might be surprised that the cell is text.
func resemblesNumber(cell string) bool {
	_, err := value.ParseNumber(strings.NewReplacer(",", "", " ", "", "\u00a0", "").Replace(cell))
	return err == nil
}
