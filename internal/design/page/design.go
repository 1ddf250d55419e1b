// Package page draws tables, their indexes and a workload as one HTML page, for a design review.
// The page needs no script and no network, and its size does not depend on the data's.
package page

import (
	_ "embed"
	"html/template"
	"io"
	"sync"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// Review is what the page shows.
type Review struct {
	Live     bool     // the tables are on DynamoDB, where patterns are not sampled
	Tables   []Table  // those that are drawn; see Full
	Others   []string // the names of the rest
	Choices  []Choice // for those of Tables that a pattern uses
	Patterns []Pattern
	Loads    []Load
	Findings []Finding
	Caveats  []string // on how sure the figures are
}

// Table is a table with a sample of its items.
type Table struct {
	Definition *schema.Table
	Sizes      map[string]backend.Size // of each index by its name, and of the table under ""
	Sample     []value.Item
}

// Pattern is a statement with its rate, its plan and its cost.
type Pattern struct {
	Name, Statement      string
	Access, Table, Index string
	Scans                bool
	Rate                 float64 // calls a second
	Read, Returned       float64 // items a call
	RCU, WCU             float64 // a second
	OnDemand             float64 // dollars a month
}

// Load is what the patterns ask of a table or, if Index is set, of one of its indexes.
type Load struct {
	Table, Index                   string
	Local                          bool
	RCU, WCU                       float64 // a second
	OnDemand, Provisioned, Storage float64 // dollars a month
	Keys                           []Heat  // the busiest first
	Headroom                       float64 // or 0 without traffic on keys of its own
	DaysToLimit                    *float64
}

// Heat is the traffic on one partition key.
type Heat struct {
	Key      value.Value
	RCU, WCU float64 // a second
	Share    float64 // from 0 to 1, of the units of the kind that it runs out of first
}

// Finding is one piece of the advisor's advice.
type Finding struct {
	Code, Table, Index string
	Text, Fix          string
	NetMonth           float64 // the dollars that following it saves; negative if it costs
}

// FixTooLong keeps a fix from being shown in part, since half of one may drop a table and not make it again.
func (f Finding) FixTooLong() bool { return len(f.Fix) > maxPassage }

// What keeps the page small.
const (
	maxDrawings   = 60  // of tables and indexes; the table that reaches it is still drawn whole
	maxListed     = 100 // patterns, loads, findings, and names of other tables
	maxAttributes = 6   // of an item, besides its keys
	maxKeys       = 5   // of a load
	maxWord       = 40  // characters of a value or of an attribute's name
	maxPassage    = 2000
	maxScript     = 10_000 // bytes of a definition, or of the fix that leads to it
	maxReasons    = 60
)

// Full reports whether the page has no room to draw another table.
func (r *Review) Full() bool {
	drawings := 0
	for _, t := range r.Tables {
		drawings += 1 + len(t.Definition.Indexes)
	}
	return drawings >= maxDrawings
}

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	styleSheet string

	// It is parsed on first use, so that other runs do not start more slowly.
	pageTemplate = sync.OnceValue(func() *template.Template {
		return template.Must(template.New("page").Funcs(formats).Parse(pageSource))
	})
)

// page is a Review, laid out for the template.
type page struct {
	Style    template.CSS
	Live     bool
	Count    int // of all tables
	Choices  []comparison
	Tables   []section
	Others   excerpt[string]
	Patterns excerpt[Pattern]
	Loads    excerpt[Load]
	Findings excerpt[Finding]
	Caveats  excerpt[string]
	Totals   totals
}

// Write writes the page.
func (r *Review) Write(out io.Writer) error {
	p := page{
		Style:    template.CSS(styleSheet),
		Live:     r.Live,
		Count:    len(r.Tables) + len(r.Others),
		Others:   first(maxListed, r.Others),
		Patterns: first(maxListed, r.Patterns),
		Loads:    first(maxListed, dearestFirst(r.Loads)),
		Findings: first(maxListed, r.Findings),
		Caveats:  first(maxListed, r.Caveats),
		Totals:   totalsOf(r.Loads),
	}
	for _, c := range r.Choices {
		p.Choices = append(p.Choices, comparisonOf(c))
	}
	for _, t := range r.Tables {
		p.Tables = append(p.Tables, sectionOf(t))
	}
	return pageTemplate().Execute(out, p)
}

// excerpt is the start of a list.
type excerpt[T any] struct {
	Shown []T
	More  int
}

func first[T any](limit int, all []T) excerpt[T] {
	shown := min(limit, len(all))
	return excerpt[T]{all[:shown], len(all) - shown}
}

// Total returns the length of the whole list.
func (e excerpt[T]) Total() int { return len(e.Shown) + e.More }
