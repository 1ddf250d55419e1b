package partiql

import (
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/keyql/keyql/internal/shapecache"
)

var parser = sync.OnceValue(func() *participle.Parser[statement] {
	return participle.MustBuild[statement](participle.Lexer(definition()), participle.CaseInsensitive("Keyword", "Word"), participle.UseLookahead(0))
})

var trees shapecache.Cache[statement]

// tree returns the tree for the statement's shape.
func (s *scanned) tree() (*statement, error) {
	if tree := trees.Find(s.shape); tree != nil {
		return tree, nil
	}
	stream, err := lexer.Upgrade(new(replay(s.tokens)))
	if err != nil {
		return nil, err
	}
	tree, err := parser().ParseFromLexer(stream, participle.AllowTrailing(true))
	if err == nil && stream.Peek().Value == ";" {
		stream.Next()
	}
	switch {
	case stream.Cursor() == 0:
		return nil, malformed("Expected data manipulation")
	case err != nil && stream.Peek().EOF():
		return nil, malformed("Unexpected end of statement")
	case err != nil:
		return nil, malformed("Unexpected term at " + stream.Peek().Pos.String())
	case !stream.Peek().EOF():
		return nil, malformed("Unexpected token after expression")
	}
	trees.Keep(s.shape, tree, len(s.shape))
	return tree, nil
}
