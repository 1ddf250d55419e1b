package model

import (
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// Given is a value for a parameter or a variable.
type Given = value.Attribute

// givenValues remembers which entries were asked for, so that a misspelt one can be reported.
type givenValues struct {
	entries []Given
	used    []bool
}

func newGivenValues(entries []Given) *givenValues {
	return &givenValues{entries, make([]bool, len(entries))}
}

// lookup prefers the exact name, and otherwise takes one in any case.
func (g *givenValues) lookup(name string) (value.Value, bool) {
	i := slices.IndexFunc(g.entries, func(e Given) bool { return e.Name == name })
	if i < 0 {
		i = slices.IndexFunc(g.entries, func(e Given) bool { return strings.EqualFold(e.Name, name) })
	}
	if i < 0 {
		return value.Value{}, false
	}
	g.used[i] = true
	return g.entries[i].Value, true
}

// warnings names the entries that nothing asked for.
func (g *givenValues) warnings() (warnings []string) {
	for i, entry := range g.entries {
		if !g.used[i] {
			warnings = append(warnings, "WITH gives "+brief(quote.Name(entry.Name))+", which no table in the file uses")
		}
	}
	return warnings
}
