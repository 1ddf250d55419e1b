// Package suggest finds the word that a user probably meant.
package suggest

import (
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

// Closest returns the candidate that word most resembles, if one is close
// enough to be a typo. Case is ignored; of equals, the first wins.
func Closest(word string, candidates []string) (string, bool) {
	near := Near(word, candidates)
	if len(near) == 0 {
		return "", false
	}
	return near[0], true
}

// Misspelt is Closest for a word that is almost surely a typo. Short names and
// numbered ones, such as pk and sk or line1 and line2, differ that little on purpose.
func Misspelt(word string, candidates []string) (string, bool) {
	tolerance := 0
	switch {
	case len(word) >= 7:
		tolerance = 2
	case len(word) >= 3:
		tolerance = 1
	}
	for _, candidate := range Near(word, candidates) {
		numbered := withoutDigits(word) == withoutDigits(candidate)
		if distance(word, candidate) <= tolerance && !numbered {
			return candidate, true
		}
	}
	return "", false
}

func withoutDigits(word string) string {
	return strings.Join(strings.FieldsFunc(word, unicode.IsDigit), "")
}

// Near returns the candidates that word could be a typo of, closest first.
func Near(word string, candidates []string) []string {
	const longestName = 255
	if len(word) > longestName {
		return nil
	}
	tolerance := min(2, (len(word)+1)/3)
	var near []string
	for _, candidate := range candidates {
		if distance(word, candidate) <= tolerance {
			near = append(near, candidate)
		}
	}
	slices.SortStableFunc(near, func(a, b string) int { return distance(word, a) - distance(word, b) })
	return near
}

// distance counts edits, with two swapped letters as one.
func distance(a, b string) int {
	a, b = strings.ToLower(a), strings.ToLower(b)
	edits := levenshtein.ComputeDistance(a, b)
	if edits == 2 && slices.Equal(slices.Sorted(slices.Values([]rune(a))), slices.Sorted(slices.Values([]rune(b)))) {
		return 1
	}
	return edits
}
