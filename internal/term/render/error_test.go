package render

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
)

const (
	withColor    = true
	withoutColor = false
)

func TestError(t *testing.T) {
	at := func(line int, before, culprit, after string) *diag.Error {
		err := diag.New(diag.Syntax, "bad")
		err.Position = diag.Position{
			File:    "x.sql",
			Line:    line,
			Column:  7,
			Before:  before,
			Culprit: culprit,
			After:   after,
		}
		return err
	}
	for want, err := range map[string]error{
		`
x.sql:14:7: error[syntax]: bad
   14 |     歌手 = '名' AND
      |            ^^^^
hint: try
        this
`: at(14, "\t歌手 = ", "'名'", " AND").WithHint("try\n  this"),
		`
x.sql:123456:7: error[syntax]: bad
123456 | \u001b
       |       ^
`: at(123456, "\x1b", "", ""),
		"error[io]: a\\nb\nhint: \\u001b\n": fmt.Errorf("wrapped: %w", diag.New(diag.IO, "a\nb").WithHint("\x1b")),
		"keyql: plain\\r\n":                 errors.New("plain\r"),
	} {
		var out strings.Builder
		Error(&out, err, withoutColor)
		expect(t, out.String(), want)
	}
}

func TestAnErrorFitsTheScreen(t *testing.T) {
	err := diag.New(diag.Syntax, "bad")
	err.Position = diag.Position{
		File:    "x.sql",
		Line:    1,
		Column:  41,
		Before:  strings.Repeat("歌 ", 20),
		Culprit: "limt",
		After:   strings.Repeat(" more", 9),
	}
	var out strings.Builder
	Error(&out, Fit(err, 34), withoutColor)
	expect(t, out.String(), `
x.sql:1:41: error[syntax]: bad
    1 | …歌 歌 歌 歌 limt more m…
      |              ^^^^
`)
}

func TestWarning(t *testing.T) {
	var out strings.Builder
	Warning(&out, "short\a\nname", withColor)
	expect(t, out.String(), "\x1b[1;33mwarning:\x1b[0m short\\u0007\n         name\n")
}
