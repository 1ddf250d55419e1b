package render

import (
	"iter"
	"strings"

	pretty "github.com/jedib0t/go-pretty/v6/text"

	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// In an East Asian locale, letters such as é would otherwise count as two columns.
func init() { pretty.OverrideRuneWidthEastAsianWidth(false) }

// style is the parameters of a terminal's escape sequence for colour.
type style string

const (
	plain  style = ""
	bold   style = "1"
	dim    style = "2"
	red    style = "1;31"
	yellow style = "1;33"
	cyan   style = "36"
)

func (s style) paint(text string, color bool) string {
	if !color || s == plain || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

// cellText returns a value as one printable line.
func cellText(v value.Value) string {
	switch v.Kind() {
	case value.KindMissing:
		return ""
	case value.KindString:
		return quote.Printable(v.Text())
	default:
		return quote.Printable(v.String())
	}
}

// textOf returns an attribute's printable text, which is empty unless it is a scalar.
func textOf(row value.Item, name string) string { return quote.Printable(row.Get(name).Text()) }

// valueLines is like cellText, but keeps a string's line breaks and has nothing for NULL.
func valueLines(v value.Value) []string {
	switch v.Kind() {
	case value.KindMissing, value.KindNull:
		return nil
	case value.KindString:
		return printableLines(v.Text())
	default:
		return []string{cellText(v)}
	}
}

func printableLines(text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, quote.Printable(strings.TrimSuffix(line, "\n")))
	}
	return lines
}

// widthOf returns the columns that printable text takes on a terminal.
func widthOf(text string) int { return pretty.StringWidthWithoutEscSequences(text) }

// cutAtWidth splits text after as much as fits, but at least one character.
// Combining marks stay with their letter.
func cutAtWidth(text string, width int) (head, rest string) {
	used := 0
	for i, r := range text {
		w := pretty.RuneWidth(r)
		if w > 0 && used > 0 && used+w > width {
			return text[:i], text[i:]
		}
		used += w
	}
	return text, ""
}

// wrap yields printable text in lines of a width, broken at a space where there is one.
func wrap(text string, width int) iter.Seq[string] {
	return func(yield func(string) bool) {
		for text != "" {
			line, rest := cutAtWidth(text, width)
			if strings.HasPrefix(rest, " ") {
				rest = rest[1:]
			} else if space := strings.LastIndexByte(line, ' '); rest != "" && space > 0 {
				line, rest = text[:space], text[space+1:]
			}
			if !yield(line) {
				return
			}
			text = rest
		}
	}
}
