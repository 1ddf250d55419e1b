package patterns

import (
	"fmt"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

func (d *designs) list() *report.Listing {
	l := report.NewListing(report.Designs,
		"table", "definition", "month", "was_month", "headroom", "reasons", "fix", "unserved")
	for _, p := range d.proposals {
		cells := []value.Attribute{
			report.Text("table", p.table.Name), report.Text("reasons", strings.Join(p.reasons(), "\n")),
		}
		if r := p.result; r != nil {
			cells = append(cells,
				report.Text("definition", r.Best.Table.SQL()+";"),
				report.Rounded("month", r.Best.Month.Total()),
				report.Rounded("was_month", r.Present.Month.Total()),
				report.Rounded("headroom", r.Best.Headroom()),
				report.Text("fix", strings.Join(p.fix, "\n")),
				report.Text("unserved", strings.Join(p.unserved(), "\n")),
			)
		}
		l.Add(cells...)
	}
	return l
}

func (p *proposal) reasons() []string {
	if p.result == nil {
		return []string{p.lack}
	}
	return p.result.Reasons()
}

func (p *proposal) unserved() (lines []string) {
	if p.result == nil {
		return nil
	}
	for _, u := range p.result.Unserved {
		lines = append(lines, quote.Name(u.Pattern)+": "+u.Cause)
	}
	return lines
}

func (d *designs) summary() string {
	if len(d.proposals) == 0 {
		return "nothing to design; CREATE TABLE for each kind of item, INSERT some, and CREATE PATTERN for each use of them"
	}
	var month, was float64
	designed := 0
	for _, p := range d.proposals {
		if p.result != nil {
			month, was, designed = month+p.result.Best.Month.Total(), was+p.result.Present.Month.Total(), designed+1
		}
	}
	if designed == 0 {
		return "no table designed"
	}
	return fmt.Sprintf("%s designed · %s a month, against %s on the present design",
		quote.Count(designed, "table"), capacity.Dollars(month), capacity.Dollars(was))
}

func (d *designs) warnings() (warnings []string) {
	for _, p := range d.proposals {
		name := quote.Name(p.table.Name)
		switch {
		case p.result == nil:
			warnings = append(warnings, p.lack)
			continue
		case p.result.CutShort:
			warnings = append(warnings, "the search for "+name+" was cut short, so a cheaper design may exist")
		}
		for _, line := range p.unserved() {
			warnings = append(warnings, "no design of "+name+" serves pattern "+line)
		}
	}
	return warnings
}

// script returns each table's definition under its reasons, and then the patterns that use only those tables.
func (d *designs) script() string {
	var parts []string
	for _, p := range d.proposals {
		name, table := quote.Name(p.table.Name), p.table
		remarks := []string{name + " is left as it is."}
		if r := p.result; r != nil {
			table = r.Best.Table
			remarks = []string{fmt.Sprintf("%s: %s a month, against %s on the present design, with headroom %s.", name,
				capacity.Dollars(r.Best.Month.Total()), capacity.Dollars(r.Present.Month.Total()),
				capacity.Decimal(capacity.Round(r.Best.Headroom())))}
		}
		remarks = append(remarks, p.reasons()...)
		for _, line := range p.unserved() {
			remarks = append(remarks, "Unserved: "+line+".")
		}
		parts = append(parts, comment(remarks)+table.SQL()+";")
	}
	var patterns []string
	for _, pattern := range d.patterns {
		if slices.Contains(d.complete, pattern.Name) {
			patterns = append(patterns, pattern.sql())
		}
	}
	if patterns != nil {
		parts = append(parts, strings.Join(patterns, "\n"))
	}
	return strings.Join(parts, "\n\n")
}

// comment returns paragraphs as lines of comment. It breaks them at white space, so no name or value can end one early.
func comment(paragraphs []string) string {
	const width = 100
	var text strings.Builder
	for _, paragraph := range paragraphs {
		line := "--"
		for word := range strings.FieldsSeq(paragraph) {
			if len(line)+len(word) >= width && strings.Trim(line, "- ") != "" {
				text.WriteString(line + "\n")
				line = "--  "
			}
			line += " " + word
		}
		text.WriteString(line + "\n")
	}
	return text.String()
}
