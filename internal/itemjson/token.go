package itemjson

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/value"
)

// peek skips white space and returns the next byte, or 0 at the end.
func (p *parser) peek() byte {
	for ; p.at < len(p.text); p.at++ {
		if c := p.text[p.at]; c > ' ' || c != ' ' && c != '\n' && c != '\r' && c != '\t' {
			return c
		}
	}
	return 0
}

func (p *parser) accept(symbol byte) bool {
	if p.peek() != symbol {
		return false
	}
	p.at++
	return true
}

func (p *parser) acceptWord(word string) bool {
	if !strings.HasPrefix(p.text[p.at:], word) {
		return false
	}
	p.at += len(word)
	return true
}

func (p *parser) expected(what string) *problem {
	if p.at == len(p.text) {
		return newProblem("not valid JSON: expected %s but the text ends", what)
	}
	found, _, _ := strings.Cut(p.text[p.at:], "\n")
	return newProblem("not valid JSON: expected %s but found %#.20q", what, strings.TrimSuffix(found, "\r"))
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func (p *parser) acceptDigits() bool {
	start := p.at
	for p.at < len(p.text) && isDigit(p.text[p.at]) {
		p.at++
	}
	return p.at > start
}

func (p *parser) acceptEither(a, b byte) bool {
	if p.at == len(p.text) || p.text[p.at] != a && p.text[p.at] != b {
		return false
	}
	p.at++
	return true
}

func (p *parser) number() (value.Value, *problem) {
	start := p.at
	p.acceptWord("-")
	whole := p.at
	ok := p.acceptDigits()
	if ok && p.text[whole] == '0' && p.at > whole+1 {
		return value.Value{}, newProblem("not valid JSON: the number %.40s starts with a zero", p.text[start:p.at])
	}
	if ok && p.acceptWord(".") {
		ok = p.acceptDigits()
	}
	if ok && p.acceptEither('e', 'E') {
		p.acceptEither('+', '-')
		ok = p.acceptDigits()
	}
	if !ok {
		return value.Value{}, p.expected("a digit")
	}
	number, err := value.ParseNumber(p.text[start:p.at])
	if err != nil {
		return value.Value{}, &problem{cause: err}
	}
	return number, nil
}

// string reads the string whose opening quote is next. Without escapes it copies nothing.
func (p *parser) string() (string, *problem) {
	p.at++
	var decoded []byte
	var seen byte // every bit that any byte has
	for {
		text := p.text
		start := p.at
		end := p.at
		for ; end < len(text) && text[end] >= ' ' && text[end] != '"' && text[end] != '\\'; end++ {
			seen |= text[end]
		}
		run := text[start:end]
		p.at = end
		switch {
		case end == len(text):
			return "", p.expected("a closing quote")
		case text[end] < ' ':
			return "", newProblem("not valid JSON: the string is not closed, or holds a raw %q", text[end])
		case seen >= utf8.RuneSelf && !utf8.ValidString(run):
			return "", &problem{cause: diag.New(diag.InvalidValue, "the text is not valid UTF-8").WithHint("save the file as UTF-8")}
		case text[end] == '"':
			p.at++
			if decoded == nil {
				return run, nil
			}
			return string(decoded) + run, nil
		}
		r, bad := p.escape()
		if bad != nil {
			return "", bad
		}
		decoded = utf8.AppendRune(append(decoded, run...), r)
	}
}

func (p *parser) escape() (rune, *problem) {
	const letters, meanings = `"\/bfnrt`, "\"\\/\b\f\n\r\t"
	if p.at+1 < len(p.text) {
		if i := strings.IndexByte(letters, p.text[p.at+1]); i >= 0 {
			p.at += 2
			return rune(meanings[i]), nil
		}
	}
	first, ok := p.codeUnit()
	if !ok {
		return 0, p.expected(`an escape such as \\, \n or \u00e9`)
	}
	if !utf16.IsSurrogate(first) {
		return first, nil
	}
	second, _ := p.codeUnit()
	if r := utf16.DecodeRune(first, second); r != unicode.ReplacementChar {
		return r, nil
	}
	return 0, newProblem(`\u%04x is half of a surrogate pair`, first)
}

// codeUnit reads an escape of the form \uXXXX.
func (p *parser) codeUnit() (rune, bool) {
	digits, ok := strings.CutPrefix(p.text[p.at:], `\u`)
	if !ok || len(digits) < 4 {
		return 0, false
	}
	unit, err := strconv.ParseUint(digits[:4], 16, 16)
	if err != nil {
		return 0, false
	}
	p.at += len(`\uXXXX`)
	return rune(unit), true
}
