package grammar

import (
	"errors"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// Path leads to an attribute, or to a part of one.
//
//	credits.writers[0]
type Path struct {
	extent
	Attribute Name
	Steps     []Step
}

// Step goes into a map by a key, or into a list by a position.
type Step struct {
	Key      *Name
	Position string
	Quoted   string // a key as a string, with its quotes
}

// Parse implements participle.Parseable.
//
//	Path = Name { "." Name | "[" ( Number | String ) "]" }
func (p *Path) Parse(tokens *lexer.PeekingLexer) error {
	start := tokens.Cursor()
	if err := p.Attribute.Parse(tokens); err != nil {
		return err
	}
	for {
		var step Step
		switch err := step.parse(tokens); {
		case errors.Is(err, participle.NextMatch):
			p.extent = extentSince(start, tokens)
			return nil
		case err != nil:
			return err
		}
		p.Steps = append(p.Steps, step)
	}
}

func (s *Step) parse(tokens *lexer.PeekingLexer) error {
	if accept(tokens, ".") {
		s.Key = &Name{}
		if s.Key.Parse(tokens) != nil {
			return errMisfit
		}
		return nil
	}
	if !accept(tokens, "[") {
		return participle.NextMatch
	}
	switch tokens.Peek().Type {
	case lexer.TokenType(Number):
		s.Position = tokens.Next().Value
	case lexer.TokenType(String):
		s.Quoted = tokens.Next().Value
	default:
		return errMisfit
	}
	return expect(tokens, "]")
}
