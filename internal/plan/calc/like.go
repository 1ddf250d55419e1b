package calc

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/value"
)

// maxPatternBytes limits LIKE's pattern, as matching can take its length times the text's.
const maxPatternBytes = 1000

// The wildcards, among a pattern's characters.
const (
	anyRun  rune = -1 // %
	anyChar rune = -2 // _
)

// Pattern is the characters and wildcards of a LIKE.
type Pattern []rune

// ParsePattern reads a pattern and perhaps its escape character, which are strings. Without one, that is a backslash.
func ParsePattern(dst Pattern, operands []value.Value) (Pattern, error) {
	text, escape := operands[0].Text(), `\`
	if len(operands) > 1 {
		escape = operands[1].Text()
	}
	switch {
	case len(text) > maxPatternBytes:
		return nil, diag.New(diag.TooComplex, "the pattern of a LIKE has at most %d bytes", maxPatternBytes)
	case utf8.RuneCountInString(escape) > 1:
		return nil, diag.New(diag.InvalidValue, "ESCAPE takes one character, or '' for none")
	}
	escaped := false
	for _, r := range text {
		switch {
		case escaped:
			escaped = false
		case strings.ContainsRune(escape, r):
			escaped = true
			continue
		case r == '%':
			r = anyRun
		case r == '_':
			r = anyChar
		}
		dst = append(dst, r)
	}
	if escaped {
		return nil, diag.New(diag.InvalidValue, "the pattern ends in its escape character").
			WithHint("write that twice to match it")
	}
	return dst, nil
}

// Prefix returns the characters before the first wildcard, and the rest of the pattern.
func (p Pattern) Prefix() (prefix string, rest Pattern) {
	end := slices.IndexFunc(p, func(r rune) bool { return r < 0 })
	if end < 0 {
		end = len(p)
	}
	return string(p[:end]), p[end:]
}

// MatchesAll reports whether the pattern is just %.
func (p Pattern) MatchesAll() bool {
	return len(p) > 0 && !slices.ContainsFunc(p, func(r rune) bool { return r != anyRun })
}

// like is false unless all its operands are strings.
func like(ctx context.Context, operands []value.Value) (bool, error) {
	if slices.ContainsFunc(operands, func(v value.Value) bool { return v.Kind() != value.KindString }) {
		return false, nil
	}
	pattern, err := ParsePattern(make(Pattern, 0, 64), operands[1:])
	if err != nil {
		return false, err
	}
	return pattern.matches(ctx, operands[0].Text())
}

// matches goes back only to the last %, which is enough, since that can take whatever an earlier one could.
func (p Pattern) matches(ctx context.Context, text string) (bool, error) {
	at, next := 0, 0         // in the text and the pattern
	runEnd, afterRun := 0, 0 // likewise, for the last %; afterRun is 0 while there is none
	for steps := 1; at < len(text); steps++ {
		if steps%(1<<16) == 0 && ctx.Err() != nil {
			return false, ctx.Err()
		}
		r, width := utf8.DecodeRuneInString(text[at:])
		switch {
		case next < len(p) && p[next] == anyRun:
			next++
			runEnd, afterRun = at, next
		case next < len(p) && (p[next] == r || p[next] == anyChar):
			at += width
			next++
		case afterRun == 0:
			return false, nil
		default:
			_, width = utf8.DecodeRuneInString(text[runEnd:])
			runEnd += width
			at, next = runEnd, afterRun
		}
	}
	return next == len(p) || p[next:].MatchesAll(), nil
}
