// Package shapecache keeps what a parser made of each shape of text, since parsing costs many times what running does.
package shapecache

import (
	"hash/maphash"
	"sync"
)

// maxBytes limits the shapes that one Cache keeps. A tree is some fifty times its shape.
const maxBytes = 256 << 10

// Past freeBytes, a shape is kept only when it comes again. Trees that are never used
// would otherwise push out those that are, and slow every collection.
const (
	freeBytes = maxBytes / 16
	maxSeen   = 1 << 14
)

// Cache keeps trees by their shapes, and starts afresh when it is full.
// It is safe for concurrent use, and the zero Cache is empty.
type Cache[Tree any] struct {
	mu    sync.RWMutex
	trees map[string]*Tree
	bytes int
	seen  map[uint64]struct{} // the hashes of shapes that have come once, and were not kept
}

// Find returns the tree of a shape, or nil.
func (c *Cache[Tree]) Find(shape string) *Tree {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.trees[shape]
}

// Keep offers a tree that all callers will share. It counts as a shape of so many bytes.
func (c *Cache[Tree]) Keep(shape string, tree *Tree, bytes int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bytes > freeBytes && !c.seenBefore(shape) {
		return
	}
	if c.trees == nil || c.bytes+bytes > maxBytes {
		c.trees, c.bytes = map[string]*Tree{}, 0
	}
	c.trees[shape] = tree
	c.bytes += bytes
}

var seed = maphash.MakeSeed()

func (c *Cache[Tree]) seenBefore(shape string) bool {
	if c.seen == nil || len(c.seen) == maxSeen {
		c.seen = map[uint64]struct{}{}
	}
	hash := maphash.String(seed, shape)
	_, seen := c.seen[hash]
	c.seen[hash] = struct{}{}
	return seen
}
