package schema

import (
	"fmt"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/text/quote"
)

// SQL returns the CREATE TABLE statement, without a semicolon. An ALTER TABLE
// follows it for each NOT NULL of an attribute that is not declared.
func (t *Table) SQL() string {
	var lines []string
	for _, a := range t.Attributes {
		line := a.String()
		if slices.Contains(t.NotNull, a.Name) {
			line += " NOT NULL" + t.relySQL(Promise{NotNull: a.Name})
		}
		lines = append(lines, line)
	}
	lines = append(lines, "PRIMARY KEY "+t.keySQL(t.Key))
	for _, ix := range t.Indexes {
		lines = append(lines, strings.ToUpper(ix.Kind())+" INDEX "+quote.Name(ix.Name)+" "+t.IndexSQL(&ix))
	}
	sql := "CREATE TABLE " + quote.Name(t.Name) + " (\n  " + strings.Join(lines, ",\n  ") + "\n)"
	if !t.Throughput.OnDemand() {
		sql += " " + t.Throughput.String()
	}
	if options := t.Options.SQL(); options != nil {
		sql += " WITH (" + strings.Join(options, ", ") + ")"
	}
	for _, name := range t.NotNull {
		if position(t.Attributes, name) < 0 {
			sql += ";\n" + t.PromiseSQL(Promise{NotNull: name})
		}
	}
	return sql
}

// CreateIndexSQL returns the statement that adds a global index, without a semicolon.
func (t *Table) CreateIndexSQL(ix *Index) string {
	return "CREATE GLOBAL INDEX " + quote.Name(ix.Name) + " ON " + quote.Name(t.Name) + " " + t.IndexSQL(ix)
}

// IndexSQL returns an index's key, projection, throughput and promise, as a statement spells them.
func (t *Table) IndexSQL(ix *Index) string {
	sql := t.keySQL(ix.Key)
	if !ix.Projection.All || t.RepeatsSortKey(ix) {
		sql += " PROJECTION " + ix.Projection.String()
	}
	if !ix.Throughput.OnDemand() {
		sql += " " + ix.Throughput.String()
	}
	if ix.KeysTogether {
		sql += " KEYS TOGETHER" + t.relySQL(Promise{KeysTogether: ix.Name})
	}
	return sql
}

// keySQL spells out the type of each attribute that is not declared to have it.
func (d *Definition) keySQL(key Key) string {
	return key.format(func(a Attribute) string {
		if KindOf(d.Attributes, a.Name) != a.Kind {
			return a.String()
		}
		return quote.Name(a.Name)
	})
}

// Spelt returns the names of a key's attributes, as CREATE INDEX has them.
func (k Key) Spelt() string { return k.format(func(a Attribute) string { return quote.Name(a.Name) }) }

// format returns a key in its parentheses.
func (k Key) format(spell func(Attribute) string) string {
	parts := make([]string, len(k.Attributes))
	for i, a := range k.Attributes {
		parts[i] = spell(a)
	}
	if k.Partitions > 1 {
		parts[0] = "(" + parts[0]
		parts[k.Partitions-1] += ")"
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

func (a Attribute) String() string { return quote.Name(a.Name) + " " + a.Kind.String() }

func (p Projection) String() string {
	if len(p.Include) > 0 {
		return p.Type() + " (" + quote.Names(p.Include) + ")"
	}
	return p.Type()
}

// Type returns ALL, KEYS_ONLY or INCLUDE.
func (p Projection) Type() string {
	switch {
	case p.All:
		return "ALL"
	case len(p.Include) == 0:
		return "KEYS_ONLY"
	default:
		return "INCLUDE"
	}
}

func (t Throughput) String() string {
	if t.OnDemand() {
		return "ON DEMAND"
	}
	return fmt.Sprintf("THROUGHPUT (READ %d, WRITE %d)", t.Read, t.Write)
}

func (d *Definition) provisionSQL(throughput Throughput) string {
	return "ALTER TABLE " + quote.Name(d.Name) + " SET " + throughput.String() + ";"
}
