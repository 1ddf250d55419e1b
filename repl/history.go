package repl

import (
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/keyql/keyql/internal/term/lineedit"
	"github.com/keyql/keyql/internal/text/quote"
)

// history keeps what was entered, for this run and later ones.
type history struct {
	editor  *lineedit.Editor
	console *console
	file    lineedit.HistoryFile // empty if there is none, or it has failed
	last    string
}

func openHistory(editor *lineedit.Editor, console *console) *history {
	h := &history{editor: editor, console: console, file: lineedit.HistoryFile(historyPath())}
	if h.file == "" {
		return h
	}
	entries, err := h.file.Load()
	h.check(err)
	for _, entry := range entries {
		editor.Remember(quote.Printable(entry))
	}
	return h
}

// historyPath is $KEYQL_HISTORY, which may be empty to keep none, or else ~/.keyql_history.
func historyPath() string {
	if path, ok := os.LookupEnv("KEYQL_HISTORY"); ok {
		return path
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, ".keyql_history")
}

func (h *history) add(typed string) {
	entry := oneLine(typed)
	if entry == "" {
		return
	}
	h.editor.Remember(entry)
	if h.file != "" && entry != h.last {
		h.check(h.file.Append(entry))
	}
	h.last = entry
}

// check gives up on the file at its first error.
func (h *history) check(err error) {
	if err != nil {
		h.console.printWarning("history will not be kept: " + err.Error())
		h.file = ""
	}
}

// oneLine rewrites statements as a single line, without tabs, that means the
// same. Text that holds only comments gives "".
func oneLine(text string) string {
	tokens := tokenize(strings.TrimSpace(text))
	var line strings.Builder
	hasCode := false
	for i, t := range tokens {
		hasCode = hasCode || t.kind != space && t.kind != comment
		switch isLast := i == len(tokens)-1; {
		case t.kind == comment && strings.HasPrefix(t.text, "--") && !isLast:
			words := strings.Fields(strings.ReplaceAll(t.text[2:], "*/", "* /"))
			line.WriteString("/* " + strings.Join(words, " ") + " */")
		case quote.Printable(t.text) == t.text:
			line.WriteString(t.text)
		case t.kind == space:
			line.WriteByte(' ')
		case t.kind == comment:
			line.WriteString(strings.Join(strings.Fields(t.text), " "))
		case t.isQuoted() && !t.hasEscapes():
			line.WriteString(escaped(line.String(), t))
		default:
			line.WriteString(quote.Printable(t.text))
		}
	}
	if !hasCode {
		return ""
	}
	return line.String()
}

// escaped returns a quoted token in the E form, to follow the text before.
func escaped(before string, t token) string {
	text := "E" + quote.Printable(strings.ReplaceAll(t.text, `\`, `\\`))
	if last, _ := utf8.DecodeLastRuneInString(before); quote.ContinuesName(last) {
		return " " + text
	}
	return text
}
