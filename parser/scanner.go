package parser

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/source"
)

// Scanner cuts a stream into statements, holding only one at a time.
type Scanner struct {
	chunks   *bufio.Scanner
	splitter splitter
	next     source.Text // where the next statement starts
}

// NewScanner reads the script r. Errors will call it file, and relative paths in it start from dir.
func NewScanner(r io.Reader, file, dir string) *Scanner {
	const readSize = 64 << 10
	s := &Scanner{next: source.Text{File: file, Dir: dir, Line: 1, Column: 1}}
	s.chunks = bufio.NewScanner(transform.NewReader(bufio.NewReaderSize(r, readSize), unicode.BOMOverride(transform.Nop)))
	s.chunks.Buffer(make([]byte, readSize), maxStatementBytes)
	s.chunks.Split(s.splitter.split)
	return s
}

// Each calls do with every statement and dot command, as it is read. It stops at the first error,
// whether of reading or of do. The text is valid only during the call.
func (s *Scanner) Each(do func(*source.Text) error) error {
	var text source.Text // outside the loop, so that it is allocated once
	for {
		var err error
		text, err = s.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = do(&text)
		}
		if err != nil {
			return err
		}
	}
}

// Next returns the next statement or dot command, or io.EOF. Any other error ends the script.
func (s *Scanner) Next() (source.Text, error) {
	// After a failed read, what is left may be half a statement, which must not run.
	for s.chunks.Scan() && (s.splitter.complete || s.chunks.Err() == nil) {
		text := s.next
		text.Text = withLineFeeds(s.chunks.Text())
		s.advance(text.Text)
		first, err := grammar.Next(text.Text, 0)
		if err != nil || first.Kind != 0 && first.In(text.Text) != ";" {
			text.Start = int(first.Start)
			return text, nil //nolint:nilerr // it is this statement's error, which Read reports; the script can go on
		}
	}
	switch err := s.chunks.Err(); {
	case err == nil:
		return source.Text{}, io.EOF
	case errors.Is(err, bufio.ErrTooLong):
		tooLong := statementTooLong()
		s.next.Text = s.splitter.opening
		first, _ := grammar.Next(s.next.Text, 0)
		tooLong.Position = s.next.Position(int(first.Start), int(first.End))
		return source.Text{}, tooLong
	default:
		return source.Text{}, diag.From(err, diag.IO)
	}
}

// withLineFeeds ends a statement's lines in LF. A lone CR in quotes is data, unless other lines end that way too.
func withLineFeeds(text string) string {
	if !strings.Contains(text, "\r") {
		return text
	}
	text = strings.ReplaceAll(text, "\r\n", "\n")
	for offset, last := 0, strings.LastIndexByte(text, '\r'); offset <= last; {
		token, _ := grammar.Next(text, offset) // Read reports a bad token
		if strings.Contains(text[offset:token.Start], "\r") {
			return strings.ReplaceAll(text, "\r", "\n")
		}
		offset = int(token.End)
	}
	return text
}

func (s *Scanner) advance(text string) {
	lines := source.CountBreaks(text)
	if lines > 0 {
		s.next.Line += lines
		s.next.Column = 1
		s.next.Before = ""
		text = afterLast(afterLast(text, '\n'), '\r')
	}
	s.next.Column += countCharacters(text)
	s.next.Before = source.Tail(s.next.Before, text)
}

// afterLast searches forward, which is many times faster than strings.LastIndexAny.
func afterLast(text string, c byte) string {
	for at := strings.IndexByte(text, c); at >= 0; at = strings.IndexByte(text, c) {
		text = text[at+1:]
	}
	return text
}

// countCharacters passes over ASCII eight bytes at a time, since every line of a script is counted.
func countCharacters(text string) int {
	const highBits = 0x8080808080808080
	ascii := 0
	for ascii+8 <= len(text) && binary.LittleEndian.Uint64([]byte(text[ascii:ascii+8]))&highBits == 0 {
		ascii += 8
	}
	return ascii + utf8.RuneCountInString(text[ascii:])
}

// Pending tells what keeps text from ending between statements: an open "'",
// `"`, "/*" or "(", or just a missing ";". It returns "" if nothing does.
func Pending(text string) string {
	var s splitter
	rest := []byte(text + "\n")
	for end := s.find(rest); end > 0; end = s.find(rest) {
		rest = rest[end:]
		s = splitter{}
	}
	switch {
	case s.awaited == "*/":
		return "/*"
	case s.awaited != "":
		return s.awaited
	case s.depth > 0:
		return "("
	case s.started:
		return ";"
	default:
		return ""
	}
}

// splitter finds where a statement ends. It resumes where it stopped, so that a
// statement that arrives in many reads is still looked at once.
type splitter struct {
	offset   int
	awaited  string // what ends the quote, comment or dot command that offset is in
	depth    int    // open parentheses
	started  bool   // whether there has been more than space and comments
	command  bool
	compound bool   // whether the statement is known to hold others
	complete bool   // whether the last statement had its terminator
	opening  string // the start of a statement that is too long
}

func (s *splitter) split(data []byte, atEOF bool) (advance int, chunk []byte, err error) {
	end := s.find(data)
	switch {
	case end > 0:
		*s = splitter{complete: true}
		return end, data[:end], nil
	case atEOF && len(data) > 0:
		*s = splitter{}
		return len(data), data, nil
	case len(data) >= maxStatementBytes:
		s.opening = string(data[:4<<10])
	}
	return 0, nil, nil
}

// find returns the length of the first statement in data, or 0 if it needs more.
func (s *splitter) find(data []byte) int {
	for s.offset < len(data) {
		if s.awaited != "" {
			at := s.indexAwaited(data[s.offset:])
			if at < 0 {
				s.offset = max(s.offset, len(data)-1)
				return 0
			}
			if s.command {
				return s.offset + at
			}
			s.offset += at + len(s.awaited)
			s.awaited = ""
			continue
		}
		if s.started {
			s.offset += plainRun(data[s.offset:])
		}
		if s.offset == len(data) {
			return 0
		}
		c := data[s.offset]
		switch {
		case c == ';':
			s.compound = s.depth > 0 && (s.compound || opensTransaction(string(data[:s.offset])))
			if !s.compound {
				return s.offset + 1
			}
		case (c == '-' || c == '/') && s.offset+1 == len(data):
			return 0 // the next byte decides whether a comment starts
		case c == '-' && data[s.offset+1] == '-':
			s.awaited = "\n"
		case c == '/' && data[s.offset+1] == '*':
			s.offset++
			s.awaited = "*/"
		case c > ' ':
			s.see(c)
		}
		s.offset++
	}
	return 0
}

// opensTransaction reports whether text starts as CREATE PATTERN ... AS ( does. It asks no more than that,
// since the writes in a pattern with a slip in it must not be cut loose and run.
func opensTransaction(text string) bool {
	var words []string
	for offset := 0; ; {
		token, _ := grammar.Next(text, offset) // Read reports a bad token
		if int(token.End) <= offset || token.In(text) == "(" {
			break
		}
		words, offset = append(words, strings.ToUpper(token.In(text))), int(token.End)
	}
	opening := strings.Join(words, " ")
	return strings.HasSuffix(opening, " AS") &&
		(strings.HasPrefix(opening, "CREATE PATTERN ") || strings.HasPrefix(opening, "CREATE OR REPLACE PATTERN "))
}

// indexAwaited is like bytes.Index, but lets a CR end a line too.
func (s *splitter) indexAwaited(data []byte) int {
	if s.awaited == "\n" {
		return bytes.IndexAny(data, "\r\n")
	}
	return bytes.Index(data, []byte(s.awaited))
}

func (s *splitter) see(c byte) {
	switch c {
	case '\'':
		s.awaited = "'"
	case '"':
		s.awaited = `"`
	case '(':
		s.depth++
	case ')':
		s.depth--
	case '.':
		if !s.started {
			s.awaited = "\n"
			s.command = true
		}
	}
	s.started = true
}

var significantBytes = [256]bool{';': true, '\'': true, '"': true, '(': true, ')': true, '-': true, '/': true}

// plainRun counts the leading bytes that cannot change a splitter's state.
func plainRun(data []byte) int {
	for i, c := range data {
		if significantBytes[c] {
			return i
		}
	}
	return len(data)
}
