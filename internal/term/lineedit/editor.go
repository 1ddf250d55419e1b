// Package lineedit reads lines from a terminal, with editing, history and
// completion. It keeps chzyer/readline, and the cures for its faults, in one place.
package lineedit

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"sync"

	"github.com/chzyer/readline"

	"github.com/keyql/keyql/internal/term/terminal"
)

// ErrInterrupted is returned by ReadLine when the user presses Ctrl-C.
var ErrInterrupted = readline.ErrInterrupt

// Config describes an Editor. Its functions are called from another goroutine,
// but only during ReadLine.
type Config struct {
	In, Out *os.File // both must be terminals
	// Complete is given the text on each side of the cursor. It returns the
	// word being typed, and each way to go on from there.
	Complete func(before, after string) (word string, endings []string)
	// Paint adds colour to a line, and must leave its visible text as it is.
	Paint func(line string) string
}

// Editor reads lines from a terminal.
type Editor struct {
	config   Config
	readline *readline.Instance
	input    io.Closer
	keys     *keyReader
	prompt   string

	screen  sync.Mutex // held to write beside the line, and to change reading
	reading bool

	mu       sync.Mutex
	cooked   *readline.State // the mode to restore; nil when not in raw mode
	panicked string          // the first panic of a hook that has not been reported yet
}

// New returns an editor with an empty history.
func New(config Config) (*Editor, error) {
	input := readline.NewCancelableStdin(config.In)
	e := &Editor{config: config, input: input, keys: newKeyReader(input)}
	e.keys.suspend = e.suspend
	var err error
	e.readline, err = readline.NewEx(&readline.Config{
		Stdin:                  io.NopCloser(e.keys),
		Stdout:                 config.Out,
		Stderr:                 config.Out,
		HistoryLimit:           historyLimit,
		HistorySearchFold:      true,
		DisableAutoSaveHistory: true,
		ForceUseInteractive:    true,
		EOFPrompt:              "\n",
		AutoComplete:           hooks{e},
		Painter:                hooks{e},
		Listener:               hooks{e},
		FuncGetWidth:           e.width,
		FuncMakeRaw:            e.enterRawMode,
		FuncExitRaw:            e.leaveRawMode,
	})
	if err != nil {
		return nil, errors.Join(err, input.Close())
	}
	return e, nil
}

// ReadLine shows the prompt and returns the line entered. It returns io.EOF for
// Ctrl-D or a lost terminal. Once a ctx has ended a call, every call gives io.EOF.
func (e *Editor) ReadLine(ctx context.Context, prompt string) (string, error) {
	if ctx.Err() != nil || e.keys.ended.Load() {
		return "", io.EOF
	}
	stop := context.AfterFunc(ctx, func() { e.input.Close() })
	defer stop()
	e.prompt = prompt
	e.readline.SetPrompt(prompt)
	e.setReading(true)
	line, err := e.readline.Readline()
	e.setReading(false)
	e.reportPanic()
	if e.keys.ended.Load() {
		// readline submits a half-typed line when its input ends.
		return "", io.EOF
	}
	return line, err
}

func (e *Editor) setReading(reading bool) {
	e.screen.Lock()
	defer e.screen.Unlock()
	e.reading = reading
}

// Write shows whole lines above the one that is being typed. It may be called from any goroutine.
func (e *Editor) Write(lines []byte) (int, error) {
	e.screen.Lock()
	defer e.screen.Unlock()
	if e.reading {
		return e.readline.Write(lines)
	}
	return e.config.Out.Write(lines)
}

// Remember makes entry, which is one line, the newest that the Up key recalls.
func (e *Editor) Remember(entry string) {
	// After a recall, readline saves the recalled line in place of the first
	// thing it is given. It has no file, so saving cannot fail.
	_ = e.readline.SaveHistory("")
	_ = e.readline.SaveHistory(entry)
}

// DropTypeahead forgets input that has arrived but has not been read as a line,
// such as the rest of a paste.
func (e *Editor) DropTypeahead() { e.keys.drop() }

// HoldPaste is DropTypeahead, but the function that it returns puts back the rest of a paste.
func (e *Editor) HoldPaste() (resume func()) {
	held := e.keys.queue
	e.keys.drop()
	return func() { e.keys.queue = append(e.keys.queue, held...) }
}

// Close gives the terminal back.
func (e *Editor) Close() error {
	return errors.Join(e.input.Close(), e.readline.Close())
}

// width never returns 0, on which readline would spin.
func (e *Editor) width() int {
	const usual = 80
	return cmp.Or(terminal.Width(e.config.Out), usual)
}

func (e *Editor) enterRawMode() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	cooked, err := readline.MakeRaw(int(e.config.In.Fd()))
	if err != nil {
		return err
	}
	e.cooked = cooked
	_, err = e.config.Out.WriteString(bracketedPasteOn)
	return err
}

func (e *Editor) leaveRawMode() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.cooked == nil {
		return nil
	}
	cooked := e.cooked
	e.cooked = nil
	_, err := e.config.Out.WriteString(bracketedPasteOff)
	return errors.Join(err, readline.Restore(int(e.config.In.Fd()), cooked))
}
