// Package isotime reads and writes times in ISO 8601.
package isotime

import (
	"strings"
	"time"
)

var layouts = []string{
	"2006-01-02T15:04:05Z07:00", "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07", "2006-01-02T15:04:05",
	"2006-01-02T15:04Z07:00", "2006-01-02T15:04", "2006-01-02",
}

// Parse reads a date, or a date and a time after a T or a space. Without a zone it is in UTC.
func Parse(text string) (time.Time, bool) {
	text = strings.ToUpper(strings.Replace(strings.TrimSpace(text), " ", "T", 1))
	for _, layout := range layouts {
		if parsed, err := time.Parse(layout, text); err == nil {
			return parsed, true
		}
	}
	return time.Time{}, false
}

// Format writes a time in UTC, with as much of a second's fraction as it has.
func Format(t time.Time) string { return t.UTC().Format(time.RFC3339Nano) }
