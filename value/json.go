package value

import (
	"bytes"
	"encoding/json"
	"unicode/utf8"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/fault"
)

// MarshalJSON returns v as plain JSON: a number keeps every digit, a binary is
// base64 text, a set is an array, and a missing value is null.
func (v Value) MarshalJSON() ([]byte, error) { return json.Marshal(v.plain()) }

// MarshalJSON returns the item as a JSON object, with values as Value.MarshalJSON writes them.
func (it Item) MarshalJSON() ([]byte, error) { return Map(it).MarshalJSON() }

// UnmarshalJSON reads plain JSON, which has no sets or binaries: an array is a list,
// and text is a string. A number that cannot be kept exactly is an error.
func (v *Value) UnmarshalJSON(data []byte) error {
	read, err := parseJSON(data, fault.MaxDepth)
	if err == nil {
		*v = read
	}
	return err
}

// UnmarshalJSON replaces the item with a JSON object's members, each read as by
// Value.UnmarshalJSON. As is usual in Go, null changes nothing.
func (it *Item) UnmarshalJSON(data []byte) error {
	read, err := parseJSON(data, fault.MaxDepth+1) // the item itself is no level
	switch {
	case err != nil || read.kind == KindNull:
		return err
	case read.kind != KindMap:
		return diag.New(diag.InvalidValue, "an item is a JSON object, and this is a %s", read.kind)
	}
	*it = read.Item()
	return nil
}

// plain returns v in the types that encoding/json knows.
func (v Value) plain() any {
	switch v.kind {
	case KindMissing, KindNull:
		return nil
	case KindString:
		return v.data
	case KindNumber:
		return json.Number(v.data)
	case KindBinary:
		return []byte(v.data)
	case KindBool:
		return v.Bool()
	case KindMap:
		members := map[string]any{}
		for name, member := range v.Item().All() {
			members[name] = member.plain()
		}
		return members
	default:
		elements := []any{}
		for element := range v.Elements() {
			elements = append(elements, element.plain())
		}
		return elements
	}
}

func parseJSON(data []byte, levels int) (Value, error) {
	if !utf8.Valid(data) || !json.Valid(data) { // the decoder would mend the one, and not read to the end of the other
		return Value{}, diag.New(diag.InvalidValue, "this is not valid JSON in UTF-8")
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var decoded any
	if err := decoder.Decode(&decoded); err != nil {
		return Value{}, diag.From(err, diag.InvalidValue)
	}
	return fromPlain(decoded, levels)
}

func fromPlain(decoded any, levels int) (Value, error) {
	if levels == 0 {
		return Value{}, fault.NestedTooDeep()
	}
	switch d := decoded.(type) {
	case string:
		return String(d), nil
	case json.Number:
		return ParseNumber(string(d))
	case bool:
		return Bool(d), nil
	case []any:
		elements := make([]Value, len(d))
		for i, element := range d {
			v, err := fromPlain(element, levels-1)
			if err != nil {
				return Value{}, err
			}
			elements[i] = v
		}
		return List(elements...), nil
	case map[string]any:
		attributes := make([]Attribute, 0, len(d))
		for name, member := range d {
			v, err := fromPlain(member, levels-1)
			if err != nil {
				return Value{}, err
			}
			attributes = append(attributes, Attribute{name, v})
		}
		return Map(NewItem(attributes...)), nil
	}
	return Null(), nil
}
