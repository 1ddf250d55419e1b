package quote

import "fmt"

// Clip cuts text that has more than so many characters, and marks the cut.
func Clip(text string, characters int) string {
	if start := fmt.Sprintf("%.*s", characters, text); start != text {
		return start + "…"
	}
	return text
}
