package partiql

import (
	"strconv"
	"strings"
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/keyql/keyql/internal/shapecache"
	"github.com/keyql/keyql/internal/wire/api"
)

var parser = sync.OnceValue(func() *participle.Parser[statement] {
	return participle.MustBuild[statement](
		participle.Lexer(definition()),
		participle.CaseInsensitive("Keyword", "Word"),
		participle.UseLookahead(0),
	)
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

const malformedPrefix = "Statement wasn't well formed, can't be processed: "

func malformed(detail string) error { return api.Validation("%s%s", malformedPrefix, detail) }

var definition = sync.OnceValue(func() *lexer.StatefulDefinition {
	return lexer.MustSimple([]lexer.SimpleRule{
		{Name: "space", Pattern: `\s+|--[^\n]*|/\*(?s:.*?)\*/`},
		{Name: "Literal", Pattern: `\?|'(?:[^']|'')*'|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?`},
		{Name: "Quoted", Pattern: `"(?:[^"]|"")+"`},
		{
			Name: "Keyword",
			Pattern: `(?i:AND|ASC|AS|BETWEEN|BY|DELETE|DESC|EXISTS|FALSE|FROM|GROUP|INSERT|INTO|IN|IS|` +
				`JOIN|LIKE|LIMIT|MISSING|NOT|NULL|` +
				`ORDER|OR|REMOVE|RETURNING|SELECT|SET|TRUE|UPDATE|VALUES|VALUE|WHERE)\b`,
		},
		{Name: "Word", Pattern: `[A-Za-z_$][\w$]*`},
		{Name: "Bag", Pattern: `<<|>>`},
		{Name: "Comparator", Pattern: `<>|!=|<=|>=|[=<>]`},
		{Name: "Symbol", Pattern: `[-+*.,:;()\[\]{}]`},
	})
})

// scanned is a statement's tokens, with its values taken out.
type scanned struct {
	tokens   []lexer.Token
	literals []string // as written
	shape    string   // equal for statements that differ only in those
}

// maxNesting is room for a value of the greatest depth, inside as many parentheses.
const maxNesting = 64

func scan(text string) (*scanned, error) {
	source, err := definition().LexString("", text)
	if err != nil {
		return nil, err
	}
	tokens, err := lexer.ConsumeAll(source)
	if err != nil {
		return nil, malformed("")
	}
	s := &scanned{tokens: tokens}
	var shape strings.Builder
	literal, depth := definition().Symbols()["Literal"], 0
	for i := range tokens {
		token := &tokens[i]
		if token.Type == literal {
			s.literals = append(s.literals, token.Value)
			token.Value = strconv.Itoa(len(s.literals) - 1)
		}
		switch token.Value {
		case "(", "[", "{", "<<":
			depth++
		case ")", "]", "}", ">>":
			depth--
		}
		if depth > maxNesting {
			return nil, malformed("Nesting Levels have exceeded supported limits")
		}
		shape.WriteString(token.Value)
		shape.WriteByte(' ')
	}
	s.shape = shape.String()
	return s, nil
}

// replay is a lexer for tokens that have been scanned, the last of which is the end.
type replay []lexer.Token

func (r *replay) Next() (lexer.Token, error) {
	token := (*r)[0]
	*r = (*r)[1:]
	token.Value = strings.Clone(token.Value) // lest a tree keep the whole request alive
	return token, nil
}

// unquote returns a string's text or a name, which may also be a bare word.
func unquote(written string) string {
	if written == "" || written[0] != '"' && written[0] != '\'' {
		return written
	}
	mark := written[:1]
	return strings.ReplaceAll(written[1:len(written)-1], mark+mark, mark)
}
