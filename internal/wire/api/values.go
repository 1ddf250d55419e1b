package api

import (
	"cmp"
	"errors"
	"strings"

	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/itemjson"
	"github.com/keyql/keyql/value"
)

// Item returns a map of attribute values.
func (o Object) Item(name string) value.Item { return o.item(o.member(name, value.KindMap).Item(), 0) }

// Substitutes is like Item, but an error names the member and the key of the value that is wrong.
func (o Object) Substitutes(name string) value.Item {
	var attributes []value.Attribute
	for key, typed := range o.member(name, value.KindMap).Item().All() {
		earlier := o.found.invalid
		attributes = append(attributes, value.Attribute{Name: key, Value: o.value(typed, 1)})
		if earlier != nil || o.found.invalid == nil {
			continue
		}
		worded, ok := errors.AsType[*Error](o.found.invalid)
		if !ok {
			worded = ExplainItem(o.found.invalid)
		}
		if worded != nil {
			o.found.invalid = Validation("%s contains invalid value: %s for key %.300s", name, worded.Message, key)
		}
	}
	return value.NewItem(attributes...)
}

// Value returns one attribute value.
func (o Object) Value(name string) value.Value {
	if !o.Has(name) {
		return value.Value{}
	}
	return o.value(o.members.Get(name), 1)
}

// Values returns a list of attribute values.
func (o Object) Values(name string) []value.Value { return o.values(o.member(name, value.KindList), 1) }

// AsItem returns the object itself as a map of attribute values.
func (o Object) AsItem() value.Item { return o.item(o.members, 0) }

func (o Object) item(members value.Item, depth int) value.Item {
	attributes := make([]value.Attribute, 0, 16)
	for name, typed := range members.All() {
		attributes = append(attributes, value.Attribute{Name: name, Value: o.value(typed, depth+1)})
	}
	return value.NewItem(attributes...)
}

func (o Object) values(list value.Value, depth int) (values []value.Value) {
	for typed := range list.Elements() {
		values = append(values, o.value(typed, depth))
	}
	return values
}

// value returns NULL in place of one that is wrong, so that the request can be read to its end.
func (o Object) value(typed value.Value, depth int) value.Value {
	var kind value.Kind
	var content value.Value
	for code, v := range o.typed(typed, value.KindMap).Item().All() {
		named := itemjson.KindOfCode(code)
		if named == value.KindMissing || v.Kind() == value.KindNull {
			continue
		}
		if kind != value.KindMissing {
			o.Refuse(Validation("Supplied AttributeValue has more than one datatypes set, must contain exactly one " +
				"of the supported datatypes"))
		}
		kind, content = named, v
	}
	if kind == value.KindMissing && o.Doomed() {
		return value.Null()
	}
	v, err := o.decode(kind, content, depth)
	if err != nil {
		o.Refuse(err)
		return value.Null()
	}
	return v
}

func (o Object) decode(kind value.Kind, content value.Value, depth int) (value.Value, error) {
	if depth > fault.MaxDepth {
		return value.Value{}, fault.NestedTooDeep()
	}
	switch kind {
	case value.KindMissing:
		return value.Value{}, Validation("Supplied AttributeValue is empty, must contain exactly one of the " +
			"supported datatypes")
	case value.KindNull:
		if !o.typed(content, value.KindBool).Bool() {
			return value.Value{}, InvalidParameter("Null attribute value types must have the value of true")
		}
		return value.Null(), nil
	case value.KindBool:
		return value.Bool(o.typed(content, kind).Bool()), nil
	case value.KindMap:
		return value.Map(o.item(o.typed(content, kind).Item(), depth)), nil
	case value.KindList:
		return value.List(o.values(o.typed(content, kind), depth+1)...), nil
	case value.KindString, value.KindNumber, value.KindBinary:
		return o.scalar(kind, content)
	}
	return o.set(kind, o.typed(content, value.KindList))
}

func (o Object) scalar(kind value.Kind, content value.Value) (value.Value, error) {
	v, err := itemjson.Convert(value.String(o.typed(content, value.KindString).Text()), kind)
	if err != nil && kind == value.KindBinary {
		o.found.mistyped = cmp.Or[error](o.found.mistyped, serialization("Base64 encoded value is not valid"))
	}
	return v, err
}

func (o Object) set(kind value.Kind, list value.Value) (value.Value, error) {
	var members []value.Value
	for element := range list.Elements() {
		member, err := o.scalar(kind.Member(), element)
		if err != nil {
			return value.Value{}, err
		}
		members = append(members, member)
	}
	set, err := value.Set(members...)
	switch {
	case err == nil:
		return set, nil
	case fault.Is(err, fault.EmptySet) && kind == value.KindBinarySet:
		return set, InvalidParameter("Binary sets should not be empty")
	case fault.Is(err, fault.EmptySet):
		return set, InvalidParameter("An %s set  may not be empty", strings.ToLower(kind.Member().String()))
	case kind == value.KindNumberSet:
		return set, Validation("Input collection contains duplicates")
	case kind == value.KindBinarySet:
		return set, InvalidParameter("Input collection %sof type BS contains duplicates.", show(list))
	}
	return set, InvalidParameter("Input collection %s contains duplicates.", show(list))
}
