package expression

import (
	"strings"
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/shapecache"
	"github.com/keyql/keyql/internal/wire/binding"
)

// cachedParser parses one kind of expression. A text has only placeholders, so it is its own shape.
type cachedParser[Tree any] struct {
	parser func() *participle.Parser[Tree]
	trees  shapecache.Cache[Tree]
}

func newParser[Tree any]() *cachedParser[Tree] {
	return &cachedParser[Tree]{parser: sync.OnceValue(func() *participle.Parser[Tree] {
		return participle.MustBuild[Tree](
			participle.Lexer(tokens()),
			participle.CaseInsensitive("Keyword", "Word"),
			participle.UseLookahead(0),
		)
	})}
}

var (
	conditions  = newParser[condition]()
	projections = newParser[projection]()
	updates     = newParser[update]()
)

func (p *cachedParser[Tree]) parse(text string) (*Tree, error) {
	switch tree := p.trees.Find(text); {
	case tree != nil:
		return tree, nil
	case text == "":
		return nil, binding.Refusal("The expression can not be empty;")
	case len(text) > expr.MaxExpressionBytes:
		return nil, binding.Refusef("Expression size has exceeded the maximum allowed size; expression size: %d",
			len(text))
	case nesting(text) > maxNesting:
		return nil, binding.Refusef("The expression has too many nested parentheses; nesting levels: %d", nesting(text))
	}
	text = strings.Clone(text) // lest the tree keep the whole request alive
	tree, err := p.parseAfresh(text)
	if err != nil {
		return nil, err
	}
	p.trees.Keep(text, tree, len(text))
	return tree, nil
}

// maxNesting is more than any legal expression has: parentheses may not be doubled, so each further pair
// takes an operator.
const maxNesting = expr.MaxOperators + 2

func nesting(text string) (deepest int) {
	depth := 0
	for _, r := range text {
		switch r {
		case '(':
			depth++
			deepest = max(deepest, depth)
		case ')':
			depth--
		}
	}
	return deepest
}

func (p *cachedParser[Tree]) parseAfresh(text string) (*Tree, error) {
	source, err := tokens().Lex("", strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	stream, err := lexer.Upgrade(source)
	if err != nil {
		return nil, err
	}
	tree, err := p.parser().ParseFromLexer(stream)
	if err != nil {
		return nil, syntaxError(text, stream)
	}
	return tree, nil
}

// syntaxError names the token at which the parser stopped, and shows it between its neighbours.
func syntaxError(text string, stream *lexer.PeekingLexer) error {
	misfit, start := *stream.Peek(), stream.Peek().Pos.Offset
	if at := stream.RawCursor(); at > 0 {
		start = stream.Range(at-1, at)[0].Pos.Offset
	}
	if misfit.EOF() {
		return binding.Refusef(`Syntax error; token: "<EOF>", near: "%s"`, strings.TrimSpace(text[start:]))
	}
	stream.Next()
	end := stream.Peek().Pos.Offset + len(stream.Peek().Value)
	return binding.Refusef(`Syntax error; token: "%s", near: "%s"`, misfit.Value, strings.TrimSpace(text[start:end]))
}
