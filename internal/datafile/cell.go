package datafile

import (
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/itemjson"
	"github.com/keyql/keyql/internal/rowformat"
	"github.com/keyql/keyql/value"
)

// parseCell reads a cell that is not empty. A missing kind means text.
func parseCell(cell string, kind value.Kind, numbers numberStyle) (value.Value, error) {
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
