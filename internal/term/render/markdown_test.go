package render

import (
	"strings"
	"testing"

	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/value"
)

func markdownOf(t *testing.T, layout report.Layout, column, text string) string {
	t.Helper()
	var out strings.Builder
	w := New(&out, Options{Format: "markdown"})
	for _, err := range []error{
		w.Begin(report.Header{Columns: []string{column}, Layout: layout}),
		w.Row(value.NewItem(report.Text(column, text))),
		w.End(report.Summary{}),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	return out.String()
}

func TestTextStaysTextInMarkdown(t *testing.T) {
	for text, want := range map[string]string{
		"by_status (a, b): 1.5": "by_status (a, b): 1.5",
		"a|b":                   `a\|b`,
		`a\|b`:                  "`a\\`\\|b",
		"`a` ``":                "`` `a` `` ``` `` ```",
		"<img src=x> &lt;":      "`<img` `src=x>` `&lt;`",
		"[a](b) ![c]":           "`[a](b)` `![c]`",
		"http://a.b WWW.a.b":    "`http://a.b` `WWW.a.b`",
		"@team #12 :fire: $a$":  "`@team` `#12` `:fire:` `$a$`",
		"*a* _b_ __c ~d~":       "`*a*` `_b_` `__c` `~d~`",
		"a\n# b\r\x1b":          "a<br>`#` `b\\r\\u001b`",
	} {
		if got := markdownOf(t, report.Grid, "x|y", text); got != "| x\\|y |\n|---|\n| "+want+" |\n\n" {
			t.Errorf("%q gives %q, want the cell %q", text, got, want)
		}
	}
}

func TestADocumentCannotEndItsBlockOfCode(t *testing.T) {
	if got := markdownOf(t, report.Document, "script", "a\n```\n@b\n"); got != "````\na\n```\n@b\n````\n\n" {
		t.Errorf("got %q", got)
	}
}
