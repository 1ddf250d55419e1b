package driver

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/value"
)

// timeLayout is RFC 3339 at one width, so that the order of the texts is that of the times.
const timeLayout = "2006-01-02T15:04:05.000000000Z"

func fromTime(t time.Time) (value.Value, error) {
	t = t.UTC()
	if t.Year() < 0 || t.Year() > 9999 {
		return value.Value{}, diag.New(diag.InvalidValue, "a time's year must be from 0 to 9999, not %d", t.Year())
	}
	return value.String(t.Format(timeLayout)), nil
}

// withSortableTimes takes what encoding/json made of a Go value, and writes each time.Time in it as fromTime does.
func withSortableTimes(encoded value.Value, from reflect.Value) (value.Value, error) {
	for from.Kind() == reflect.Pointer || from.Kind() == reflect.Interface {
		from = from.Elem()
	}
	switch encoded.Kind() {
	case value.KindString:
		if t, ok := timeIn(from); ok && encoded.Text() == t.Format(time.RFC3339Nano) {
			return fromTime(t)
		}
	case value.KindList:
		elements := slices.Collect(encoded.Elements())
		if from.Kind() != reflect.Slice && from.Kind() != reflect.Array || from.Len() != len(elements) {
			break
		}
		for i := range elements {
			var err error
			if elements[i], err = withSortableTimes(elements[i], from.Index(i)); err != nil {
				return value.Value{}, err
			}
		}
		return value.List(elements...), nil
	case value.KindMap:
		members := membersOf(from)
		var attributes []value.Attribute
		for name, member := range encoded.Item().All() {
			member, err := withSortableTimes(member, members[name])
			if err != nil {
				return value.Value{}, err
			}
			attributes = append(attributes, value.Attribute{Name: name, Value: member})
		}
		return value.Map(value.NewItem(attributes...)), nil
	default:
	}
	return encoded, nil
}

// timeIn returns the time that v is, or embeds.
func timeIn(v reflect.Value) (time.Time, bool) {
	if !v.IsValid() || !v.CanInterface() {
		return time.Time{}, false
	}
	if t, ok := reflect.TypeAssert[time.Time](v); ok {
		return t, true
	}
	if embedded := membersOf(v)["Time"]; embedded.IsValid() && embedded.CanInterface() {
		return reflect.TypeAssert[time.Time](embedded)
	}
	return time.Time{}, false
}

// membersOf returns the entries of a map or the fields of a struct, by their names in JSON.
func membersOf(v reflect.Value) map[string]reflect.Value {
	members := map[string]reflect.Value{}
	switch v.Kind() {
	case reflect.Map:
		for key, entry := range v.Seq2() {
			members[fmt.Sprint(key)] = entry
		}
	case reflect.Struct:
		fields := reflect.VisibleFields(v.Type())
		// Of two fields with one name, the less deeply embedded comes last, and wins.
		slices.SortStableFunc(fields, func(a, b reflect.StructField) int { return len(b.Index) - len(a.Index) })
		for _, field := range fields {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if member, err := v.FieldByIndexErr(field.Index); err == nil && field.IsExported() {
				members[cmp.Or(name, field.Name)] = member
			}
		}
	default:
	}
	return members
}
