package executor

import (
	"sync"
	"sync/atomic"

	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/parser"
)

// Parsing costs many times what running does, so a database keeps the trees and
// plans of the shapes it has met, within these bounds.
const (
	maxShapeBytes = 16 << 10
	maxCacheBytes = 256 << 10 // of shapes; a tree is some fifty times its shape
)

// shape is all about a statement that does not rest on its values. Sessions share it.
type shape struct {
	key  string
	tree *grammar.Statement
	// The last plan that can be used again: of sessions that have allow_scan, and of the others.
	scanning, keyed atomic.Pointer[prepared]
}

// shapeCache is safe for concurrent use.
type shapeCache struct {
	mu    sync.RWMutex
	byKey map[string]*shape
	bytes int
}

// shapeOf returns the shape of a statement that has been read, parsing it if it is the first of that shape.
func (c *shapeCache) shapeOf(statement *parser.Statement, text *source.Text) (*shape, error) {
	c.mu.RLock()
	known := c.byKey[string(statement.Shape)]
	c.mu.RUnlock()
	if known != nil {
		return known, nil
	}
	tree, err := statement.Tree()
	if err != nil {
		return nil, err
	}
	parsed := &shape{key: string(statement.Shape), tree: tree}
	if size := len(parsed.key) + len(text.Text)/50; size <= maxShapeBytes { // the tree's names keep the text alive
		c.keep(parsed, size)
	}
	return parsed, nil
}

func (c *shapeCache) keep(parsed *shape, size int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byKey == nil || c.bytes+size > maxCacheBytes {
		c.byKey, c.bytes = map[string]*shape{}, 0
	}
	c.byKey[parsed.key] = parsed
	c.bytes += size
}
