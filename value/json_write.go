package value

import (
	"encoding/base64"
	"strconv"

	"github.com/keyql/keyql/internal/text/jsontext"
)

// MarshalJSON returns v as AppendJSON writes it.
func (v Value) MarshalJSON() ([]byte, error) { return AppendJSON(nil, v), nil }

// MarshalJSON returns the item as a JSON object, with values as AppendJSON writes them.
func (it Item) MarshalJSON() ([]byte, error) { return Map(it).MarshalJSON() }

// appender writes one value in one of the two forms.
type appender func(dst []byte, v Value) []byte

// AppendJSON appends v as plain JSON: numbers are exact, a binary is base64
// text and a set is an array. A missing value is null.
func AppendJSON(dst []byte, v Value) []byte {
	switch v.Kind() {
	case KindString:
		return jsontext.AppendString(dst, v.Text())
	case KindNumber:
		return append(dst, v.Text()...)
	case KindBinary:
		return append(base64.StdEncoding.AppendEncode(append(dst, '"'), []byte(v.Text())), '"')
	case KindBool:
		return strconv.AppendBool(dst, v.Bool())
	case KindMap:
		return appendObject(dst, v.Item(), AppendJSON)
	case KindList, KindStringSet, KindNumberSet, KindBinarySet:
		return appendArray(dst, v, AppendJSON)
	default:
		return append(dst, "null"...)
	}
}

// appendTyped appends v as DynamoDB JSON, such as {"N":"1.5"}. A missing value is NULL.
func appendTyped(dst []byte, v Value) []byte {
	if v.Missing() {
		v = Null()
	}
	dst = append(dst, `{"`...)
	dst = append(dst, v.Kind().Code()...)
	dst = append(dst, `":`...)
	switch v.Kind() {
	case KindNull:
		dst = append(dst, "true"...)
	case KindMap:
		dst = AppendTypedJSON(dst, v.Item())
	case KindList:
		dst = appendArray(dst, v, appendTyped)
	case KindStringSet, KindNumberSet, KindBinarySet:
		dst = appendArray(dst, v, appendScalar)
	default:
		dst = appendScalar(dst, v)
	}
	return append(dst, '}')
}

// AppendTypedJSON appends item as an object whose values are DynamoDB JSON.
func AppendTypedJSON(dst []byte, item Item) []byte {
	return appendObject(dst, item, appendTyped)
}

// appendScalar differs from plain JSON only in that a number is text.
func appendScalar(dst []byte, v Value) []byte {
	if v.Kind() == KindNumber {
		return jsontext.AppendString(dst, v.Text())
	}
	return AppendJSON(dst, v)
}

func appendObject(dst []byte, item Item, appendValue appender) []byte {
	dst = append(dst, '{')
	start := len(dst)
	for name, v := range item.All() {
		if len(dst) > start {
			dst = append(dst, ',')
		}
		dst = appendValue(append(jsontext.AppendString(dst, name), ':'), v)
	}
	return append(dst, '}')
}

func appendArray(dst []byte, v Value, appendValue appender) []byte {
	dst = append(dst, '[')
	start := len(dst)
	for element := range v.Elements() {
		if len(dst) > start {
			dst = append(dst, ',')
		}
		dst = appendValue(dst, element)
	}
	return append(dst, ']')
}
