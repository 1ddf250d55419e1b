package repl

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/text/fileerror"
	"github.com/keyql/keyql/parser"
	"github.com/keyql/keyql/storage"
)

// stdinName is the file that errors name for what is typed or piped in.
const stdinName = "<stdin>"

// headSize is how much of a file tells whether it is a database.
const headSize = 16

// Script is a stream of statements and dot commands.
type Script struct {
	Text io.Reader
	Name string // the file that errors name
	Dir  string // where relative paths start; empty for the working directory
}

// OpenScript opens a file for use as a Script's Text. It refuses a folder or a database.
func OpenScript(path string) (io.ReadCloser, error) { return openScript(path, path) }

// openScript calls the file by name in its errors.
func openScript(path, name string) (io.ReadCloser, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fileerror.Cannot("open", name, err)
	}
	head := make([]byte, headSize)
	n, _ := file.ReadAt(head, 0) // a pipe has no head to look at, and is checked when it is read
	err = refuseOtherFiles(head[:n], name)
	if info, statErr := file.Stat(); statErr == nil && info.IsDir() {
		err = diag.New(diag.IO, "%s is a folder, not a script", name)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

// refuseOtherFiles knows by their first bytes the files that keyql writes but cannot run.
func refuseOtherFiles(head []byte, name string) error {
	path := name
	if name == stdinName {
		path = "FILE"
	}
	switch {
	case storage.IsDatabase(head):
		return diag.New(diag.IO, "%s is a keyql database, not a script", name).
			WithHint("open it with keyql --db %s", path)
	case bytes.HasPrefix(head, []byte("\x1f\x8b")):
		return diag.New(diag.IO, "%s is compressed with gzip", name).WithHint("gunzip -c %s | keyql", path)
	}
	return nil
}

// Run runs the scripts in order, as they are read. It stops at .quit, when ctx
// ends, when the output cannot be written and, without KeepGoing, at the first error.
func (s *Shell) Run(ctx context.Context, scripts ...Script) {
	for _, script := range scripts {
		if s.runScript(ctx, script) != nil {
			return
		}
	}
}

// errStop ends every script under way. Its cause has been reported already.
var errStop = errors.New("stop")

// runScript returns nil or errStop.
func (s *Shell) runScript(ctx context.Context, script Script) error {
	input := bufio.NewReaderSize(&scriptReader{ctx: ctx, text: script.Text, console: s.console}, bufferSize)
	_, _ = input.Peek(1) // the scanner will meet any error again
	head, _ := input.Peek(min(headSize, input.Buffered()))
	if err := refuseOtherFiles(head, script.Name); err != nil {
		s.fail(err)
		return errStop
	}
	return s.runAll(ctx, parser.NewScanner(input, script.Name, script.Dir))
}

// runAll returns nil or errStop.
func (s *Shell) runAll(ctx context.Context, scanner *parser.Scanner) error {
	if s.stopped() {
		return errStop
	}
	err := scanner.Each(func(text *source.Text) error { return s.runOne(ctx, text) })
	switch {
	case errors.Is(err, errStop):
		return errStop
	case ctx.Err() != nil:
		s.fail(diag.New(diag.Cancelled, "interrupted"))
		return errStop
	case err != nil:
		s.fail(err)
		return s.afterFailure(ctx)
	}
	return nil
}

// runOne runs a statement or a dot command, and reports its failure. It returns an error only to end the script.
func (s *Shell) runOne(ctx context.Context, text *source.Text) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if s.config.Echo != nil && s.depth == 0 && s.client.ask == nil {
		_ = s.console.flush()
		s.config.Echo(text.Text)
	}
	if err := s.execute(ctx, text); err != nil && (s.config.Ignore == nil || !s.config.Ignore(err)) {
		if errors.Is(err, errStop) {
			return errStop
		}
		s.fail(err)
		if s.afterFailure(ctx) != nil {
			return errStop
		}
	}
	if s.console.stdout.isTerminal() {
		_ = s.console.flush()
	}
	if s.stopped() {
		return errStop
	}
	return nil
}

func (s *Shell) stopped() bool { return s.quit || s.console.broken() }

func (s *Shell) afterFailure(ctx context.Context) error {
	if s.config.KeepGoing && ctx.Err() == nil {
		return nil
	}
	return errStop
}

// maxReadDepth is how deep .read may nest.
const maxReadDepth = 16

// read runs the script that a .read command names.
func (s *Shell) read(ctx context.Context, c call) error {
	if c.argument == "" {
		return c.usage()
	}
	if s.depth == maxReadDepth {
		// Going on would let a script that reads itself twice fail 65,536 times.
		s.fail(c.locate(diag.New(diag.TooComplex, ".read is nested more than %d deep", maxReadDepth).
			WithHint("look for a script that reads itself")))
		return errStop
	}
	path := source.Resolve(c.text.Dir, c.argument)
	name := source.Resolve(filepath.Dir(c.text.File), c.argument)
	file, err := openScript(s.session.PathToRead(path), name)
	if err != nil {
		return err
	}
	defer file.Close()

	ask := s.client.ask
	s.depth++
	s.client.ask = nil
	defer func() {
		s.depth--
		s.client.ask = ask
	}()
	return s.runScript(ctx, Script{Text: file, Name: name, Dir: filepath.Dir(path)})
}

// scriptReader reads text that may be slow to come. It first shows the results
// so far, which whoever writes the text may be waiting for, and it gives up
// when ctx ends. Its first error is final.
type scriptReader struct {
	ctx     context.Context
	text    io.Reader
	console *console
	err     error
}

func (r *scriptReader) Read(p []byte) (int, error) {
	if r.err == nil {
		r.err = r.console.flush()
	}
	if r.err != nil {
		return 0, r.err
	}
	type result struct {
		n   int
		err error
	}
	done := make(chan result, 1)
	go func() {
		// The reader is the caller's, who could not recover from a panic on this goroutine.
		defer func() {
			if cause := recover(); cause != nil {
				done <- result{err: fmt.Errorf("panic while reading the script: %v", cause)}
			}
		}()
		n, err := r.text.Read(p)
		done <- result{n, err}
	}()
	select {
	case got := <-done:
		r.err = got.err
		return got.n, r.err
	case <-r.ctx.Done():
		// The read left behind may yet fill p, but nothing will look at it.
		r.err = r.ctx.Err()
		return 0, r.err
	}
}
