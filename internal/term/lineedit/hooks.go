package lineedit

import (
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/chzyer/readline"
)

// hooks is what readline calls back while a line is edited.
type hooks struct{ *Editor }

// columns measures text as readline does.
func columns(text []rune) int { return readline.Runes{}.WidthAll(text) }

// OnChange replaces an editMark, which readline has just inserted, with the edit it stands for.
func (h hooks) OnChange(line []rune, cursor int, key rune) ([]rune, int, bool) {
	defer h.catchPanic("editing")
	if key != editMark {
		return nil, 0, false
	}
	change := <-h.keys.edits
	if search := h.readline.Operation; search.IsSearchMode() {
		search.SearchBackspace()
		for _, r := range change.insert {
			search.SearchChar(r)
		}
		return nil, 0, false
	}
	start := cursor - 1
	end := min(cursor+change.remove, len(line))
	return slices.Replace(line, start, end, change.insert...), start + len(change.insert), true
}

// Do lists the completions at the cursor, and says how many runes they follow on from.
func (h hooks) Do(line []rune, cursor int) ([][]rune, int) {
	defer h.catchPanic("completion")
	if slices.Contains(line, editMark) {
		return nil, 0
	}
	word, endings := h.config.Complete(string(line[:cursor]), string(line[cursor:]))
	return menu([]rune(word), endings, h.width())
}

// menu leaves out what would make readline panic as it lays out the choices:
// one that is wider than the terminal, and a shared start with wide characters.
func menu(word []rune, endings []string, width int) (choices [][]rune, shown int) {
	for _, ending := range endings {
		if choice := []rune(ending); len(word)+columns(choice)+2 <= width {
			choices = append(choices, choice)
		}
	}
	if columns(word) > len(word) {
		return choices, 0
	}
	return choices, len(word)
}

// Paint returns what to draw for the line.
func (h hooks) Paint(line []rune, cursor int) (painted []rune) {
	painted = line // if there is a panic
	defer h.catchPanic("highlighting")
	const longestPainted = 2000 // the whole line is painted again at every key
	text := strings.ReplaceAll(string(line), string(editMark), "")
	if h.config.Paint != nil && len(line) <= longestPainted {
		text = h.config.Paint(text)
	}
	prompt := readline.Runes{}.ColorFilter([]rune(h.prompt))
	if fix := cursorCorrection(line[cursor:]); fix != "" && columns(prompt)+columns(line) < h.width() {
		text += fix
	}
	return []rune(text)
}

// cursorCorrection makes up for readline stepping back over the text after the
// cursor by one column a rune, whatever its width. It works within one row.
func cursorCorrection(after []rune) string {
	switch extra := columns(after) - len(after); {
	case extra > 0:
		return fmt.Sprintf("\x1b[%dD", extra)
	case extra < 0:
		return fmt.Sprintf("\x1b[%dC", -extra)
	}
	return ""
}

// catchPanic is deferred by each hook. They run on readline's goroutine, where a
// panic would end the process with its terminal raw and its data unsaved.
func (e *Editor) catchPanic(task string) {
	cause := recover()
	if cause == nil {
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.panicked == "" {
		e.panicked = fmt.Sprintf("keyql: panic in %s: %v\n%s", task, cause, debug.Stack())
	}
}

// reportPanic prints what catchPanic kept. It is called between lines, when the screen is free.
func (e *Editor) reportPanic() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.panicked != "" {
		fmt.Fprint(e.config.Out, e.panicked)
		e.panicked = ""
	}
}
