// Package value holds DynamoDB's ten types of value, and the items made of them.
//
// Values and items are immutable and have one canonical form, so == is
// DynamoDB's equality: numbers compare by value, maps and sets ignore order.
package value

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/text/quote"
)

// Kind is the type of a Value. The numbers are stored in database files.
type Kind uint8

// The kinds of value. KindMissing is the kind of the zero Value, which stands
// for an attribute that an item lacks.
const (
	KindMissing Kind = iota
	KindString
	KindNumber
	KindBinary
	KindBool
	KindNull
	KindList
	KindMap
	KindStringSet
	KindNumberSet
	KindBinarySet
)

var kindNames = [...]struct{ word, code string }{
	KindMissing:   {"MISSING", ""},
	KindString:    {"STRING", "S"},
	KindNumber:    {"NUMBER", "N"},
	KindBinary:    {"BINARY", "B"},
	KindBool:      {"BOOLEAN", "BOOL"},
	KindNull:      {"NULL", "NULL"},
	KindList:      {"LIST", "L"},
	KindMap:       {"MAP", "M"},
	KindStringSet: {"STRING SET", "SS"},
	KindNumberSet: {"NUMBER SET", "NS"},
	KindBinarySet: {"BINARY SET", "BS"},
}

// ParseKind reads either spelling of a kind, "STRING SET" or "SS", in any case.
func ParseKind(name string) (Kind, bool) {
	name = strings.ToUpper(name)
	for k := KindString; k <= KindBinarySet; k++ {
		if name == k.String() || name == k.Code() {
			return k, true
		}
	}
	return KindMissing, false
}

// String returns the kind's name in the language, such as "STRING SET".
func (k Kind) String() string { return kindNames[k].word }

// Code returns the kind's name in DynamoDB's API, such as "SS".
func (k Kind) Code() string { return kindNames[k].code }

// Ordered reports whether values of the kind have an order, as keys must.
func (k Kind) Ordered() bool { return k >= KindString && k <= KindBinary }

// Member returns the kind of a set's members, or KindMissing if k is no set.
func (k Kind) Member() Kind {
	if k < KindStringSet {
		return KindMissing
	}
	return k - KindStringSet + KindString
}

// Value is one DynamoDB value.
type Value struct {
	kind Kind
	data string // a scalar's text or bytes, or a container's encoded elements
}

const encodedTrue = "\x01"

// String returns a string value. The text must be valid UTF-8.
func String(text string) Value { return Value{KindString, text} }

// Binary returns a binary value holding a copy of data.
func Binary(data []byte) Value { return Value{KindBinary, string(data)} }

// Bool returns a boolean value.
func Bool(b bool) Value {
	if b {
		return Value{KindBool, encodedTrue}
	}
	return Value{kind: KindBool}
}

// Null returns the NULL value.
func Null() Value { return Value{kind: KindNull} }

// List returns a list of the elements, leaving out missing ones.
func List(elements ...Value) Value { return Value{KindList, encodeElements(elements)} }

// Map returns a map with the attributes of item.
func Map(item Item) Value { return Value{KindMap, string(item)} }

// Set returns a set of strings, of numbers or of binaries. As in DynamoDB, it
// is an error to give no member, members of two kinds, or one member twice.
func Set(members ...Value) (Value, error) {
	if len(members) == 0 {
		return Value{}, fault.Cause{Reason: fault.EmptySet}.Err()
	}
	sorted := slices.Clone(members)
	slices.SortFunc(sorted, Compare)
	kind := sorted[0].kind
	for i, m := range sorted {
		switch {
		case !m.kind.Ordered():
			return Value{}, fault.Cause{Reason: fault.SetMemberType, Got: m.kind}.Err()
		case m.kind != kind:
			return Value{}, fault.Cause{Reason: fault.SetMixed, Want: kind, Got: m.kind}.Err()
		case i > 0 && m == sorted[i-1]:
			return Value{}, fault.Cause{Reason: fault.SetRepeats, Value: m}.Err()
		}
	}
	return Value{kind - KindString + KindStringSet, encodeElements(sorted)}, nil
}

// Kind returns the type of v.
func (v Value) Kind() Kind { return v.kind }

// Missing reports whether v is the zero Value.
func (v Value) Missing() bool { return v.kind == KindMissing }

// Text returns a string's text, a binary's bytes or a number's plain decimal
// form. For the other kinds it is empty.
func (v Value) Text() string {
	if !v.kind.Ordered() {
		return ""
	}
	return v.data
}

// Clone returns v with memory of its own. A value that is taken from an item keeps all of that item alive.
func (v Value) Clone() Value { return Value{v.kind, strings.Clone(v.data)} }

// Footprint returns the bytes of memory that a clone of v takes.
func (v Value) Footprint() int {
	const header = 24
	return header + len(v.data)
}

// Bool reports whether v is TRUE.
func (v Value) Bool() bool { return v == Bool(true) }

// Item returns a map's entries. For the other kinds it is empty.
func (v Value) Item() Item {
	if v.kind != KindMap {
		return ""
	}
	return Item(v.data)
}

// Elements yields a list's elements, or a set's members in ascending order.
// For the other kinds it yields nothing.
func (v Value) Elements() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if v.kind != KindList && v.kind.Member() == KindMissing {
			return
		}
		for rest := v.data; rest != ""; {
			var element Value
			element, rest = cutValue(rest)
			if element.Missing() || !yield(element) {
				return
			}
		}
	}
}

// Size returns the bytes that DynamoDB counts for v.
func (v Value) Size() int {
	const containerOverhead = 3
	size := 0
	switch v.kind {
	case KindMissing:
	case KindString, KindBinary:
		size = len(v.data)
	case KindNumber:
		size = numberSize(v.data)
	case KindBool, KindNull:
		size = 1
	case KindList:
		size = containerOverhead
		for element := range v.Elements() {
			size += 1 + element.Size()
		}
	case KindMap:
		size = containerOverhead
		for name, element := range v.Item().All() {
			size += 1 + len(name) + element.Size()
		}
	case KindStringSet, KindNumberSet, KindBinarySet:
		for member := range v.Elements() {
			size += member.Size()
		}
	}
	return size
}

// Compare orders numbers by value, and strings and binaries by their bytes, as
// DynamoDB does. Other pairs get an order that is arbitrary but always the same.
func Compare(a, b Value) int {
	switch {
	case a.kind != b.kind:
		return cmp.Compare(a.kind, b.kind)
	case a.kind == KindNumber:
		return compareNumbers(a.data, b.data)
	default:
		return strings.Compare(a.data, b.data)
	}
}

// String returns v as a literal of the language, which reads back as v.
func (v Value) String() string {
	var parts []string
	switch v.kind {
	case KindString:
		return quote.String(v.data)
	case KindNumber:
		return v.data
	case KindBinary:
		return fmt.Sprintf("X'%X'", v.data)
	case KindBool:
		if v.Bool() {
			return "TRUE"
		}
		return "FALSE"
	case KindMap:
		return v.Item().String()
	case KindList, KindStringSet, KindNumberSet, KindBinarySet:
		for element := range v.Elements() {
			parts = append(parts, element.String())
		}
		if v.kind == KindList {
			return "[" + strings.Join(parts, ", ") + "]"
		}
		return "<<" + strings.Join(parts, ", ") + ">>"
	default:
		return v.kind.String()
	}
}

// String returns the item as a map literal of the language.
func (it Item) String() string {
	var parts []string
	for name, v := range it.All() {
		parts = append(parts, quote.String(name)+": "+v.String())
	}
	return "{" + strings.Join(parts, ", ") + "}"
}
