package value

import (
	"encoding/binary"
	"unicode/utf8"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/fault"
)

// The encoding, which database files store as it is:
//
//	chunk      = uvarint length, then that many bytes
//	value      = kind byte, chunk(data)
//	item, map  = { chunk(name), value }, ascending by name
//	list, set  = { value }, a set's in ascending order

func appendChunk(dst []byte, data string) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(data))), data...)
}

func appendValue(dst []byte, v Value) []byte {
	return appendChunk(append(dst, byte(v.kind)), v.data)
}

// appendAttribute appends nothing for a missing value.
func appendAttribute(dst []byte, name string, v Value) []byte {
	if v.Missing() {
		return dst
	}
	return appendValue(appendChunk(dst, name), v)
}

func encodeElements(elements []Value) string {
	encoded := make([]byte, 0, 128)
	for _, element := range elements {
		if !element.Missing() {
			encoded = appendValue(encoded, element)
		}
	}
	return string(encoded)
}

// cutChunk and cutValue check only that they stay within their input, so that an Item made from
// any text is safe to read: it ends where its encoding breaks. Validate checks the rest.
func cutChunk(encoded string) (data, rest string) {
	if encoded != "" {
		if end := 1 + int(encoded[0]); end <= 0x80 && end <= len(encoded) {
			return encoded[1:end], encoded[end:]
		}
	}
	data, rest, _ = cutUntrusted(encoded)
	return data, rest
}

func cutValue(encoded string) (Value, string) {
	if encoded == "" || Kind(encoded[0]) > KindBinarySet {
		return Value{}, ""
	}
	data, rest := cutChunk(encoded[1:])
	return Value{Kind(encoded[0]), data}, rest
}

// cutAttribute is cutChunk and then cutValue. Where both lengths take one byte, as is usual, it calls neither.
func cutAttribute(encoded string) (name string, v Value, rest string) {
	if kindAt := 1 + int(encoded[0]); kindAt <= 0x80 && kindAt+1 < len(encoded) {
		kind, length := Kind(encoded[kindAt]), int(encoded[kindAt+1])
		if end := kindAt + 2 + length; length < 0x80 && end <= len(encoded) && kind <= KindBinarySet {
			return encoded[1:kindAt], Value{kind, encoded[kindAt+2 : end]}, encoded[end:]
		}
	}
	name, rest = cutChunk(encoded)
	v, rest = cutValue(rest)
	return name, v, rest
}

// skipShort looks for a name among the leading attributes whose lengths each take one byte, and returns
// where those end. It repeats a little of cutChunk and cutValue, because a filter spends most of its time here.
func (it Item) skipShort(name string) (end int, found Value) {
	for end < len(it) {
		kindAt := end + 1 + int(it[end])
		if it[end] >= 0x80 || kindAt+1 >= len(it) {
			break
		}
		kind, next := Kind(it[kindAt]), kindAt+2+int(it[kindAt+1])
		if it[kindAt+1] >= 0x80 || next > len(it) || kind == KindMissing || kind > KindBinarySet {
			break
		}
		if string(it[end+1:kindAt]) == name {
			return end, Value{kind, string(it[kindAt+2 : next])}
		}
		end = next
	}
	return end, Value{}
}

func cutUntrusted(encoded string) (data, rest string, ok bool) {
	length, width := binary.Uvarint([]byte(encoded[:min(len(encoded), binary.MaxVarintLen64)]))
	padded := width > 1 && encoded[width-1] == 0
	if width <= 0 || padded || length > uint64(len(encoded)-width) {
		return "", "", false
	}
	end := width + int(length)
	return encoded[width:end], encoded[end:], true
}

func cutUntrustedValue(encoded string, depth int) (v Value, rest string, err error) {
	if encoded == "" {
		return Value{}, "", malformed()
	}
	data, rest, ok := cutUntrusted(encoded[1:])
	if !ok {
		return Value{}, "", malformed()
	}
	v = Value{Kind(encoded[0]), data}
	return v, rest, v.validate(depth)
}

func malformed() error { return diag.New(diag.InvalidValue, "the item's encoding is malformed") }

// Validate reports whether the item is well formed: canonically encoded, with
// valid UTF-8 in its names and strings, and nested at most 32 levels deep.
func (it Item) Validate() error { return it.validate(1) }

func (it Item) validate(depth int) error {
	previous := ""
	for rest := string(it); rest != ""; {
		name, after, ok := cutUntrusted(rest)
		if !ok || (len(rest) < len(it) && name <= previous) {
			return malformed()
		}
		if !utf8.ValidString(name) {
			return diag.New(diag.InvalidValue, "the name %.40q is not valid UTF-8", name)
		}
		var err error
		_, rest, err = cutUntrustedValue(after, depth)
		if err != nil {
			return err
		}
		previous = name
	}
	return nil
}

func (v Value) validate(depth int) error {
	if depth > fault.MaxDepth {
		return fault.NestedTooDeep()
	}
	canonical := false
	switch v.kind {
	case KindString:
		if !utf8.ValidString(v.data) {
			return diag.New(diag.InvalidValue, "the string %.40q is not valid UTF-8", v.data)
		}
		return nil
	case KindBinary:
		return nil
	case KindNumber:
		parsed, err := ParseNumber(v.data)
		canonical = err == nil && parsed == v
	case KindBool:
		canonical = v == Bool(v.Bool())
	case KindNull:
		canonical = v == Null()
	case KindMap:
		return v.Item().validate(depth + 1)
	case KindList:
		return validateElements(v.data, depth+1)
	case KindStringSet, KindNumberSet, KindBinarySet:
		return v.validateSet()
	case KindMissing:
	}
	if !canonical {
		return malformed()
	}
	return nil
}

func validateElements(encoded string, depth int) (err error) {
	for encoded != "" && err == nil {
		_, encoded, err = cutUntrustedValue(encoded, depth)
	}
	return err
}

func (v Value) validateSet() error {
	var previous Value
	for rest := v.data; rest != "" || previous.Missing(); {
		if rest == "" || Kind(rest[0]) != v.kind.Member() {
			return malformed()
		}
		member, after, err := cutUntrustedValue(rest, 1)
		if err != nil {
			return err
		}
		if Compare(previous, member) >= 0 {
			return malformed()
		}
		previous, rest = member, after
	}
	return nil
}
