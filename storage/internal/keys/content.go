package keys

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"

	"github.com/keyql/keyql/internal/backend"
)

// Content is the keys of a table or an index, and the totals of each partition.
type Content struct {
	entries    runs                  // all but those with delayed writes
	Partitions map[string]*Partition // by encoded partition key
	emptied    int                   // how often one of those has become empty since the last sweep
	// byHash has each partition's key after its hash. It is kept from the first scan that needs it.
	byHash Map[string]
}

// Partition is the running totals of the entries that share a partition key in one tree.
type Partition struct {
	Size        backend.Size
	Read, Write float64
	lagging     int // how many of its keys have delayed writes
}

// Each visits the slots of a span's keys until visit returns false. Visit must not use the content.
func (c *Content) Each(span Span, dir Direction, visit func(Slot) bool) {
	c.entries.each(span, dir, visit)
}

func (c *Content) clone() Content {
	partitions := make(map[string]*Partition, len(c.Partitions))
	totals := make([]Partition, 0, len(c.Partitions)) // one allocation for them all
	for key, p := range c.Partitions {
		totals = append(totals, Partition{Size: p.Size, lagging: p.lagging})
		partitions[key] = &totals[len(totals)-1]
	}
	return Content{entries: runs{byBound: c.entries.byBound.Clone()}, Partitions: partitions, emptied: c.emptied}
}

func (c *Content) apply(b batch) {
	if moved := b.moved(); moved != nil {
		c.entries.removeSlots(moved)
	}
	b.sort()
	for len(b.ops) > 0 {
		part := b.cutPart()
		for rest := part.ops; len(rest) > 0; {
			rest = c.countPartition(&part, rest)
		}
		part.keepLastOnEachKey()
		c.entries.apply(part)
	}
	// An empty partition keeps its units, in case it fills again, until there are many such.
	if c.emptied > max(10_000, len(c.Partitions)/2) {
		c.sweep()
	}
}

// countPartition adds to its totals the leading operations that share a partition, and returns the others.
func (c *Content) countPartition(b *batch, ops []Operation) []Operation {
	key := b.key(&ops[0])[:ops[0].PartitionLen]
	p := c.Partitions[string(key)]
	if p == nil {
		if c.Partitions == nil {
			c.Partitions = map[string]*Partition{}
		}
		p = &Partition{}
		c.Partitions[string(key)] = p
		if c.byHash.isOpen() {
			c.byHash.Set(hashed(string(key)), "")
		}
	}
	for ; len(ops) > 0 && bytes.HasPrefix(b.key(&ops[0]), key); ops = ops[1:] {
		op := &ops[0]
		p.Size.Add(op.Growth())
		p.Write += float64(op.Units)
		p.lagging += int(op.Lagging)
	}
	if p.Size.Items == 0 {
		c.emptied++
	}
	return ops
}

func (c *Content) sweep() {
	for key, p := range c.Partitions {
		if p.Size.Items == 0 && p.lagging == 0 {
			delete(c.Partitions, key)
			c.byHash.Delete(hashed(key))
		}
	}
	c.emptied = 0
}

// EachPartition visits the partitions of a scan's segment in the order of their hashes, until visit returns false.
// It starts after the given partition, unless that is empty.
func (c *Content) EachPartition(segment backend.Segment, after string, visit func(partition string) bool) {
	if !c.byHash.isOpen() {
		for key := range c.Partitions {
			c.byHash.Set(hashed(key), "")
		}
	}
	hashes := hashesOf(segment)
	if after != "" {
		hashes = hashes.After(hashed(after), Ascending)
	}
	c.byHash.Each(hashes, Ascending, func(key, _ string) bool { return visit(key[hashLen:]) })
}

// InSegment reports whether a partition belongs to a scan's segment.
func InSegment(partition string, segment backend.Segment) bool {
	return hashesOf(segment).Contains(hashed(partition))
}

const hashLen = 4

// hashed returns a partition's key after a fixed hash of it, which gives an order that is repeatable and
// plainly unsorted.
func hashed(partition string) string {
	// A CRC alone gives keys that differ in one digit the same top bit, which would put them all in one segment.
	const spread = 0x9E3779B1
	return string(binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE([]byte(partition))*spread)) + partition
}

// hashesOf returns the part of byHash that a segment covers.
func hashesOf(segment backend.Segment) Span {
	start := func(number int) string {
		if number == segment.Total {
			return All.High
		}
		return string(binary.BigEndian.AppendUint32(nil, uint32(uint64(number)<<32/uint64(segment.Total))))
	}
	return Span{start(segment.Number), start(segment.Number + 1)}
}
