package parser

import (
	"slices"
	"strings"

	"github.com/keyql/keyql/grammar"
)

// maxLooseAliases bounds the work of looking for their other uses.
const maxLooseAliases = 16

// AppendLooseShape appends a shape that is also equal for two SELECTs that differ in the aliases of their columns,
// where nothing else in them names those. Their trees are equal but for the aliases' text. It is for package executor.
func (s *Statement) AppendLooseShape(dst []byte) []byte {
	aliases := s.looseAliases(make([]int, 0, maxLooseAliases))
	if len(aliases) == 0 {
		return append(dst, s.Shape...)
	}
	for i, token := range s.tokens {
		if slices.Contains(aliases, i) {
			dst = append(dst, byte(token.Kind), 0)
		} else {
			dst = s.appendShape(dst, i)
		}
	}
	return dst
}

// looseAliases appends the numbers of the tokens that only name a column. Beside a *, an alias may hide an attribute.
func (s *Statement) looseAliases(aliases []int) []int {
	if !strings.EqualFold(s.word(0), "SELECT") {
		return nil
	}
	depth := 0
	for i := 1; i < len(s.tokens) && !strings.EqualFold(s.word(i), "FROM"); i++ {
		switch word := s.word(i); {
		case word == "(":
			depth++
		case word == ")":
			depth--
		case depth > 0:
		case word == "*":
			return nil
		case len(aliases) < maxLooseAliases && s.isAlias(i) && !s.isNamedElsewhere(i):
			aliases = append(aliases, i)
		}
	}
	return aliases
}

// looseExceptions are the words that can mean more than a name there, and the name that COUNT(*) takes.
var looseExceptions = []string{"case", "distinct", "end", "count"}

func (s *Statement) isAlias(i int) bool {
	if s.tokens[i].Kind != grammar.Word || !strings.EqualFold(s.word(i-1), "AS") {
		return false
	}
	endsColumn := s.word(i+1) == "," || strings.EqualFold(s.word(i+1), "FROM")
	return endsColumn && !slices.ContainsFunc(looseExceptions, func(word string) bool { return strings.EqualFold(word, s.word(i)) })
}

func (s *Statement) isNamedElsewhere(alias int) bool {
	for i, token := range s.tokens {
		name := s.word(i)
		if token.Kind == grammar.NameOnly {
			name, _ = grammar.Unquote(name) // Read has checked it
		}
		if i != alias && name == s.word(alias) {
			return true
		}
	}
	return false
}
