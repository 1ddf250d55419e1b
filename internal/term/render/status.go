package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/text/quote"
)

// statusLine says what a statement did, how it found its items and what that cost.
func statusLine(s report.Summary) string {
	parts := append([]string{
		outcome(s),
		access(s),
		consistency(s),
		cost(s, "RCU", func(u capacity.Units) float64 { return u.Read }),
		cost(s, "WCU", func(u capacity.Units) float64 { return u.Write }),
	}, s.Notes...)
	if s.After != "" {
		parts = append(parts, "AFTER "+s.After.String())
	}
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	return quote.Printable(strings.Join(parts, " · "))
}

func outcome(s report.Summary) string {
	if s.Message != "" {
		return s.Message
	}
	text := quote.Count(s.Count, "row")
	if s.Verb != "" {
		text = quote.Count(s.Count, "item") + " " + s.Verb
	}
	if s.Path.Read > s.Count {
		text += fmt.Sprintf(" (%d read)", s.Path.Read)
	}
	return text
}

func access(s report.Summary) string {
	p := s.Path
	text := ""
	switch {
	case p.Access == "":
		return ""
	case writesByKey(s):
		text = "by key on table " + p.Table
	case p.Index == "":
		text = p.Access + " on table " + p.Table
	case p.Local:
		text = p.Access + " on local index " + p.Index
	default:
		text = p.Access + " on global index " + p.Index
	}
	if p.Fetch {
		text += ", with fetch"
	}
	return text
}

// writesByKey reports whether the statement changed items without reading any.
func writesByKey(s report.Summary) bool { return s.Path.Access == "get" && s.Verb != "" }

func consistency(s report.Summary) string {
	switch p := s.Path; {
	case p.Access == "", writesByKey(s):
		return ""
	case p.Consistent:
		return "consistent"
	case p.Pending == 0:
		return "eventual"
	case p.Pending == 1:
		return "eventual, 1 write on its way"
	default:
		return fmt.Sprintf("eventual, %d writes on their way", p.Pending)
	}
}

// cost gives one kind of unit, and who was charged unless the line says so already.
func cost(s report.Summary, unit string, amount func(capacity.Units) float64) string {
	var charged capacity.Usage
	total := 0.0
	severalTables := false
	for _, u := range s.Units {
		if amount(u) > 0 {
			charged = append(charged, u)
			total += amount(u)
			severalTables = severalTables || u.Table != charged[0].Table
		}
	}
	if len(charged) == 0 {
		return ""
	}
	text := capacity.Decimal(total) + " " + unit
	if len(charged) == 1 && (charged[0].Index == "" || charged[0].Index == s.Path.Index) {
		return text
	}
	shares := make([]string, len(charged))
	for i, u := range charged {
		payer := cmp.Or(u.Index, u.Table)
		if severalTables && u.Index != "" {
			payer = u.Table + "." + u.Index
		}
		shares[i] = payer + " " + capacity.Decimal(amount(u))
	}
	return text + " (" + strings.Join(shares, ", ") + ")"
}
