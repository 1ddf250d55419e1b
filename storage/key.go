package storage

import (
	"strings"

	"github.com/keyql/keyql/internal/keyrange"
	"github.com/keyql/keyql/value"
)

// Keys are encoded so that their bytes sort as DynamoDB sorts the values, and so
// that no value's encoding begins another's:
//
//	string, binary   its bytes, with 00 as 00 FF; then 00 01
//	zero             80
//	positive number  C0, the exponent of its first digit plus 130, its digits, 00
//	negative number  its opposite's encoding, with every bit flipped
//
// Keys live only in memory, so this is no part of the file format.
const (
	zeroTag      = 0x80
	positiveTag  = 0xC0
	exponentBias = 130
)

// keyRoom is the size of the stack buffers that most keys are built in.
const keyRoom = 128

func appendKey(dst []byte, values ...value.Value) []byte {
	for _, v := range values {
		if v.Kind() == value.KindNumber {
			dst = appendNumber(dst, v.Text())
		} else {
			dst = append(appendEscaped(dst, v.Text()), 0x00, 0x01)
		}
	}
	return dst
}

func appendEscaped(dst []byte, text string) []byte {
	for {
		zero := strings.IndexByte(text, 0)
		if zero < 0 {
			return append(dst, text...)
		}
		dst = append(append(dst, text[:zero]...), 0x00, 0xFF)
		text = text[zero+1:]
	}
}

func appendNumber(dst []byte, plain string) []byte {
	if plain == "0" {
		return append(dst, zeroTag)
	}
	start := len(dst)
	plain, negative := strings.CutPrefix(plain, "-")
	whole, fraction, _ := strings.Cut(plain, ".")
	exponent := len(whole) - 1
	if whole == "0" {
		significant := strings.TrimLeft(fraction, "0")
		whole, fraction, exponent = "", significant, len(significant)-len(fraction)-1
	}
	// Equal exponents mean equally long whole parts, so their trailing zeros can stay.
	dst = append(dst, positiveTag, byte(exponent+exponentBias))
	dst = append(append(append(dst, whole...), fraction...), 0x00)
	if negative {
		for i := start; i < len(dst); i++ {
			dst[i] = ^dst[i]
		}
	}
	return dst
}

// span is the keys from low up to but not including high.
type span struct{ low, high string }

// allKeys ends after the longest partition key of the highest bytes.
var allKeys = span{"", strings.Repeat("\xFF", 4096)}

// spanOf returns the keys of a range, or all if r is nil.
func spanOf(r *keyrange.Range) span {
	if r == nil {
		return allKeys
	}
	base := appendKey(make([]byte, 0, keyRoom), r.Equal...)
	return span{bound(base, r.Low), bound(base, r.High)}
}

// keysOf returns the keys of one partition.
func keysOf(partition string) span { return span{partition, successor([]byte(partition))} }

func (s span) contains(key string) bool { return s.low <= key && key < s.high }

// direction is the way that a read goes through the keys.
type direction bool

const (
	ascending  direction = false
	descending direction = true
)

// after returns the part of the span that a read meets after the key.
func (s span) after(key string, way direction) span {
	if way == descending {
		return span{s.low, min(key, s.high)}
	}
	return span{max(key+"\x00", s.low), s.high}
}

// before returns the part that it meets before the key.
func (s span) before(key string, way direction) span { return s.after(key, !way) }

// bound returns the first key after the cut, among the keys that begin with base.
func bound(base []byte, cut keyrange.Cut) string {
	switch cut.Edge {
	case keyrange.Start:
		return string(base)
	case keyrange.Before:
		return string(appendKey(base, cut.Value))
	case keyrange.After:
		return successor(appendKey(base, cut.Value))
	case keyrange.AfterPrefix:
		return successor(appendEscaped(base, cut.Value.Text()))
	default:
		return successor(base)
	}
}

// successor returns the first key after all that begin with prefix. There always
// is one, because every prefix has a whole value, whose encoding is never all FF.
func successor(prefix []byte) string {
	last := len(prefix) - 1
	for prefix[last] == 0xFF {
		last--
	}
	prefix[last]++
	next := string(prefix[:last+1])
	prefix[last]--
	return next
}
