package differential

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/value"
)

// aspect is one thing that is compared.
type aspect string

const (
	codes      aspect = "error codes"
	rows       aspect = "rows"
	paths      aspect = "paths"
	readUnits  aspect = "read units"
	writeUnits aspect = "write units"
)

var aspects = []aspect{codes, rows, paths, readUnits, writeUnits}

// comparison is one statement's two outcomes.
type comparison struct {
	*pair
	statement        string
	embedded, remote *outcome
	traffic
}

// is reports whether the statement, under any EXPLAIN ANALYZE, starts with one of the phrases.
func (c *comparison) is(phrases ...string) bool {
	words := strings.TrimPrefix(strings.ToUpper(strings.Join(strings.Fields(c.statement), " ")), "EXPLAIN ANALYZE ")
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.HasPrefix(words, phrase) })
}

func (c *comparison) has(word string) bool {
	return strings.Contains(strings.ToUpper(c.statement), word)
}

func (c *comparison) remoteSays(words string) bool {
	return strings.Contains(c.remote.err.Message, words)
}

func (c *comparison) createsIndex() bool {
	return strings.HasPrefix(c.embedded.Message, "created global index")
}

func (c *comparison) dropsIndex() bool {
	return c.is("DROP INDEX") && c.requests["UpdateTable"] > 0
}

func (c *comparison) setsOptions() bool {
	hasOptions := func(t table) bool {
		return slices.ContainsFunc(c.rows(c.pair.embedded, "DESCRIBE "+t.name), func(row value.Item) bool { return row.Get("kind").Text() == "option" })
	}
	return c.is("CREATE TABLE", "ALTER TABLE", "IMPORT MODEL") && slices.ContainsFunc(c.tables(), hasOptions)
}

func (c *comparison) writes() bool {
	return c.is("INSERT", "REPLACE", "UPDATE", "DELETE", "IMPORT", "COMMIT")
}

func (c *comparison) fetchesLocally() bool {
	fetches := func(o *outcome) bool { return o.Path.Local && o.Path.Fetch }
	return fetches(c.embedded) || fetches(c.remote)
}

// judge returns the first aspect that differs for no listed reason, or "".
func (c *comparison) judge() aspect {
	tally.add("")
	listed := slices.Concat(differences, c.server.faults)
	for _, a := range aspects {
		if c.agree(a) {
			tally.add(string(a))
		} else if i := slices.IndexFunc(listed, func(d difference) bool { return slices.Contains(d.in, a) && d.explains(c) }); i >= 0 {
			tally.add(listed[i].name)
		} else {
			return a
		}
		if c.embedded.failed() || c.remote.failed() {
			break // DynamoDB reports no units with an error
		}
	}
	return ""
}

func (c *comparison) agree(a aspect) bool {
	e, r := c.embedded, c.remote
	switch a {
	case codes:
		return e.err.Code == r.err.Code
	case rows:
		return e.Count == r.Count && c.sameRowsBut()
	case paths:
		return e.Path.Access == r.Path.Access && e.Path.Index == r.Path.Index && e.Path.Fetch == r.Path.Fetch
	case readUnits:
		return maps.Equal(reads(e), reads(r))
	}
	return maps.Equal(c.writeUnitsOf(e), c.writeUnitsOf(r))
}

// sameRowsBut compares the rows in order, without some columns. EXPLAIN's are also compared
// without the request, which only DynamoDB has, and without what the units' comparison covers.
func (c *comparison) sameRowsBut(columns ...string) bool {
	if c.has("EXPLAIN ") {
		columns = append(columns, "request", "read", "rcu", "wcu", "units")
	}
	if c.is("SHOW CHANGES") {
		columns = append(columns, "sequence") // each back end numbers records in its own way
	}
	if !c.server.itemCounts && c.is("SHOW TABLES", "SHOW INDEXES") {
		columns = append(columns, "items", "bytes")
	}
	return slices.EqualFunc(c.embedded.rows, c.remote.rows, func(e, r value.Item) bool {
		for _, column := range columns {
			e, r = e.With(column, value.Value{}), r.With(column, value.Value{})
		}
		return e == r
	})
}

// payer is a table, or one of its indexes.
type payer struct{ table, index string }

func reads(o *outcome) map[payer]float64 {
	return spent(o, func(u capacity.Units) float64 { return u.Read })
}

// writeUnitsOf leaves out the indexes' units if the server does not report them.
func (p *pair) writeUnitsOf(o *outcome) map[payer]float64 {
	units := spent(o, func(u capacity.Units) float64 { return u.Write })
	if !p.server.indexWriteUnits {
		maps.DeleteFunc(units, func(who payer, _ float64) bool { return who.index != "" })
	}
	return units
}

func spent(o *outcome, amount func(capacity.Units) float64) map[payer]float64 {
	units := map[payer]float64{}
	for _, u := range o.Units {
		if amount(u) > 0 {
			units[payer{u.Table, u.Index}] = amount(u)
		}
	}
	return units
}

// counts says how much the suite compared, so that a pass cannot hide how much was excused.
type counts struct {
	mu      sync.Mutex
	of      map[string]int // by aspect that agreed, and by difference
	leftOut map[string]int // by the feature that the server lacks
}

var tally = counts{of: map[string]int{}, leftOut: map[string]int{}}

func (c *counts) add(name string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.of[name]++
}

func (c *counts) leaveOut(feature string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.leftOut[feature]++
}

func (c *counts) String() string {
	text := fmt.Sprintf("%7d statements compared, of which\n", c.of[""])
	for _, a := range aspects {
		text += fmt.Sprintf("%7d had equal %s\n", c.of[string(a)], a)
	}
	text += "listed differences met:\n"
	for _, d := range slices.Concat(differences, servers[*serverName].faults) {
		text += fmt.Sprintf("%7d %s\n", c.of[d.name], d.name)
	}
	for _, feature := range slices.Sorted(maps.Keys(c.leftOut)) {
		text += fmt.Sprintf("%7d left out, for want of %s\n", c.leftOut[feature], feature)
	}
	return text
}
