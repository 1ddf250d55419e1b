package itemjson

import (
	"slices"
	"strconv"
	"strings"

	"github.com/keyql/keyql/value"
)

// JSON has no binaries or sets, so Node programs write them as objects:
//
//	{"type": "Buffer", "data": [202, 254]}                      a Buffer
//	{"0": 202, "1": 254}                                        a Uint8Array
//	{"wrapperName": "Set", "values": ["a"], "type": "String"}   a set of the version 2 DocumentClient

// MayHoldNodeForms is a quick test of JSON text, which spares most items a walk.
func MayHoldNodeForms(text string) bool {
	return strings.Contains(text, `"Buffer"`) || strings.Contains(text, `"wrapperName"`) ||
		strings.Contains(text, `"0"`)
}

// FromNode replaces the Buffers and set wrappers in a value, at any depth. A Uint8Array
// cannot be told from a map of counts, so it stays; doubtful reports that there is one.
func FromNode(v value.Value) (restored value.Value, doubtful bool) {
	restore := func(inner value.Value) value.Value {
		inner, has := FromNode(inner)
		doubtful = doubtful || has
		return inner
	}
	switch v.Kind() {
	case value.KindList:
		elements := slices.Collect(v.Elements())
		for i, element := range elements {
			elements[i] = restore(element)
		}
		return value.List(elements...), doubtful
	case value.KindMap:
		if binary, ok := fromBuffer(v.Item()); ok {
			return binary, false
		}
		if set, ok := fromSetWrapper(v.Item()); ok && v.Item().Get("wrapperName") == value.String("Set") {
			return set, false
		}
		_, doubtful = fromByteArray(v.Item())
		doubtful = doubtful && v.Item() != ""
		var attributes []value.Attribute
		for name, inner := range v.Item().All() {
			attributes = append(attributes, value.Attribute{Name: name, Value: restore(inner)})
		}
		return value.Map(value.NewItem(attributes...)), doubtful
	default:
		return v, false
	}
}

// fromNodeObject reads an object that is known to stand for a value of the kind.
func fromNodeObject(object value.Item, kind value.Kind) (value.Value, bool) {
	if kind != value.KindBinary {
		set, ok := fromSetWrapper(object)
		return set, ok && set.Kind() == kind
	}
	if binary, ok := fromBuffer(object); ok {
		return binary, true
	}
	return fromByteArray(object)
}

func hasOnly(object value.Item, names ...string) bool {
	for name := range object.All() {
		if !slices.Contains(names, name) {
			return false
		}
	}
	return true
}

func fromBuffer(object value.Item) (value.Value, bool) {
	data := object.Get("data")
	isBuffer := object.Get("type") == value.String("Buffer")
	if !isBuffer || data.Kind() != value.KindList || !hasOnly(object, "type", "data") {
		return value.Value{}, false
	}
	return binaryOf(slices.Collect(data.Elements()))
}

func fromByteArray(object value.Item) (value.Value, bool) {
	count := 0
	for range object.All() {
		count++
	}
	numbers := make([]value.Value, count)
	for name, number := range object.All() {
		at, err := strconv.Atoi(name)
		if err != nil || at < 0 || at >= count || strconv.Itoa(at) != name {
			return value.Value{}, false
		}
		numbers[at] = number
	}
	return binaryOf(numbers)
}

func binaryOf(numbers []value.Value) (value.Value, bool) {
	data := make([]byte, len(numbers))
	for i, number := range numbers {
		n, err := strconv.ParseUint(number.Text(), 10, 8)
		if err != nil || number.Kind() != value.KindNumber {
			return value.Value{}, false
		}
		data[i] = byte(n)
	}
	return value.Binary(data), true
}

var wrappedSets = map[string]value.Kind{
	"String": value.KindStringSet, "Number": value.KindNumberSet, "Binary": value.KindBinarySet,
}

// fromSetWrapper does not need wrapperName, which early releases left out.
func fromSetWrapper(object value.Item) (value.Value, bool) {
	kind, known := wrappedSets[object.Get("type").Text()]
	members := object.Get("values")
	if !known || members.Kind() != value.KindList || !hasOnly(object, "wrapperName", "type", "values") {
		return value.Value{}, false
	}
	set, err := Convert(members, kind)
	return set, err == nil
}
