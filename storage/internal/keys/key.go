// Package keys encodes keys, and keeps those of one table or index in order.
//
// Changes wait in a Backlog, are sorted in batches, and then reach its Content, which
// packs neighbouring keys into runs and keeps the runs in buntdb. It knows nothing of items or locks.
package keys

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

// BufferSize is the size of the stack buffers that most keys are built in.
const BufferSize = 128

// Append appends the encoding of each value.
func Append(dst []byte, values ...value.Value) []byte {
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

// Span is the keys from low up to but not including high.
type Span struct{ Low, High string }

// All is every key. It ends after the longest partition key of the highest bytes.
var All = Span{"", strings.Repeat("\xFF", 4096)}

// OfRange returns the keys of a range, or all if r is nil.
func OfRange(r *keyrange.Range) Span {
	if r == nil {
		return All
	}
	base := Append(make([]byte, 0, BufferSize), r.Equal...)
	return Span{bound(base, r.Low), bound(base, r.High)}
}

// OfPartition returns the keys of one partition.
func OfPartition(partition string) Span { return Span{partition, successor([]byte(partition))} }

// Contains reports whether the key is in the span.
func (s Span) Contains(key string) bool { return s.Low <= key && key < s.High }

// Direction is the way that a read goes through the keys.
type Direction bool

// The directions.
const (
	Ascending  Direction = false
	Descending Direction = true
)

// After returns the part of the span that a read meets after the key.
func (s Span) After(key string, dir Direction) Span {
	if dir == Descending {
		return Span{s.Low, min(key, s.High)}
	}
	return Span{max(key+"\x00", s.Low), s.High}
}

// Before returns the part that it meets before the key.
func (s Span) Before(key string, dir Direction) Span { return s.After(key, !dir) }

// bound returns the first key after the cut, among the keys that begin with base.
func bound(base []byte, cut keyrange.Cut) string {
	switch cut.Edge {
	case keyrange.Start:
		return string(base)
	case keyrange.Before:
		return string(Append(base, cut.Value))
	case keyrange.After:
		return successor(Append(base, cut.Value))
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

// Arena packs the keys of a bulk load, which are many and small, into a few large
// allocations. That saves their padding, and the collector most of its work.
type Arena struct{ block strings.Builder }

// Copy returns the key as a string. A nil Arena gives it an allocation of its own.
func (a *Arena) Copy(key []byte) string {
	const largestBlock = 16 << 10
	if a == nil {
		return string(key)
	}
	block := &a.block
	if block.Cap()-block.Len() < len(key) {
		size := max(len(key), min(2*block.Cap(), largestBlock))
		block.Reset()
		block.Grow(size)
	}
	block.Write(key)
	return block.String()[block.Len()-len(key):]
}
