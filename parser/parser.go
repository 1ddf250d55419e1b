// Package parser turns text into statements: it cuts a stream at semicolons,
// enforces the limits on size and nesting, and words syntax errors.
package parser

import (
	"cmp"
	"encoding/hex"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/value"
)

// Statement is one statement's tokens and values. The zero Statement is ready for
// Read, and reading into the same one again reuses its memory.
type Statement struct {
	// Values holds, at the number of each token that stands for a value, that value.
	Values []value.Value
	// Shape is equal for two statements exactly when they differ in nothing but
	// space, comments, a final semicolon and their values (not their values' types). Such statements have equal trees.
	Shape []byte

	text   *source.Text
	tokens []grammar.Token
}

// Read lexes text, taking a value from args for each ? in it.
func (s *Statement) Read(text *source.Text, args []value.Value) error {
	*s = Statement{Values: s.Values[:0], Shape: s.Shape[:0], tokens: s.tokens[:0], text: text}
	if len(text.Text) > maxStatementBytes {
		return s.Locate(statementTooLong())
	}
	if !utf8.ValidString(text.Body()) {
		return s.notUTF8()
	}
	lexErr := s.lex()
	if err := cmp.Or(s.checkNesting(), lexErr); err != nil {
		return err
	}
	end := s.Span().End
	for i, token := range s.tokens {
		var v value.Value
		var err error
		switch {
		case token.Kind == grammar.Placeholder:
			v, args, err = takeArgument(args)
		case token.IsValue():
			v, err = decode(token.Kind, token.In(text.Text))
		case token.Kind == grammar.NameOnly, token.End-token.Start > maxNameBytes:
			err = checkName(token.In(text.Text))
		}
		if err != nil {
			return s.at(err, token)
		}
		s.Values = append(s.Values, v)
		if i < end {
			s.Shape = s.appendShape(s.Shape, i)
		}
	}
	if len(args) > 0 {
		return s.Locate(diag.New(diag.InvalidValue, "more values were passed than the statement has ? marks"))
	}
	return nil
}

func (s *Statement) lex() error {
	for offset := s.text.Start; ; {
		token, err := grammar.Next(s.text.Text, offset)
		switch {
		case err != nil:
			return s.at(err, token)
		case token.Kind == 0:
			return nil
		case len(s.tokens) == maxTokens:
			return s.Locate(diag.New(diag.TooComplex, "a statement has at most %d words, values and symbols",
				maxTokens).
				WithHint("split it, or load the data with IMPORT"))
		}
		s.tokens = append(s.tokens, token)
		offset = int(token.End)
	}
}

func (s *Statement) appendShape(shape []byte, i int) []byte {
	token := s.tokens[i]
	shape = append(shape, byte(token.Kind), byte(s.Values[i].Kind()))
	if !token.IsValue() || s.isStep(i) {
		shape = append(shape, token.In(s.text.Text)...)
	}
	return shape
}

// isStep reports whether a value is part of a path, and so of the tree, like the 2 in a[2] or the 'k' in m['k'].
func (s *Statement) isStep(i int) bool {
	if s.word(i-1) != "[" || s.word(i+1) != "]" {
		return false
	}
	kind := s.tokens[i].Kind
	return kind == grammar.Number || kind == grammar.String && s.endsPath(i-2)
}

func (s *Statement) endsPath(i int) bool {
	return i >= 0 && (s.word(i) == "]" || s.tokens[i].Kind == grammar.Word || s.tokens[i].Kind == grammar.NameOnly)
}

// word returns the text of a token, or "" if there is none with that number.
func (s *Statement) word(i int) string {
	if i < 0 || i >= len(s.tokens) {
		return ""
	}
	return s.tokens[i].In(s.text.Text)
}

// Tree parses the statement.
func (s *Statement) Tree() (*grammar.Statement, error) {
	if err := s.checkClauses(); err != nil {
		return nil, err
	}
	tree, misfit := grammar.Parse(s.text.Text, s.tokens)
	if tree == nil {
		return nil, s.Locate(s.syntaxError(misfit))
	}
	return tree, nil
}

// Excerpt returns the text of a span, as it was written.
func (s *Statement) Excerpt(span source.Span) string {
	start, end := s.offsets(span)
	return s.text.Text[start:end]
}

func (s *Statement) offsets(span source.Span) (start, end int) {
	if len(s.tokens) == 0 || span.End == 0 {
		return s.text.Start, s.text.Start
	}
	end = int(s.tokens[min(span.End, len(s.tokens))-1].End)
	if span.First >= span.End || span.First >= len(s.tokens) {
		return end, end
	}
	return int(s.tokens[span.First].Start), end
}

// Locate gives an error about this statement its position: that of the span it
// is marked with, or else of the first word. The result is a *diag.Error.
func (s *Statement) Locate(err error) error {
	located := *diag.From(err, diag.IO)
	located.Message = shorten(located.Message)
	if located.Position.Line == 0 {
		span := source.Span{First: 0, End: 1}
		if marked, ok := errors.AsType[*source.SpanError](err); ok {
			span = marked.Span
		}
		located.Position = s.text.Position(s.offsets(span))
	}
	return &located
}

func (s *Statement) at(err error, token grammar.Token) error {
	located := diag.From(err, diag.Syntax)
	located.Position = s.text.Position(int(token.Start), int(token.End))
	return located
}

func (s *Statement) notUTF8() error {
	offset := s.text.Start
	for {
		r, width := utf8.DecodeRuneInString(s.text.Text[offset:])
		if r == utf8.RuneError && width == 1 {
			return s.at(diag.New(diag.Syntax, "the text is not valid UTF-8").WithHint("save the script as UTF-8"),
				grammar.Token{Start: int32(offset), End: int32(offset + 1)})
		}
		offset += width
	}
}

func takeArgument(args []value.Value) (value.Value, []value.Value, error) {
	if len(args) == 0 || args[0].Missing() {
		return value.Value{}, nil, diag.New(diag.InvalidValue, "no value was passed for this ?").
			WithHint("write the value here; only a Go program can pass one apart from the text")
	}
	return args[0], args[1:], nil
}

func decode(kind grammar.TokenKind, text string) (value.Value, error) {
	switch kind {
	case grammar.String:
		unquoted, err := grammar.Unquote(text)
		return value.String(unquoted), err
	case grammar.Number:
		return value.ParseNumber(text)
	case grammar.Binary:
		data, err := hex.DecodeString(text[len("X'") : len(text)-1])
		if err != nil {
			return value.Value{}, diag.New(diag.InvalidValue,
				"a binary value is pairs of hexadecimal digits, as in X'CAFE'")
		}
		return value.Binary(data), nil
	default:
		if strings.EqualFold(text, "NULL") {
			return value.Null(), nil
		}
		return value.Bool(strings.EqualFold(text, "TRUE")), nil
	}
}

// Filled returns the text of a span, which may be empty, with its value in the place of each ?.
func (s *Statement) Filled(span source.Span) string {
	start, end := s.offsets(span)
	var filled strings.Builder
	for i := span.First; i < min(span.End, len(s.tokens)); i++ {
		if token := s.tokens[i]; token.Kind == grammar.Placeholder {
			filled.WriteString(s.text.Text[start:token.Start] + s.Values[i].String())
			start = int(token.End)
		}
	}
	if filled.Len() == 0 {
		return s.text.Text[start:end]
	}
	return filled.String() + s.text.Text[start:end]
}

// Replacement is a text to stand in the place of a span. An empty span is the place just after the token before it.
type Replacement struct {
	Span source.Span
	Text string
}

// Replaced returns the statement's text with some spans replaced. They must not overlap.
func (s *Statement) Replaced(replacements []Replacement) string {
	byPlace := func(a, b Replacement) int { return cmp.Or(a.Span.First-b.Span.First, a.Span.End-b.Span.End) }
	var text strings.Builder
	copied, last := s.offsets(s.Span())
	for _, r := range slices.SortedStableFunc(slices.Values(replacements), byPlace) {
		start, end := s.offsets(r.Span)
		text.WriteString(s.text.Text[copied:start] + r.Text)
		copied = end
	}
	return text.String() + s.text.Text[copied:last]
}

// Span returns all the statement's tokens but its semicolon.
func (s *Statement) Span() source.Span {
	end := len(s.tokens)
	if s.word(end-1) == ";" {
		end--
	}
	return source.Span{End: end}
}
