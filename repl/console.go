package repl

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"sync/atomic"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/term/lineedit"
	"github.com/keyql/keyql/internal/term/render"
	"github.com/keyql/keyql/internal/term/terminal"
)

// bufferSize is large enough that system calls cost a script next to nothing.
const bufferSize = 64 << 10

// console buffers standard output, and keeps it in order with standard error.
type console struct {
	out            *bufio.Writer // on stdout
	stdout, stderr stream
	editor         atomic.Pointer[lineedit.Editor] // while there is a prompt
}

func newConsole(stdout, stderr io.Writer) *console {
	c := &console{stdout: newStream(stdout), stderr: newStream(stderr)}
	c.out = bufio.NewWriterSize(&c.stdout, bufferSize)
	return c
}

// flush returns the first error that writing the output has met.
func (c *console) flush() error { return c.out.Flush() }

// broken reports whether a write of the output has failed.
func (c *console) broken() bool { return c.stdout.err != nil }

// errors returns standard error, once all earlier output has been written.
func (c *console) errors() io.Writer {
	_ = c.flush() // broken tells of a failure
	return c.stderr.writer
}

func (c *console) printError(err *diag.Error) {
	w := c.errors()
	if err.Code == diag.Cancelled && c.stderr.isTerminal() {
		fmt.Fprintln(w) // leave the line on which the terminal has echoed ^C
	}
	render.Error(w, render.Fit(err, c.stderr.width()), c.stderr.color)
}

func (c *console) printWarning(text string) { render.Warning(c.errors(), text, c.stderr.color) }

// sideStream is standard error for other goroutines.
type sideStream struct{ *console }

func (s sideStream) Write(lines []byte) (int, error) {
	if editor := s.editor.Load(); editor != nil && s.stderr.isTerminal() {
		return editor.Write(lines)
	}
	return s.stderr.writer.Write(lines)
}

// stream is a writer that may be a terminal.
type stream struct {
	writer   io.Writer
	terminal *os.File // nil if it is not one
	color    bool
	err      error // of the last write
}

func newStream(w io.Writer) stream {
	s := stream{writer: w}
	if file, ok := w.(*os.File); ok && terminal.Is(file) {
		s.terminal = file
		s.color = terminal.Color(file)
	}
	return s
}

func (s *stream) Write(p []byte) (n int, err error) {
	n, s.err = s.writer.Write(p)
	return n, s.err
}

func (s *stream) isTerminal() bool { return s.terminal != nil }

// width returns the terminal's columns, or 0 if there is no known limit.
func (s *stream) width() int {
	if !s.isTerminal() {
		return 0
	}
	return terminal.Width(s.terminal)
}
