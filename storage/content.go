package storage

import (
	"encoding/binary"
	"hash/crc32"
	"strings"

	"github.com/keyql/keyql/internal/backend"
)

// content is what a tree holds.
type content struct {
	entries    runs                  // all but those with writes on their way, which the tree's lag holds
	partitions map[string]*partition // by encoded partition key
	emptied    int                   // how often one of those has become empty since the last sweep
	// byHash has each partition's key after its hash. It is kept from the first scan that needs it.
	byHash  ordered[string]
	scanned []*scannedPage // the first pages of the entries, as far as they have been scanned since they changed
}

// partition is the running totals of the entries that share a partition key in one tree.
type partition struct {
	size        backend.Size
	read, write float64
	lagging     int // how many of its keys have writes on their way
}

// take makes the operations, and clears them.
func (c *content) take(ops []operation) {
	sortOperations(ops)
	for rest := ops; len(rest) > 0; {
		rest = c.countPartition(rest)
	}
	c.entries.change(lastOnEachKey(ops))
	c.scanned = nil
	clear(ops)
	// An empty partition keeps its units, in case it fills again, until there are many such.
	if c.emptied > max(10_000, len(c.partitions)/2) {
		c.sweep()
	}
}

// lastOnEachKey keeps, of sorted operations, only the last that sets or removes each key.
func lastOnEachKey(ops []operation) []operation {
	kept := ops[:0]
	for _, op := range ops {
		if op.action == countOnly {
			continue
		}
		if last := len(kept) - 1; last >= 0 && kept[last].key == op.key {
			kept = kept[:last]
		}
		kept = append(kept, op)
	}
	return kept
}

// countPartition adds to its totals the leading operations that share a partition, and returns the others.
func (c *content) countPartition(ops []operation) []operation {
	key := ops[0].key[:ops[0].partitionLen]
	p := c.partitions[key]
	if p == nil {
		p = &partition{}
		c.partitions[strings.Clone(key)] = p // lest it keep a slab alive
		if c.byHash.isOpen() {
			c.byHash.set(hashed(key), "")
		}
	}
	for ; len(ops) > 0 && strings.HasPrefix(ops[0].key, key); ops = ops[1:] {
		op := &ops[0]
		p.size.Add(op.growth())
		p.write += float64(op.units)
		p.lagging += int(op.lagging)
	}
	if p.size.Items == 0 {
		c.emptied++
	}
	return ops
}

func (c *content) sweep() {
	for key, p := range c.partitions {
		if p.size.Items == 0 && p.lagging == 0 {
			delete(c.partitions, key)
			c.byHash.delete(hashed(key))
		}
	}
	c.emptied = 0
}

// partitionsByHash returns byHash, making it if need be.
func (c *content) partitionsByHash() *ordered[string] {
	if !c.byHash.isOpen() {
		for key := range c.partitions {
			c.byHash.set(hashed(key), "")
		}
	}
	return &c.byHash
}

const hashLen = 4

// hashed returns a partition's key after a fixed hash of it, which gives an order that is repeatable and plainly unsorted.
func hashed(partition string) string {
	const spread = 0x9E3779B1 // alone, a CRC gives keys that differ in a digit the same top bit, and so one segment of two
	return string(binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE([]byte(partition))*spread)) + partition
}

// hashesOf returns the part of byHash that a segment covers.
func hashesOf(segment backend.Segment) span {
	start := func(number int) string {
		if number == segment.Total {
			return allKeys.high
		}
		return string(binary.BigEndian.AppendUint32(nil, uint32(uint64(number)<<32/uint64(segment.Total))))
	}
	return span{start(segment.Number), start(segment.Number + 1)}
}
