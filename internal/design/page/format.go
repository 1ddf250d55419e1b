package page

import (
	"html/template"
	"math"
	"strconv"
	"strings"

	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// formats all return plain strings, which the template escapes.
var formats = template.FuncMap{
	"word":    word,
	"plain":   plain,
	"passage": passage,
	"script":  script,
	"count":   quote.Count[int],
	"number":  number,
	"dollars": dollars,
	"factor":  factor,
	"abs":     math.Abs,
	"percent": percent,
	"danger":  danger,
}

func word(text string) string { return quote.Printable(clip(text, maxWord)) }

// passage is like word for a longer text, whose lines it keeps.
func passage(text string) string {
	return quote.PrintableLines(clip(strings.ReplaceAll(text, "\r\n", "\n"), maxPassage))
}

// script returns SQL whole, or else "": half of a fix may drop a table and not make it again.
func script(sql string) string {
	if len(sql) > maxScript {
		return ""
	}
	return quote.PrintableLines(sql)
}

func clip(text string, characters int) string {
	for offset := range text {
		if characters == 0 {
			return text[:offset] + "…"
		}
		characters--
	}
	return text
}

// plain shows a string without its quotes, and any other value as in SQL.
func plain(v value.Value) string {
	if v.Kind() == value.KindString && v.Text() != "" {
		return v.Text()
	}
	return v.String()
}

// number keeps three significant digits and, below a million, all those before the point.
// A longer figure would break in two on a phone.
func number(n float64) string {
	if n >= 1e6 {
		return abbreviated(n/1e6, 1000, "M", "B", "T")
	}
	if n >= 100 {
		return grouped(n, 0)
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(n, 'g', 3, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

func dollars(amount float64) string {
	if amount > 0 && amount < 0.005 {
		return "<$0.01"
	}
	if amount >= 1e6 {
		return shortDollars(amount)
	}
	return "$" + grouped(amount, 2)
}

func factor(headroom float64) string {
	if headroom < 0.001 {
		return "<0.001×"
	}
	return number(headroom) + "×"
}

// abbreviated writes a figure for an axis, in the largest of some units that are each step times the one before.
func abbreviated(n, step float64, units ...string) string {
	for len(units) > 1 && n >= step {
		n, units = n/step, units[1:]
	}
	return number(n) + units[0]
}

// grouped puts commas between the thousands.
func grouped(n float64, decimals int) string {
	text := strconv.FormatFloat(n, 'f', decimals, 64)
	whole, _, _ := strings.Cut(text, ".")
	for at := len(whole) - 3; at > 0; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}

func percent(part, whole float64) string {
	if whole == 0 {
		return "0%"
	}
	return strconv.FormatFloat(math.Round(1000*part/whole)/10, 'f', -1, 64) + "%"
}
