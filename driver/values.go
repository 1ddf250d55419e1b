package driver

import (
	"database/sql/driver"
	"encoding/json"
	"reflect"
	"strconv"
	"time"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/value"
)

// maxDepth stops a Go value that holds itself. DynamoDB's own limit is lower, and the executor's to enforce.
const maxDepth = 100

// toValue converts an argument.
func toValue(arg any, levels int) (value.Value, error) {
	if levels == 0 {
		return value.Value{}, diag.New(diag.InvalidValue, "the argument is nested too deeply, or holds itself")
	}
	reflected := reflect.ValueOf(arg)
	if arg == nil || reflected.Kind() == reflect.Pointer && reflected.IsNil() {
		return value.Null(), nil
	}
	switch a := arg.(type) {
	case value.Value:
		return a, nil
	case value.Item:
		return value.Map(a), nil
	case json.Number:
		return value.ParseNumber(string(a))
	case json.RawMessage:
		return throughJSON(a)
	case time.Time:
		return fromTime(a)
	case *value.Value, *time.Time: // structs, but not to be taken as JSON
		return toValue(reflected.Elem().Interface(), levels-1)
	case driver.Valuer:
		inner, err := a.Value()
		if err != nil {
			return value.Value{}, err
		}
		return toValue(inner, levels-1)
	}
	return byKind(reflected, levels)
}

func byKind(v reflect.Value, levels int) (value.Value, error) {
	switch kind := v.Kind(); {
	case kind == reflect.String:
		return value.String(v.String()), nil
	case kind == reflect.Bool:
		return value.Bool(v.Bool()), nil
	case v.CanInt():
		return value.Int(v.Int()), nil
	case v.CanUint():
		return value.ParseNumber(strconv.FormatUint(v.Uint(), 10))
	case v.CanFloat():
		return value.ParseNumber(strconv.FormatFloat(v.Float(), 'g', -1, v.Type().Bits()))
	case kind == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
		return value.Binary(v.Bytes()), nil
	case kind == reflect.Slice || kind == reflect.Array:
		return toList(v, levels)
	case kind == reflect.Map && v.Type().Key().Kind() == reflect.String:
		return toMap(v, levels)
	case reflect.Indirect(v).Kind() == reflect.Struct:
		return throughJSON(v.Interface())
	case kind == reflect.Pointer:
		return toValue(v.Elem().Interface(), levels-1)
	}
	return value.Value{}, diag.New(diag.InvalidValue, "DynamoDB has no type for a %s", v.Type())
}

func toList(v reflect.Value, levels int) (value.Value, error) {
	elements := make([]value.Value, v.Len())
	for i := range elements {
		element, err := toValue(v.Index(i).Interface(), levels-1)
		if err != nil {
			return value.Value{}, err
		}
		elements[i] = element
	}
	return value.List(elements...), nil
}

func toMap(v reflect.Value, levels int) (value.Value, error) {
	attributes := make([]value.Attribute, 0, v.Len())
	for name, entry := range v.Seq2() {
		member, err := toValue(entry.Interface(), levels-1)
		if err != nil {
			return value.Value{}, err
		}
		attributes = append(attributes, value.Attribute{Name: name.String(), Value: member})
	}
	return value.Map(value.NewItem(attributes...)), nil
}

func throughJSON(arg any) (value.Value, error) {
	text, err := json.Marshal(arg)
	if err != nil {
		return value.Value{}, diag.From(err, diag.InvalidValue)
	}
	var v value.Value
	if err := v.UnmarshalJSON(text); err != nil {
		return value.Value{}, err
	}
	return withSortableTimes(v, reflect.ValueOf(arg))
}

// fromValue converts a result, to what toValue turns back into the same value.
func fromValue(v value.Value) driver.Value {
	switch v.Kind() {
	case value.KindMissing, value.KindNull:
		return nil
	case value.KindString:
		return v.Text()
	case value.KindNumber:
		if n, err := strconv.ParseInt(v.Text(), 10, 64); err == nil {
			return n
		}
		return json.Number(v.Text())
	case value.KindBinary:
		return []byte(v.Text())
	case value.KindBool:
		return v.Bool()
	case value.KindList:
		elements := []any{}
		for element := range v.Elements() {
			elements = append(elements, fromValue(element))
		}
		return elements
	case value.KindMap:
		members := map[string]any{}
		for name, member := range v.Item().All() {
			members[name] = fromValue(member)
		}
		return members
	default: // a set, which as a slice would be written back as a list
		return v
	}
}
