package render

import (
	"strings"

	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/rowformat"
	"github.com/keyql/keyql/internal/text/lazy"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// drawMarkdown draws the block as one table, or a document as a block of code. An empty line ends either.
func (d *display) drawMarkdown() {
	if d.header.Layout == report.Document {
		for _, row := range d.block {
			text := strings.Join(valueLines(row.Get(d.names(row)[0])), "\n")
			fence := fenceFor(text, 3)
			d.println(fence, "\n", text, "\n", fence, "\n")
		}
		return
	}
	var c rowformat.Columns
	c.Use(d.names(d.block...))
	for _, name := range c.Names {
		d.page.WriteString("| " + markdownText(quote.Printable(name)) + " ")
	}
	d.println("|\n", strings.Repeat("|---", len(c.Names)), "|")
	for _, row := range d.block {
		c.Split(row)
		for _, cell := range c.Cells {
			d.page.WriteString("| " + markdownCell(cell) + " ")
		}
		d.println("|")
	}
	d.println()
}

func markdownCell(v value.Value) string {
	if v.Kind() != value.KindString {
		return markdownText(cellText(v))
	}
	lines := printableLines(v.Text())
	for i, line := range lines {
		lines[i] = markdownText(line)
	}
	return strings.Join(lines, "<br>")
}

var (
	word = lazy.Regexp(`[^ |]+`)
	// markup finds what markdown, or a site that shows it, may act on: emphasis, HTML, links, mentions, emoji and math.
	markup = lazy.Regexp("[\\\\`*~<>&\\[\\]@#$]|://|(?i:www\\.)|:[\\w+-]+:|(^|[^\\pL\\pN])_|_($|[^\\pL\\pN])")
)

// markdownText makes a printable line stay text in a table's cell. A word with markup becomes code,
// because a backslash does not stop a site from linking an address or notifying a person.
func markdownText(line string) string {
	line = word().ReplaceAllStringFunc(line, func(word string) string {
		if !markup().MatchString(word) {
			return word
		}
		fence := fenceFor(word, 1)
		if len(fence) > 1 {
			word = " " + word + " "
		}
		return fence + word + fence
	})
	return strings.ReplaceAll(line, "|", `\|`)
}

var backticks = lazy.Regexp("`+")

// fenceFor returns at least so many backticks, and more than the text has in a row.
func fenceFor(text string, least int) string {
	for _, run := range backticks().FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}
