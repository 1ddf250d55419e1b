// Package itemjson converts between items and JSON, both plain and in DynamoDB's typed form.
package itemjson

import (
	"encoding/base64"
	"fmt"
	"strconv"
	"unicode"
	"unicode/utf8"

	"github.com/keyql/keyql/value"
)

// appender writes one value in one of the two forms.
type appender func(dst []byte, v value.Value) []byte

// AppendJSON appends v as plain JSON: numbers are exact, a binary is base64
// text and a set is an array. A missing value is null.
func AppendJSON(dst []byte, v value.Value) []byte {
	switch v.Kind() {
	case value.KindString:
		return AppendString(dst, v.Text())
	case value.KindNumber:
		return append(dst, v.Text()...)
	case value.KindBinary:
		return append(base64.StdEncoding.AppendEncode(append(dst, '"'), []byte(v.Text())), '"')
	case value.KindBool:
		return strconv.AppendBool(dst, v.Bool())
	case value.KindMap:
		return appendObject(dst, v.Item(), AppendJSON)
	case value.KindList, value.KindStringSet, value.KindNumberSet, value.KindBinarySet:
		return appendArray(dst, v, AppendJSON)
	default:
		return append(dst, "null"...)
	}
}

// appendTyped appends v as DynamoDB JSON, such as {"N":"1.5"}. A missing value is NULL.
func appendTyped(dst []byte, v value.Value) []byte {
	if v.Missing() {
		v = value.Null()
	}
	dst = append(dst, `{"`...)
	dst = append(dst, v.Kind().Code()...)
	dst = append(dst, `":`...)
	switch v.Kind() {
	case value.KindNull:
		dst = append(dst, "true"...)
	case value.KindMap:
		dst = AppendTypedItem(dst, v.Item())
	case value.KindList:
		dst = appendArray(dst, v, appendTyped)
	case value.KindStringSet, value.KindNumberSet, value.KindBinarySet:
		dst = appendArray(dst, v, appendScalar)
	default:
		dst = appendScalar(dst, v)
	}
	return append(dst, '}')
}

// AppendTypedItem appends item as an object whose values are DynamoDB JSON.
func AppendTypedItem(dst []byte, item value.Item) []byte {
	return appendObject(dst, item, appendTyped)
}

// appendScalar differs from plain JSON only in that a number is text.
func appendScalar(dst []byte, v value.Value) []byte {
	if v.Kind() == value.KindNumber {
		return AppendString(dst, v.Text())
	}
	return AppendJSON(dst, v)
}

func appendObject(dst []byte, item value.Item, appendValue appender) []byte {
	dst = append(dst, '{')
	start := len(dst)
	for name, v := range item.All() {
		if len(dst) > start {
			dst = append(dst, ',')
		}
		dst = appendValue(append(AppendString(dst, name), ':'), v)
	}
	return append(dst, '}')
}

func appendArray(dst []byte, v value.Value, appendValue appender) []byte {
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

// AppendString appends text as a JSON string. It escapes more than JSON
// requires: all that could move a terminal's cursor or reorder what it shows.
func AppendString(dst []byte, text string) []byte {
	dst = append(dst, '"')
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			dst = append(dst, '\\', byte(r))
		case r >= ' ' && r <= '~':
			dst = append(dst, byte(r))
		case r == '\n':
			dst = append(dst, `\n`...)
		case r == '\r':
			dst = append(dst, `\r`...)
		case r == '\t':
			dst = append(dst, `\t`...)
		case unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			dst = fmt.Appendf(dst, `\u%04x`, r)
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return append(dst, '"')
}
