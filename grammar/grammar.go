// Package grammar is the keyql language and its lexer. Statements are written as participle structs.
//
// A tree holds no value and no byte offset. It refers to both by the number of a
// token, so one tree serves every statement that differs only in its values.
// Trees are never changed once built.
//
// The grammar is left-factored: the first token that a rule takes commits to it.
// Parsing is therefore linear, and stops at exactly the first token that cannot fit.
package grammar

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/keyql/keyql/internal/source"
)

// anyStatement is a Statement as its tags describe it.
type anyStatement Statement

// Building the whole grammar is much of keyql's start-up, so the usual first statements have small parsers too.
var (
	statementParser = sync.OnceValue(build[anyStatement])
	selectParser    = sync.OnceValue(build[Select])
	showParser      = sync.OnceValue(build[Show])
)

func build[Rule any]() *participle.Parser[Rule] {
	return participle.MustBuild[Rule](
		participle.Lexer(tokenTypes{}),
		participle.CaseInsensitive("Word", "Reserved", "Constant"),
		participle.UseLookahead(0),
	)
}

// Parse builds the tree of the statement whose tokens are given. If they are no
// statement it returns nil, and the number of the first token that does not fit.
func Parse(text string, tokens []Token) (tree *Statement, misfit int) {
	stream, err := lexer.Upgrade(&tokenStream{text: text, tokens: tokens, hints: hintsFor(text, tokens)})
	if err != nil {
		return nil, 0
	}
	tree = &Statement{}
	if err := tree.Parse(stream); err != nil || !stream.Peek().EOF() {
		return nil, stream.Cursor()
	}
	return tree, 0
}

// Parse implements participle.Parseable.
func (s *Statement) Parse(tokens *lexer.PeekingLexer) (err error) {
	switch first := tokens.Peek().Value; {
	case strings.EqualFold(first, "SELECT"):
		s.Select, err = parseRule(selectParser(), tokens)
	case strings.EqualFold(first, "SHOW"):
		s.Show, err = parseRule(showParser(), tokens)
	default:
		parsed, err := parseRule(statementParser(), tokens)
		if err == nil {
			*s = Statement(*parsed)
		}
		return err
	}
	if err == nil {
		accept(tokens, ";")
	}
	return err
}

// parseRule parses the next tokens, and reports a failure as a Parseable must.
func parseRule[Rule any](parser *participle.Parser[Rule], tokens *lexer.PeekingLexer) (*Rule, error) {
	start := tokens.Cursor()
	parsed, err := parser.ParseFromLexer(tokens, participle.AllowTrailing(true))
	if err != nil {
		return nil, failedSince(start, tokens)
	}
	return parsed, nil
}

// Keywords returns every word of the language, in upper case and in order.
func Keywords() []string { return slices.Clone(keywords()) }

var keywords = sync.OnceValue(func() []string {
	words := append([]string{"TRUE", "FALSE", "CASE", "DISTINCT"}, conditionWords...)
	rules := statementParser().String() + caseParser().String() + castParser().String()
	for _, match := range regexp.MustCompile(`"([A-Z][A-Z_]+)"`).FindAllStringSubmatch(rules, -1) {
		words = append(words, match[1])
	}
	slices.Sort(words)
	return slices.Compact(words)
})

// tokenTypes names the kinds of token for the struct tags. It lexes nothing:
// Parse supplies the tokens.
type tokenTypes struct{ lexer.Definition }

func (tokenTypes) Symbols() map[string]lexer.TokenType {
	return map[string]lexer.TokenType{
		"EOF":         lexer.EOF,
		"Word":        lexer.TokenType(Word),
		"Reserved":    lexer.TokenType(Reserved),
		"NameOnly":    lexer.TokenType(NameOnly),
		"Number":      lexer.TokenType(Number),
		"Constant":    lexer.TokenType(Constant),
		"String":      lexer.TokenType(String),
		"Placeholder": lexer.TokenType(Placeholder),
		"OpensCase":   opensCase,
		"Distinct":    distinct,
	}
}

// tokenStream feeds participle, giving each token its number as its offset.
type tokenStream struct {
	text   string
	tokens []Token
	hints  map[int]lexer.TokenType
	next   int
}

func (s *tokenStream) Next() (lexer.Token, error) {
	at := lexer.Position{Offset: s.next}
	if s.next == len(s.tokens) {
		return lexer.EOFToken(at), nil
	}
	token := s.tokens[s.next]
	kind := cmp.Or(s.hints[s.next], lexer.TokenType(token.Kind))
	s.next++
	return lexer.Token{Type: kind, Value: token.In(s.text), Pos: at}, nil
}

// node records which tokens a rule matched.
type node struct{ Pos, EndPos lexer.Position }

// Span returns the tokens that the rule matched.
func (n node) Span() source.Span { return source.Span{First: n.Pos.Offset, End: n.EndPos.Offset} }
