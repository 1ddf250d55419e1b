package expression

import "sync"

// maxCacheBytes limits the shapes whose trees one Cache keeps.
const maxCacheBytes = 256 << 10

// Cache keeps trees by their shapes, and starts afresh when it is full.
// It is safe for concurrent use, and the zero Cache is empty.
type Cache[Tree any] struct {
	mu    sync.RWMutex
	trees map[string]*Tree
	bytes int
}

// Find returns the tree of a shape, or nil.
func (c *Cache[Tree]) Find(shape string) *Tree {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.trees[shape]
}

// Keep adds a tree, which nobody may change from now on.
func (c *Cache[Tree]) Keep(shape string, tree *Tree) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.trees == nil || c.bytes+len(shape) > maxCacheBytes {
		c.trees, c.bytes = map[string]*Tree{}, 0
	}
	c.trees[shape] = tree
	c.bytes += len(shape)
}
