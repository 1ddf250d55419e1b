package itemjson

import (
	"encoding/base64"
	"slices"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/text/jsontext"
	"github.com/keyql/keyql/value"
)

// ParseTypedItem reads one object whose values are DynamoDB JSON. Its errors have the code diag.InvalidValue.
func ParseTypedItem(text string) (value.Item, error) {
	object, err := parseWhole(text, TypedDepth)
	if err != nil {
		return "", err
	}
	return FromTyped(object)
}

// FromTyped returns the item that an object in DynamoDB JSON stands for.
func FromTyped(object value.Item) (value.Item, error) {
	item, bad := typedItem(object, PlainDepth)
	if bad != nil {
		return "", bad.Err()
	}
	return item, nil
}

func typedItem(object value.Item, room Depth) (value.Item, *jsontext.Problem) {
	attributes := make([]value.Attribute, 0, 8)
	for name, typed := range object.All() {
		v, bad := typedValue(typed, room)
		if bad != nil {
			return "", bad.InAttribute(name)
		}
		attributes = append(attributes, value.Attribute{Name: name, Value: v})
	}
	return value.NewItem(attributes...), nil
}

func typedValue(typed value.Value, room Depth) (value.Value, *jsontext.Problem) {
	if room == 0 {
		return value.Value{}, &jsontext.Problem{Cause: fault.NestedTooDeep(), OutermostOnly: true}
	}
	kind, content := splitTyped(typed)
	switch {
	case kind == value.KindMissing:
		return value.Value{}, jsontext.Problemf(
			`expected a value with one type, such as {"S": "text"}, but found %.60s`,
			value.AppendJSON(nil, typed),
		)
	case kind == value.KindNull && content.Bool():
		return value.Null(), nil
	case kind == value.KindNull:
		return value.Value{}, jsontext.Problemf(`NULL is written {"NULL": true}`)
	case kind == value.KindMap && content.Kind() == kind:
		item, bad := typedItem(content.Item(), room-1)
		return value.Map(item), bad
	case kind == value.KindList && content.Kind() == kind:
		elements := slices.Collect(content.Elements())
		for i, element := range elements {
			var bad *jsontext.Problem
			elements[i], bad = typedValue(element, room-1)
			if bad != nil {
				return value.Value{}, bad.InElement(i)
			}
		}
		return value.List(elements...), nil
	}
	v, err := Convert(content, kind)
	if err != nil {
		return value.Value{}, &jsontext.Problem{Cause: err}
	}
	return v, nil
}

// splitTyped takes {"N": "1"} apart. The kind is missing if typed has another shape.
func splitTyped(typed value.Value) (kind value.Kind, content value.Value) {
	for code, v := range typed.Item().All() {
		if !content.Missing() {
			return value.KindMissing, v
		}
		kind, content = KindOfCode(code), v
	}
	return kind, content
}

// Convert returns the value of a kind that plain JSON spells as v: a number
// may be text, a binary is base64 text and a set is an array. Node's objects for those two are read too.
func Convert(v value.Value, kind value.Kind) (value.Value, error) {
	if v.Kind() == value.KindMap {
		if converted, ok := fromNodeObject(v.Item(), kind); ok {
			return converted, nil
		}
	}
	switch {
	case v.Kind() == kind:
		return v, nil
	case v.Kind() == value.KindString && kind == value.KindNumber:
		return value.ParseNumber(v.Text())
	case v.Kind() == value.KindString && kind == value.KindBinary:
		data, err := base64.StdEncoding.DecodeString(v.Text())
		if err != nil {
			return value.Value{}, diag.New(diag.InvalidValue, "%.40q is not base64, which is how a BINARY is written",
				v.Text())
		}
		return value.Binary(data), nil
	case v.Kind() == value.KindList && kind.Member() != value.KindMissing:
		members := slices.Collect(v.Elements())
		for i, member := range members {
			var err error
			members[i], err = Convert(member, kind.Member())
			if err != nil {
				return value.Value{}, err
			}
		}
		return value.Set(members...)
	default:
		return value.Value{}, diag.New(diag.InvalidValue, "%.60s is not a %s", value.AppendJSON(nil, v), kind)
	}
}

// KindOfCode returns the kind that a tag such as "SS" names, or KindMissing.
func KindOfCode(code string) value.Kind {
	for kind := value.KindString; kind <= value.KindBinarySet; kind++ {
		if kind.Code() == code {
			return kind
		}
	}
	return value.KindMissing
}

// ParseTypedContent reads an array or an object whose values are DynamoDB JSON, as a list or a map.
func ParseTypedContent(text string) (value.Value, error) {
	r := newReader(text, TypedDepth)
	content, bad := r.Value()
	if bad != nil {
		return value.Value{}, bad.Err()
	}
	v, bad := typedValue(
		value.Map(value.NewItem(value.Attribute{Name: content.Kind().Code(), Value: content})),
		PlainDepth,
	)
	if bad != nil {
		return value.Value{}, bad.Err()
	}
	return v, r.End().Err()
}
