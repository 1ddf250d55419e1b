package repl

import (
	"slices"
	"strings"
	"sync"

	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/plan/calc"
)

// Terminal styles.
const (
	plain   = "\x1b[0m"
	bold    = "\x1b[1m"
	faint   = "\x1b[2m"
	green   = "\x1b[32m"
	blue    = "\x1b[34m"
	magenta = "\x1b[35m"
	cyan    = "\x1b[36m"
)

var keywords = sync.OnceValue(grammar.Keywords)

// highlight colours a line. Open is what the lines before it left unfinished.
func highlight(open, line string) string {
	if open == "" && strings.HasPrefix(strings.TrimSpace(line), ".") {
		return line
	}
	var painted strings.Builder
	tokens := tokenize(open + line)
	for i, t := range tokens {
		text := t.text
		if i == 0 {
			text = text[len(open):]
		}
		style := styleOf(t)
		if isCall(tokens[i:]) {
			style = blue
		}
		if style != "" && text != "" {
			text = style + text + plain
		}
		painted.WriteString(text)
	}
	return painted.String()
}

// isCall reports whether the tokens start with a function's name and its parenthesis.
// Without the parenthesis, the name is an attribute's.
func isCall(tokens []token) bool {
	if len(tokens) < 2 || tokens[1].text != "(" {
		return false
	}
	isFirst := func(name string) bool { return strings.EqualFold(name, tokens[0].text) }
	return slices.ContainsFunc(append(calc.Names(), series), isFirst)
}

func styleOf(t token) string {
	switch {
	case t.kind == comment:
		return faint
	case t.kind == stringLiteral:
		return green
	case t.kind == number:
		return magenta
	case t.kind == word && slices.Contains(keywords(), strings.ToUpper(t.text)):
		return cyan
	}
	return ""
}
