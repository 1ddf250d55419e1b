package parser

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/internal/text/suggest"
)

// A syntax error is explained by experiment: put another token in the place of
// the one that did not fit, and see whether the grammar gets further. So the
// messages cannot fall out of step with the grammar.

// maxProbedTokens bounds the tokens parsed in all experiments for one error.
const maxProbedTokens = 150_000

// maxListed is the most alternatives that a message names.
const maxListed = 8

type trialParser struct {
	*Statement
	budget int
}

// tokensThatFit parses the first end tokens with one of them replaced, and returns how many fit.
func (p *trialParser) tokensThatFit(replaced int, replacement string, end int) int {
	p.budget -= end
	if p.budget < 0 {
		return 0
	}
	text := p.text.Text[:0]
	if len(p.tokens) > 0 {
		text = p.text.Text[:p.tokens[min(end, len(p.tokens))-1].End]
	}
	p.budget -= len(text) / 1000
	text += "\n" + replacement
	token, _ := grammar.Next(text, len(text)-len(replacement))
	tokens := append(slices.Clone(p.tokens[:replaced]), token)
	if replaced+1 < len(p.tokens) {
		tokens = append(tokens, p.tokens[replaced+1:min(end, len(p.tokens))]...)
	}
	if tree, misfit := grammar.Parse(text, tokens); tree == nil {
		return misfit
	}
	return len(tokens) + 1
}

func (p *trialParser) fits(at int, candidate string) bool {
	return p.tokensThatFit(at, candidate, at+1) > at
}

func (s *Statement) syntaxError(misfit int) error {
	if err := s.unsupportedSQL(misfit); err != nil {
		return err
	}
	p := trialParser{Statement: s, budget: maxProbedTokens}
	hint := s.dialectHint(misfit)
	if at, keyword, ok := p.typo(misfit); ok && hint == "" {
		return source.At(source.Span{First: at, End: at + 1},
			diag.New(diag.Syntax, "unexpected %s", s.describe(at)).WithHint("did you mean %s?", keyword))
	}
	err := diag.New(diag.Syntax, "unexpected %s", s.describe(misfit))
	expected := p.expected(misfit)
	if misfit == 0 {
		err = diag.New(diag.Syntax, "a statement cannot start with %s", s.describe(misfit)).
			WithHint("HELP lists the statements")
	} else if len(expected) > 0 && p.budget >= 0 {
		err = diag.New(diag.Syntax, "expected %s, but found %s", joinOr(expected), s.describe(misfit))
	}
	err.Hint = cmp.Or(hint, s.commonSlip(misfit, expected), err.Hint)
	if misfit > 0 && s.word(misfit-1) != ";" && slices.Contains(expected, `";"`) && startsStatement(s.word(misfit)) {
		err.Hint = "is a ; missing before it?"
	}
	return source.At(source.Span{First: misfit, End: misfit + 1}, err)
}

// typo looks for a misspelled keyword at the misfit, or just before it, where
// it may have passed for a name.
func (p *trialParser) typo(misfit int) (at int, keyword string, ok bool) {
	best := misfit
	for i := min(misfit, len(p.tokens)-1); i >= max(0, misfit-2); i-- {
		if p.tokens[i].Kind != grammar.Word {
			continue
		}
		for _, candidate := range suggest.Near(p.word(i), grammar.Keywords()) {
			// One token further could be luck, since any keyword passes for a name.
			reached := p.tokensThatFit(i, candidate, misfit+4)
			if reached > best && (i == misfit || reached > misfit+1) {
				best = reached
				at = i
				keyword = candidate
				ok = true
			}
		}
	}
	return at, keyword, ok
}

// expected lists what could have stood at the misfit.
func (p *trialParser) expected(misfit int) []string {
	var found []string
	try := func(candidate, label string) bool {
		fits := p.fits(misfit, candidate)
		if fits {
			found = append(found, label)
		}
		return fits
	}
	takesName := try("x", "a name")
	takesValue := try("''", "a value") || try("1", "a number")
	if try("VARCHAR", "a type") && takesName {
		found = slices.DeleteFunc(found, func(label string) bool { return label == "a type" })
	}
	takesType := slices.Contains(found, "a type")
	if !try("<=", "a comparison") {
		try("=", `"="`)
	}
	// After a value, * is just one of the operators, and those are seldom what is missing.
	if !p.fits(misfit, "/") {
		try("*", `"*"`)
	}
	for _, symbol := range []string{",", ":", "(", ")", "]", "}", ">>"} {
		try(symbol, `"`+symbol+`"`)
	}
	if !takesValue {
		try("{", `"{"`)
	}
	for _, keyword := range grammar.Keywords() {
		// Where a name or a value fits, so does any word that can pass for one.
		if !takesName && !takesType && (!takesValue || !quote.Reserved(keyword)) {
			try(keyword, keyword)
		}
	}
	try(";", `";"`)
	return found
}

func (s *Statement) describe(i int) string {
	switch word := s.word(i); {
	case word == "" || word == ";":
		return "the end of the statement"
	case s.tokens[i].Kind == grammar.Symbol:
		return `"` + word + `"`
	case len(word) > 40:
		return fmt.Sprintf("%.40s…", word)
	default:
		return word
	}
}

func joinOr(labels []string) string {
	if len(labels) > maxListed {
		return strings.Join(labels[:maxListed], ", ") + " or the like"
	}
	if last := len(labels) - 1; last > 0 {
		return strings.Join(labels[:last], ", ") + " or " + labels[last]
	}
	return labels[0]
}

// commonSlip returns the hint for a frequent mistake, if this is one.
func (s *Statement) commonSlip(misfit int, expected []string) string {
	if misfit >= len(s.tokens) || misfit == 0 {
		return ""
	}
	word := s.word(misfit)
	token := s.tokens[misfit]
	touching := s.tokens[misfit-1].End == token.Start
	switch wantsName := slices.Contains(expected, "a name"); {
	case s.word(misfit-1) == ";":
		return "run one statement at a time"
	case s.word(misfit-1) == "," && (wantsName || slices.Contains(expected, "a value")) &&
		slices.Contains([]string{")", "]", "}", ">>", "FROM"}, strings.ToUpper(word)):
		return "remove the comma before it"
	case wantsName && quote.Reserved(word):
		return fmt.Sprintf("%s is a reserved word; as a name, write %q", strings.ToUpper(word), word)
	case wantsName && token.Kind == grammar.String:
		return "single quotes make a string; a name is bare, or in double quotes"
	case len(expected) == 1 && expected[0] == "a type":
		return "the types are STRING, NUMBER, BINARY, BOOLEAN, LIST, MAP, and STRING SET, NUMBER SET or BINARY SET"
	case !wantsName && slices.Contains(expected, "a value") &&
		(token.Kind == grammar.NameOnly || token.Kind == grammar.Word):
		text, _ := grammar.Unquote(word)
		return fmt.Sprintf("a string takes single quotes: %s", quote.String(text))
	case word == ":" && s.word(misfit+1) == ":":
		return "write CAST(value AS STRING), or AS NUMBER"
	case word == "-" && touching && s.tokens[misfit-1].Kind == grammar.Word:
		return fmt.Sprintf(`put a name with a dash in double quotes: "%s-%s"`, s.word(misfit-1), s.word(misfit+1))
	case strings.EqualFold(s.word(misfit-1), "ADD") && slices.Contains(expected, "GLOBAL"):
		return "only a global index can be added; items are schemaless, so write any attribute you like"
	case strings.EqualFold(s.word(misfit-2), "FROM") && (token.Kind == grammar.Word || word == ","):
		return "a statement reads one table, which takes no alias"
	}
	return ""
}

func startsStatement(word string) bool {
	token, _ := grammar.Next(word, 0)
	tree, misfit := grammar.Parse(word, []grammar.Token{token})
	return tree != nil || misfit > 0
}
