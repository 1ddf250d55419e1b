package repl

import (
	"slices"
	"strings"
	"sync"

	"github.com/keyql/keyql/grammar"
)

// Terminal styles.
const (
	plain   = "\x1b[0m"
	bold    = "\x1b[1m"
	faint   = "\x1b[2m"
	green   = "\x1b[32m"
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
	for i, t := range tokenize(open + line) {
		text := t.text
		if i == 0 {
			text = text[len(open):]
		}
		if style := styleOf(t); style != "" && text != "" {
			text = style + text + plain
		}
		painted.WriteString(text)
	}
	return painted.String()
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
