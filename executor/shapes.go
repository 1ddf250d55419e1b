package executor

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/parser"
)

// Parsing costs many times what running does, so a database keeps the trees and
// plans of the shapes it has met, within these bounds.
const (
	maxShapeBytes = 16 << 10
	maxCacheBytes = 256 << 10 // of shapes; a tree is some fifty times its shape
)

// shape is all about a statement that does not rest on its values, or on the aliases of its columns. Sessions share it.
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
func (c *shapeCache) shapeOf(key []byte, statement *parser.Statement, text *source.Text) (*shape, error) {
	c.mu.RLock()
	known := c.byKey[string(key)]
	c.mu.RUnlock()
	if known != nil {
		return known, nil
	}
	tree, err := statement.Tree()
	if err != nil {
		return nil, err
	}
	parsed := &shape{key: string(key), tree: tree}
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

// withOwnAliases returns a SELECT's plan with this statement's aliases, since its tree may be another's.
func (r *run) withOwnAliases(tree *grammar.Select, p *plan.Select) *plan.Select {
	own := p
	for _, output := range tree.Outputs {
		if output.Alias == nil || output.Alias.Quoted {
			continue
		}
		alias := r.statement.Excerpt(output.Alias.Span())
		if alias == output.Alias.Text {
			continue
		}
		if own == p {
			own = new(*p)
			own.Names = slices.Clone(p.Names)
		}
		own.Names[slices.Index(p.Names, output.Alias.Text)] = alias
	}
	return own
}
