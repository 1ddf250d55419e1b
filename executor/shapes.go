package executor

import (
	"slices"
	"sync/atomic"

	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/plan"
)

// maxShapeBytes is the largest shape whose tree and plan a database keeps.
const maxShapeBytes = 16 << 10

// shape is all about a statement that does not rest on its values, or on the aliases of its columns. Sessions share it.
type shape struct {
	key  string
	tree *grammar.Statement
	// The last plan that can be used again: of sessions that have allow_scan, and of the others.
	scanning, keyed atomic.Pointer[prepared]
}

// shapeOfStatement parses the statement that has been read, unless one of its shape has been.
func (r *run) shapeOfStatement() (*shape, error) {
	if known := r.db.shapes.Find(string(r.shapeKey)); known != nil {
		return known, nil
	}
	tree, err := r.statement.Tree()
	if err != nil {
		return nil, err
	}
	parsed := &shape{key: string(r.shapeKey), tree: tree}
	const treeTimesShape = 50
	textKeptAlive := len(r.text.Text) / treeTimesShape // by the tree's names
	if size := len(parsed.key) + textKeptAlive; size <= maxShapeBytes {
		r.db.shapes.Keep(parsed.key, parsed, size)
	}
	return parsed, nil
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
