package datafile

import (
	"slices"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/itemjson"
	"github.com/keyql/keyql/internal/rowformat"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/lazy"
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
		return v, diag.From(err, diag.Import).
			WithHint(`in CSV a %s is written as JSON, such as ["a", "b"] or {"k": 1}`, kind)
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
		return value.Value{}, diag.New(diag.Import, "%.40q is not a BOOLEAN", cell).
			WithHint("write true or false, yes or no, or 1 or 0")
	}
}

// The AWS console's CSV download quotes every cell, the header's too. Lists and
// maps hold DynamoDB JSON, and a set is in braces, as in {"a", "b"}. The older
// console also put types in the header, as in "id (S)", with a column for each
// type that an attribute has.

var typedHeading = lazy.Regexp(`^(.+?) ?\((S|N|B|BOOL|NULL|L|M|SS|NS|BS)\)$`)

// splitHeadings takes the types out of a header. A cell that has none gets a missing kind.
func splitHeadings(cells []string) []schema.Attribute {
	headings := make([]schema.Attribute, len(cells))
	for i, cell := range cells {
		headings[i].Name = cell
		if parts := typedHeading().FindStringSubmatch(cell); parts != nil {
			headings[i] = schema.Attribute{Name: parts[1], Kind: itemjson.KindOfCode(parts[2])}
		}
	}
	return headings
}

// isTypedHeader reports whether a row names the key only once its types are
// taken out. In any other header, "Force (N)" is just a name.
func isTypedHeader(cells []string, key []schema.Attribute) bool {
	return len(unnamed(key, cells)) > 0 && len(unnamed(key, schema.Names(splitHeadings(cells)))) == 0
}

func allTypedHeadings(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return !typedHeading().MatchString(cell) })
}

// consoleValue reads a list, map or set as the console writes it. For any other cell the value is missing.
func consoleValue(cell string) value.Value {
	if !strings.HasPrefix(cell, "{") && !strings.HasPrefix(cell, "[") {
		return value.Value{}
	}
	v, err := itemjson.ParseTypedContent(cell)
	if err == nil {
		return v
	}
	if members, err := itemjson.ParseValue(bracesToBrackets(cell)); err == nil && cell[0] == '{' {
		if set, err := value.Set(slices.Collect(members.Elements())...); err == nil {
			return set
		}
	}
	return value.Value{}
}

// bracesToBrackets makes a JSON array of a set in braces.
func bracesToBrackets(cell string) string {
	if strings.HasPrefix(cell, "{") && strings.HasSuffix(cell, "}") {
		return "[" + cell[1:len(cell)-1] + "]"
	}
	return cell
}

// document reads a cell of a LIST or MAP column. Only in the console's own layout
// is DynamoDB JSON unwrapped, since EXPORT writes a map with a key S in the same way.
func (d *csvDecoder) document(c column, cell string) (value.Value, error) {
	typed := consoleValue(cell)
	if typed.Kind() == c.Kind && d.fromConsole {
		return typed, nil
	}
	plain, err := parseCell(cell, c.Kind, numberStyle{})
	if typed.Kind() == c.Kind && typed != plain {
		d.warnOfTypedJSON(c)
	}
	return plain, err
}

func (d *csvDecoder) warnOfTypedJSON(c column) {
	d.doubts.add("the column %.40q seems to hold DynamoDB JSON, which was kept as it is written; "+
		"to unwrap it, put every name of the header in double quotes, as the AWS console does", c.Name)
}
