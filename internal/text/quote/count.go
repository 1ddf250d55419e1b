package quote

import (
	"strconv"
	"strings"
)

// Count writes a number with its noun: 1 item, 2 items, 3 indexes, 4 entries.
func Count[N int | int64](n N, noun string) string {
	switch stem, endsInY := strings.CutSuffix(noun, "ry"); {
	case n == 1:
	case endsInY:
		noun = stem + "ries"
	case strings.HasSuffix(noun, "x"):
		noun += "es"
	default:
		noun += "s"
	}
	return strconv.FormatInt(int64(n), 10) + " " + noun
}
