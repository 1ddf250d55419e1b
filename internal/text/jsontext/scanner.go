// Package jsontext reads and writes the tokens of JSON. General JSON libraries need several passes
// to make a value, and silently replace bad text or keep one of two members with the same name.
package jsontext

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/keyql/keyql/diag"
)

// Lookahead is the most bytes that a Scanner examines past an offset at which it fails.
const Lookahead = len(`\ud83c\udfb5`)

// Scanner is a place in a JSON text.
type Scanner struct {
	Text string
	At   int
}

// Peek skips white space and returns the next byte, or 0 at the end.
func (s *Scanner) Peek() byte {
	for ; s.At < len(s.Text); s.At++ {
		if c := s.Text[s.At]; c > ' ' || c != ' ' && c != '\n' && c != '\r' && c != '\t' {
			return c
		}
	}
	return 0
}

// Accept skips white space, and then the symbol if that is next.
func (s *Scanner) Accept(symbol byte) bool {
	if s.Peek() != symbol {
		return false
	}
	s.At++
	return true
}

// AcceptWord skips the word if it is next.
func (s *Scanner) AcceptWord(word string) bool {
	if !strings.HasPrefix(s.Text[s.At:], word) {
		return false
	}
	s.At += len(word)
	return true
}

// Expected returns the problem that something else is next.
func (s *Scanner) Expected(what string) *Problem {
	if s.At == len(s.Text) {
		return Problemf("not valid JSON: expected %s but the text ends", what)
	}
	found, _, _ := strings.Cut(s.Text[s.At:], "\n")
	return Problemf("not valid JSON: expected %s but found %#.20q", what, strings.TrimSuffix(found, "\r"))
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func (s *Scanner) acceptDigits() bool {
	start := s.At
	for s.At < len(s.Text) && isDigit(s.Text[s.At]) {
		s.At++
	}
	return s.At > start
}

func (s *Scanner) acceptEither(a, b byte) bool {
	if s.At == len(s.Text) || s.Text[s.At] != a && s.Text[s.At] != b {
		return false
	}
	s.At++
	return true
}

// Number returns the number that is next, as written.
func (s *Scanner) Number() (string, *Problem) {
	start := s.At
	s.AcceptWord("-")
	whole := s.At
	ok := s.acceptDigits()
	if ok && s.Text[whole] == '0' && s.At > whole+1 {
		return "", Problemf("not valid JSON: the number %.40s starts with a zero", s.Text[start:s.At])
	}
	if ok && s.AcceptWord(".") {
		ok = s.acceptDigits()
	}
	if ok && s.acceptEither('e', 'E') {
		s.acceptEither('+', '-')
		ok = s.acceptDigits()
	}
	if !ok {
		return "", s.Expected("a digit")
	}
	return s.Text[start:s.At], nil
}

var errNotUTF8 = diag.New(diag.InvalidValue, "the text is not valid UTF-8").WithHint("save the file as UTF-8")

// Quoted reads the string whose opening quote is next. Without escapes it copies nothing.
func (s *Scanner) Quoted() (string, *Problem) {
	s.At++
	var decoded []byte
	var seen byte // every bit that any byte has
	for {
		text := s.Text
		start := s.At
		end := s.At
		for ; end < len(text) && text[end] >= ' ' && text[end] != '"' && text[end] != '\\'; end++ {
			seen |= text[end]
		}
		run := text[start:end]
		s.At = end
		switch {
		case end == len(text):
			return "", s.Expected("a closing quote")
		case text[end] < ' ':
			return "", Problemf("not valid JSON: the string is not closed, or holds a raw %q", text[end])
		case seen >= utf8.RuneSelf && !utf8.ValidString(run):
			return "", &Problem{Cause: errNotUTF8}
		case text[end] == '"':
			s.At++
			if decoded == nil {
				return run, nil
			}
			return string(decoded) + run, nil
		}
		r, bad := s.escape()
		if bad != nil {
			return "", bad
		}
		decoded = utf8.AppendRune(append(decoded, run...), r)
	}
}

func (s *Scanner) escape() (rune, *Problem) {
	const letters, meanings = `"\/bfnrt`, "\"\\/\b\f\n\r\t"
	if s.At+1 < len(s.Text) {
		if i := strings.IndexByte(letters, s.Text[s.At+1]); i >= 0 {
			s.At += 2
			return rune(meanings[i]), nil
		}
	}
	first, ok := s.codeUnit()
	if !ok {
		return 0, s.Expected(`an escape such as \\, \n or \u00e9`)
	}
	if !utf16.IsSurrogate(first) {
		return first, nil
	}
	second, _ := s.codeUnit()
	if r := utf16.DecodeRune(first, second); r != unicode.ReplacementChar {
		return r, nil
	}
	return 0, Problemf(`\u%04x is half of a surrogate pair`, first)
}

// codeUnit reads an escape of the form \uXXXX.
func (s *Scanner) codeUnit() (rune, bool) {
	digits, ok := strings.CutPrefix(s.Text[s.At:], `\u`)
	if !ok || len(digits) < 4 {
		return 0, false
	}
	unit, err := strconv.ParseUint(digits[:4], 16, 16)
	if err != nil {
		return 0, false
	}
	s.At += len(`\uXXXX`)
	return rune(unit), true
}

// End returns a problem if anything but white space is left.
func (s *Scanner) End() *Problem {
	s.Peek()
	if s.At < len(s.Text) {
		return s.Expected("nothing more")
	}
	return nil
}
