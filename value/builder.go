package value

import (
	"encoding/binary"
	"slices"
	"strings"
	"sync"
)

// builder encodes nested values in one buffer, as their parts come, so that none needs memory of its own.
type builder struct {
	encoded []byte
	members []member // of the maps that are open, innermost last
	spare   []byte
}

// member is where an attribute stands in a builder.
type member struct {
	name       string
	start, end int
}

var builders = sync.Pool{New: func() any { return &builder{} }}

func newBuilder() *builder { return builders.Get().(*builder) }

// finish returns what has been encoded. The builder must not be used again.
func (b *builder) finish() string {
	const mostKept = 64 << 10
	encoded := string(b.encoded)
	if cap(b.encoded) <= mostKept {
		clear(b.members)
		b.encoded, b.members = b.encoded[:0], b.members[:0]
		builders.Put(b)
	}
	return encoded
}

// open starts a list or a map, and returns where its content starts.
func (b *builder) open(kind Kind) int {
	b.encoded = append(b.encoded, byte(kind), 0)
	return len(b.encoded)
}

// close writes the length of what open started. That had room for one byte.
func (b *builder) close(start int) {
	length := binary.AppendUvarint(make([]byte, 0, binary.MaxVarintLen64), uint64(len(b.encoded)-start))
	b.encoded[start-1] = length[0]
	if len(length) > 1 {
		b.encoded = slices.Insert(b.encoded, start, length[1:]...)
	}
}

// sortMembers orders the members from one on, and forgets them. It reports a name that two of them have.
func (b *builder) sortMembers(first int) (repeated string, repeats bool) {
	members := b.members[first:]
	b.members = b.members[:first]
	defer clear(members)
	if len(members) < 2 {
		return "", false
	}

	start := members[0].start
	slices.SortFunc(members, func(a, b member) int { return strings.Compare(a.name, b.name) })
	b.spare = b.spare[:0]
	for i, m := range members {
		if i > 0 && m.name == members[i-1].name {
			return m.name, true
		}
		b.spare = append(b.spare, b.encoded[m.start:m.end]...)
	}
	copy(b.encoded[start:], b.spare)
	return "", false
}
