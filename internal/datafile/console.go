package datafile

import (
	"regexp"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/itemjson"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// The AWS console's CSV download quotes every cell, the header's too. Lists and
// maps hold DynamoDB JSON, and a set is in braces, as in {"a", "b"}. The older
// console also put types in the header, as in "id (S)", with a column for each
// type that an attribute has.

var typedHeading = regexp.MustCompile(`^(.+?) ?\((S|N|B|BOOL|NULL|L|M|SS|NS|BS)\)$`)

// splitHeadings takes the types out of a header. A cell that has none gets a missing kind.
func splitHeadings(cells []string) []schema.Attribute {
	headings := make([]schema.Attribute, len(cells))
	for i, cell := range cells {
		headings[i].Name = cell
		if parts := typedHeading.FindStringSubmatch(cell); parts != nil {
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
	return !slices.ContainsFunc(cells, func(cell string) bool { return !typedHeading.MatchString(cell) })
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
	d.doubts.add("the column %.40q seems to hold DynamoDB JSON, which was kept as it is written; to unwrap it, put every name of the header in double quotes, as the AWS console does", c.Name)
}
