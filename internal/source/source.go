// Package source ties a statement's text, and errors about it, to a place in a script.
package source

import (
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/keyql/keyql/diag"
)

// Text is one statement or dot command, as cut from a script.
type Text struct {
	// Text runs from the end of the previous statement, so comments and blank
	// lines lead it, to this one's semicolon. Its lines end in LF, CRLF or CR.
	Text   string
	Start  int    // the offset in Text of the first token
	File   string // the name that errors show
	Dir    string // where relative paths start; empty for the working directory
	Line   int    // of Text's first byte, from 1
	Column int    // of Text's first byte, from 1
	Before string // the end of what precedes Text on its first line
	// NoFiles marks text that came over the network, which may neither read nor write a file.
	NoFiles bool
}

// Body returns the statement without the comments and space that lead it.
func (t *Text) Body() string { return t.Text[t.Start:] }

// Resolve returns the path of a file that a script in dir names. As in a shell, ~/ is the home folder.
func Resolve(dir, name string) string {
	if rest, atHome := strings.CutPrefix(name, "~/"); atHome {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

// excerptBytes bounds each part of the source line that an error shows.
const excerptBytes = 120

// Position describes the bytes from start to end of the text.
func (t *Text) Position(start, end int) diag.Position {
	lineStart := strings.LastIndexAny(t.Text[:start], "\r\n") + 1
	before := t.Text[lineStart:start]
	column := 1 + utf8.RuneCountInString(before)
	earlier := ""
	if lineStart == 0 {
		earlier = t.Before
		column += t.Column - 1
	}
	rest, _, _ := strings.Cut(t.Text[start:], "\n")
	rest, _, _ = strings.Cut(rest, "\r")
	length := min(end-start, len(rest))
	culprit, after := head(rest[:length]), head(rest[length:])
	if length > excerptBytes {
		after = ""
	}
	return diag.Position{
		File:   t.File,
		Line:   t.Line + CountBreaks(t.Text[:start]),
		Column: column,
		Before: clip(Tail(earlier, before)), Culprit: culprit, After: after,
	}
}

// CountBreaks counts the line breaks in text, which may be LF, CRLF or CR.
func CountBreaks(text string) int {
	breaks := strings.Count(text, "\n")
	if returns := strings.Count(text, "\r"); returns > 0 {
		breaks += returns - strings.Count(text, "\r\n")
	}
	return breaks
}

func head(text string) string {
	if len(text) <= excerptBytes {
		return text
	}
	return strings.ToValidUTF8(text[:excerptBytes], "") + "…"
}

// Tail joins two parts of a line, keeping at least as much of the end as an error shows.
func Tail(first, second string) string {
	if len(second) > excerptBytes {
		return second
	}
	return first[max(0, len(first)-excerptBytes-1):] + second
}

func clip(line string) string {
	if len(line) <= excerptBytes {
		return line
	}
	return "…" + strings.ToValidUTF8(line[len(line)-excerptBytes:], "")
}

// Span is a run of a statement's tokens, from First up to but not including End.
// It counts tokens, not bytes, so that it fits every statement of one shape.
type Span struct{ First, End int }

// SpanError is an error that is known to be about a span, but has no position yet.
type SpanError struct {
	Span Span
	Err  error
}

// At marks err as being about the span. It returns nil if err is nil.
func At(span Span, err error) error {
	if err == nil {
		return nil
	}
	return &SpanError{span, err}
}

func (e *SpanError) Error() string { return e.Err.Error() }

func (e *SpanError) Unwrap() error { return e.Err }
