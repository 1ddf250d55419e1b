package grammar

import (
	"errors"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/keyql/keyql/internal/source"
)

// Name is the name of a table, index, attribute, function or setting.
type Name struct {
	Text   string
	Quoted bool
	token  int
}

// Span returns the name's token.
func (n Name) Span() source.Span { return source.Span{First: n.token, End: n.token + 1} }

// Parse implements participle.Parseable.
func (n *Name) Parse(tokens *lexer.PeekingLexer) error {
	token := tokens.Peek()
	if kind := TokenKind(token.Type); kind != Word && kind != NameOnly {
		return participle.NextMatch
	}
	text, err := Unquote(token.Value)
	if err != nil {
		return err
	}
	*n = Name{Text: text, Quoted: text != token.Value, token: tokens.Cursor()}
	tokens.Next()
	return nil
}

// Literal is a value as written: one token, perhaps signed, or a container.
//
//	-1.5   'text'   X'CAFE'   TRUE   ?   [1, 'a']   {k: 1, 'other key': 2}   <<'a', 'b'>>
type Literal struct {
	Open     byte      // '[', '{' or '<' for a container, '-' or '+' for a signed token, else 0
	Elements []Literal // of a container
	Key      *Name     // in a map: the key if it is a name; otherwise the token two before is the key
	Span     source.Span
	Computed *Operand // for an element of a container or a row that is an expression
}

// Parse implements participle.Parseable.
func (l *Literal) Parse(tokens *lexer.PeekingLexer) (err error) {
	l.Span.First = tokens.Cursor()
	switch first := tokens.Peek(); {
	case first.EOF():
		return participle.NextMatch
	case first.Type < firstHint && TokenKind(first.Type) >= String:
		tokens.Next()
	case first.Value == "-" || first.Value == "+":
		before := tokens.MakeCheckpoint()
		tokens.Next()
		if kind := TokenKind(tokens.Peek().Type); kind != Number && kind != Placeholder {
			tokens.LoadCheckpoint(before)
			return participle.NextMatch
		}
		l.Open = first.Value[0]
		tokens.Next()
	case accept(tokens, "["):
		l.Open = '['
		l.Elements, err = parseElements(tokens, "]")
	case accept(tokens, "{"):
		l.Open = '{'
		l.Elements, err = parseElements(tokens, "}")
	case accept(tokens, "<<"):
		l.Open = '<'
		l.Elements, err = parseElements(tokens, ">>")
	default:
		return participle.NextMatch
	}
	l.Span.End = tokens.Cursor()
	return err
}

// Row is one row of VALUES: values in parentheses, or a literal that is a whole item.
type Row struct {
	Values []Literal
	Item   *Literal
	Span   source.Span
}

// Parse implements participle.Parseable.
func (r *Row) Parse(tokens *lexer.PeekingLexer) (err error) {
	r.Span.First = tokens.Cursor()
	switch first := tokens.Peek().Value; {
	case accept(tokens, "("):
		r.Values, err = parseElements(tokens, ")")
	case first == "{" || first == "?":
		r.Item = &Literal{}
		err = r.Item.Parse(tokens)
	default:
		return participle.NextMatch
	}
	r.Span.End = tokens.Cursor()
	return err
}

// parseElements reads literals, separated by commas, up to a closing bracket.
func parseElements(tokens *lexer.PeekingLexer, closing string) ([]Literal, error) {
	var elements []Literal
	for !accept(tokens, closing) {
		if len(elements) > 0 && !accept(tokens, ",") {
			return nil, errMisfit
		}
		var element Literal
		if closing == "}" && !element.parseKey(tokens) || element.parseElement(tokens) != nil {
			return nil, errMisfit
		}
		elements = append(elements, element)
	}
	return elements, nil
}

func (l *Literal) parseKey(tokens *lexer.PeekingLexer) bool {
	if TokenKind(tokens.Peek().Type) == String {
		tokens.Next()
		return accept(tokens, ":")
	}
	l.Key = &Name{}
	return l.Key.Parse(tokens) == nil && accept(tokens, ":")
}

// parseElement reads a literal, or else an expression. It never goes back, so nesting costs no more than length.
func (l *Literal) parseElement(tokens *lexer.PeekingLexer) error {
	start := tokens.Cursor()
	err := l.Parse(tokens)
	if err == nil && !isOperator(tokens.Peek()) {
		return nil
	}
	computed := &Operand{}
	switch {
	case err == nil:
		err = computed.finish(start, Term{extent: extentSince(start, tokens), Literal: new(*l)}, tokens)
	case errors.Is(err, participle.NextMatch):
		err = computed.Parse(tokens)
	}
	*l = Literal{Key: l.Key, Computed: computed, Span: source.Span{First: start, End: tokens.Cursor()}}
	return err
}
