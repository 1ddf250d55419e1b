package repl

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// table is the rows of a statement that the shell runs for its own use.
type table []value.Item

func query(ctx context.Context, session *executor.Session, text string) (table, error) {
	var rows table
	_, err := session.Run(ctx, statement(text), &rows)
	return rows, err
}

func (*table) Begin(report.Header) error { return nil }
func (*table) Progress(report.Progress)  {}
func (*table) Confirm(string) bool       { return false }

func (t *table) Row(row value.Item) error {
	*t = append(*t, row)
	return nil
}

func (t table) column(name string) []string {
	texts := make([]string, len(t))
	for i, row := range t {
		texts[i] = row.Get(name).Text()
	}
	return texts
}

// where returns the rows that have one of the texts in a column.
func (t table) where(column string, texts ...string) table {
	return slices.DeleteFunc(slices.Clone(t), func(row value.Item) bool {
		return !slices.Contains(texts, row.Get(column).Text())
	})
}

// Bounds on what is learnt from results.
const (
	rowsNoted       = 100  // of one statement
	attributesNoted = 1000 // of one table
)

// catalog knows the names to complete. It asks the database only when a name is
// wanted, and keeps the answers until a statement may have changed them.
type catalog struct {
	query   func(statement string) (table, error)
	answers map[string]table
	seen    map[string]map[string]bool // by table, the attributes met in results

	wholeItems bool  // whether the running statement's rows are items, under their own names
	rows       table // the first of them
}

// lookupTimeout bounds the wait for a remote back end, as no key is read during a completion.
const lookupTimeout = 3 * time.Second

func newCatalog(ctx context.Context, session *executor.Session) *catalog {
	return &catalog{
		query: func(statement string) (table, error) {
			ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
			defer cancel()
			return query(ctx, session, statement)
		},
		answers: map[string]table{},
		seen:    map[string]map[string]bool{},
	}
}

func (c *catalog) ask(statement string) table {
	rows, ok := c.answers[statement]
	if !ok {
		rows, _ = c.query(statement) // completion does without what cannot be read
		c.answers[statement] = rows
	}
	return rows
}

func (c *catalog) tables() []string { return c.ask("SHOW TABLES").column("table") }

// tableNames, like the methods below, spells names as a statement must.
func (c *catalog) tableNames() []string { return quoteAll(c.tables()) }

func (c *catalog) indexNames(tables []string) []string {
	return quoteAll(c.ask("SHOW INDEXES").where("table", tables...).column("index"))
}

func (c *catalog) attributeNames(tables []string) []string {
	var names []string
	for _, name := range tables {
		declared := c.ask("DESCRIBE "+quote.Name(name)).where("kind", "attribute")
		names = slices.AppendSeq(append(names, declared.column("name")...), maps.Keys(c.seen[name]))
	}
	return quoteAll(names)
}

func quoteAll(names []string) []string {
	for i, name := range names {
		names[i] = quote.Name(name)
	}
	return names
}

func (c *catalog) noteHeader(header report.Header) { c.wholeItems = header.Open }

func (c *catalog) noteRow(row value.Item) {
	if c.wholeItems && len(c.rows) < rowsNoted {
		c.rows = append(c.rows, row)
	}
}

// noteStatement is told of each statement that has run, and the table it read, if any.
func (c *catalog) noteStatement(text, tableRead string) {
	switch strings.ToUpper(firstToken(text).text) {
	case "SELECT":
		c.noteAttributes(tableRead)
	case "INSERT", "REPLACE", "UPDATE", "DELETE", "SHOW", "DESCRIBE", "HELP":
	default:
		clear(c.answers)
	}
	c.rows = nil
}

func (c *catalog) noteAttributes(tableRead string) {
	seen := c.seen[tableRead]
	if seen == nil {
		seen = map[string]bool{}
		c.seen[tableRead] = seen
	}
	for _, row := range c.rows {
		for name := range row.All() {
			if len(seen) < attributesNoted {
				seen[strings.Clone(name)] = true
			}
		}
	}
}
