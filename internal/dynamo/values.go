package dynamo

import (
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/value"
)

// wireItem is an item as the SDK holds it.
type wireItem = map[string]types.AttributeValue

func encodeItem(item value.Item) wireItem {
	wire := wireItem{}
	for name, v := range item.All() {
		wire[name] = encode(v)
	}
	return wire
}

func encode(v value.Value) types.AttributeValue {
	switch v.Kind() {
	case value.KindString:
		return &types.AttributeValueMemberS{Value: v.Text()}
	case value.KindNumber:
		return &types.AttributeValueMemberN{Value: v.Text()}
	case value.KindBinary:
		return &types.AttributeValueMemberB{Value: bytesOf(v)}
	case value.KindBool:
		return &types.AttributeValueMemberBOOL{Value: v.Bool()}
	case value.KindList:
		return &types.AttributeValueMemberL{Value: encodeAll(v, encode)}
	case value.KindMap:
		return &types.AttributeValueMemberM{Value: encodeItem(v.Item())}
	case value.KindStringSet:
		return &types.AttributeValueMemberSS{Value: encodeAll(v, value.Value.Text)}
	case value.KindNumberSet:
		return &types.AttributeValueMemberNS{Value: encodeAll(v, value.Value.Text)}
	case value.KindBinarySet:
		return &types.AttributeValueMemberBS{Value: encodeAll(v, bytesOf)}
	}
	return &types.AttributeValueMemberNULL{Value: true}
}

func bytesOf(v value.Value) []byte { return []byte(v.Text()) }

func encodeAll[T any](container value.Value, convert func(value.Value) T) []T {
	elements := []T{}
	for element := range container.Elements() {
		elements = append(elements, convert(element))
	}
	return elements
}

// decoder reads values, and keeps the first error.
type decoder struct{ err error }

func decodeItem(wire wireItem) (value.Item, error) {
	var d decoder
	item := d.item(wire)
	if d.err != nil {
		return "", diag.New(diag.Remote, "the server sent a value that DynamoDB cannot hold: %s",
			diag.From(d.err, diag.Remote).Message)
	}
	return item, nil
}

func (d *decoder) item(wire wireItem) value.Item {
	attributes := make([]value.Attribute, 0, len(wire))
	for name, v := range wire {
		attributes = append(attributes, value.Attribute{Name: name, Value: d.value(v)})
	}
	return value.NewItem(attributes...)
}

func (d *decoder) value(wire types.AttributeValue) value.Value {
	switch v := wire.(type) {
	case *types.AttributeValueMemberS:
		return value.String(v.Value)
	case *types.AttributeValueMemberN:
		return d.number(v.Value)
	case *types.AttributeValueMemberB:
		return value.Binary(v.Value)
	case *types.AttributeValueMemberBOOL:
		return value.Bool(v.Value)
	case *types.AttributeValueMemberNULL:
		return value.Null()
	case *types.AttributeValueMemberL:
		return value.List(decodeAll(v.Value, d.value)...)
	case *types.AttributeValueMemberM:
		return value.Map(d.item(v.Value))
	case *types.AttributeValueMemberSS:
		return d.checked(value.Set(decodeAll(v.Value, value.String)...))
	case *types.AttributeValueMemberNS:
		return d.checked(value.Set(decodeAll(v.Value, d.number)...))
	case *types.AttributeValueMemberBS:
		return d.checked(value.Set(decodeAll(v.Value, value.Binary)...))
	}
	return d.checked(value.Value{}, diag.New(diag.Remote, "its type is unknown"))
}

func (d *decoder) number(text string) value.Value { return d.checked(value.ParseNumber(text)) }

func (d *decoder) checked(v value.Value, err error) value.Value {
	if d.err == nil {
		d.err = err
	}
	return v
}

func decodeAll[T any](elements []T, convert func(T) value.Value) []value.Value {
	values := make([]value.Value, len(elements))
	for i, element := range elements {
		values[i] = convert(element)
	}
	return values
}
