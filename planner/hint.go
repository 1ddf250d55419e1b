package planner

import (
	"math"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/source"
)

// edit is words to put in the place of a span, which may be empty.
type edit struct {
	span  source.Span
	words string
}

// edited returns the statement, ready to run, with edits that do not overlap.
func (p *planner) edited(edits ...edit) string {
	const longestShown = 2000
	slices.SortStableFunc(edits, func(a, b edit) int { return a.span.First - b.span.First })
	var parts, changes []string
	next := 0
	for _, e := range edits {
		parts = append(parts, p.statement.Excerpt(source.Span{First: next, End: e.span.First}), e.words)
		changes = append(changes, "...", e.words)
		next = e.span.End
	}
	parts = append(parts, strings.TrimSuffix(p.statement.Excerpt(source.Span{First: next, End: math.MaxInt}), ";"))
	if len(strings.Join(parts, "")) > longestShown {
		parts = changes
	}
	var text string
	for _, part := range parts {
		if text != "" && part != "" && part[0] != ')' {
			text += " "
		}
		text += part
	}
	return text + ";"
}

// rewrite returns the statement, ready to run, with a span replaced.
func (p *planner) rewrite(span source.Span, replacement string) string {
	return p.edited(edit{span, replacement})
}

// extend returns the statement, ready to run, with words added after a span.
func (p *planner) extend(span source.Span, words string) string {
	return p.rewrite(source.Span{First: span.End, End: span.End}, words)
}
